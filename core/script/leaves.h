#pragma once

#include "core/script/value.h"

/// The arrays in nested lists, which is how transforms take their arguments and give their results.
namespace tessera::array {

/// Whether a list's items are to stay apart. Else it is one array.
using Parting = bool (*)(const Value&);

bool holdsArrays(const Value& x);
bool isTuple(const Value& x);
bool isTupleOfArrays(const Value& x);

void appendLeaves(const Value& x, Parting parts, Arrays& leaves);

/// A value of the model's form, from the next of the leaves.
Value withLeaves(const Value& model, Parting parts, Arrays::const_iterator& next);

} // namespace tessera::array
