#pragma once

#include "core/array/nests/strip.h"
#include "core/lang/syntax.h"
#include "core/script/builtins.h"

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

/// What an expression stands for in a loop that is being compiled, and what the language does with it.
namespace tessera::array::loops {

using nest::Nest;
using nest::Strip;
using nest::Unsuited;

struct Operand;
using Operands = std::vector<Operand>;

/// Numbers and arrays are strips. A list that is written in the loop has operands, and any other value is as
/// the evaluator has it.
struct Operand : std::variant<Value, Strip, Operands, const Builtin*> {
    using variant::variant;

    template <class Kind>
    const Kind* as() const
    {
        return std::get_if<Kind>(this);
    }
    bool isList() const { return as<Operands>() || (as<Value>() && as<Value>()->list()); }
    bool isNone() const { return as<Value>() && as<Value>()->isNone(); }
};

struct Call {
    Operands positional;
    std::vector<std::pair<std::string, Operand>> named{};
};

// operand.cpp
/// If it is `fixed`, a plain integer becomes part of the code.
Operand imported(Nest& nest, const Value& value, bool fixed);
/// The value, if it is the same in every step.
std::optional<Value> constantOf(const Operand& x);
/// The same, but throws Unsuited if it is not.
Value fixedValueOf(const Operand& x);
/// A list becomes an array.
Strip stripOf(Nest& nest, const Operand& x);
/// A list's items, or the rows of an array that has few.
Operands itemsOf(Nest& nest, const Operand& x);
nest::Count lengthOf(Nest& nest, const Operand& x);
Operand indexed(Nest& nest, const Operand& x, const nest::Subscripts& at, const std::string& name = {});
nest::Element truthOf(Nest& nest, const Operand& x);
Strip unary(Nest& nest, lang::Operator op, const Operand& x);
Strip binary(Nest& nest, lang::Operator op, const Operand& x, const Operand& y);
/// As array::updated().
Strip updated(Nest& nest, const Strip& holder, const Strip& result);

// functions.cpp
Operand called(Nest& nest, const Builtin& function, const Call& call);
/// Whether each element of its result comes from those at the same place in its arguments.
bool isElementwise(const std::string& builtin);

} // namespace tessera::array::loops
