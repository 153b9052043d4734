#pragma once

#include "core/embed/calls.h"
#include "core/script/builtins.h"

namespace tessera::embed {

using array::Builtin;
using array::Values;

/// What other languages can call: the functions of a script, and those that stand for its syntax and for the
/// terminal's commands. A record, such as the result of moments(), is a tuple of pairs of a name and a value.
const std::map<std::string, Builtin>& functions();

/// One of those as a value. Throws InputError if there is none.
Value functionNamed(const std::string& name);

// The parts of that table.
std::vector<Builtin> compiledFunctions();
std::vector<Builtin> jobFunctions();
std::vector<Builtin> sparseFunctions();

/// The device that a job's argument names, or else that of the settings.
std::string deviceIn(const Value& device);

/// Hands a job's messages to the current engine.
void tell(const std::vector<std::string>& notes, const std::vector<std::string>& warnings = {});

} // namespace tessera::embed
