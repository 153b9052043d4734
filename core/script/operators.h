#pragma once

#include "core/lang/syntax.h"
#include "core/script/value.h"

/// What the language's operators, brackets and dots do to values. They throw InputError without a place.
namespace tessera::array {

/// One position between square brackets: a value, or else a slice.
struct ValueSubscript {
    std::optional<Value> index;
    Slice slice{};
};
using ValueSubscripts = std::vector<ValueSubscript>;

Value unary(lang::Operator op, const Value& x);
Value binary(lang::Operator op, const Value& x, const Value& y);
Value indexed(const Value& x, const ValueSubscripts& at);

/// The product with a sparse matrix, if one of the two is that, and else the dense one.
Array productOf(const Value& x, const Value& y, Array (*dense)(const Array&, const Array&));

/// `x` with the indexed part replaced.
Value replaced(Value x, const ValueSubscripts& at, const Value& part);

/// What an update such as += stores, given the result of its operator. `holder` is the variable, or the array
/// of which an indexed part is updated.
Value updated(const Value& holder, const Value& result);

/// x.name: a property such as T or shape, or a built-in function with x as its first argument.
Value attributeOf(const Value& x, const std::string& name);

/// How many items a list has, or rows an array.
std::int64_t lengthOf(const Value& x);
Value itemOf(const Value& x, std::int64_t k);

/// What `if` makes of a value: a single bool, which may be traced.
Array truthOf(const Value& x);

/// One of two values of one form, by a single bool that differs between the members of a batch.
Value either(const Array& condition, const Value& x, const Value& y);

} // namespace tessera::array
