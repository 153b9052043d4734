#include "core/script/loops/operand.h"

#include "core/array/nests/functions.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/script/operators.h"

#include <algorithm>

namespace tessera::array::loops {
namespace {

using lang::Operator;

// An item of a list of numbers, at a place that changes. It is as plain as they all are.
Strip numberIn(Nest& nest, const Value& list, const nest::Subscripts& at)
{
    const std::vector<Value>& items = list.list()->items;
    // Among reals, a large integer would be rounded.
    const auto isPlain = [&](const Value& item) {
        const Array* x = item.as<Array>();
        return x && x->node().weak && (x->node().bound < 0x1p53 || !isInexact(list.list()->widest));
    };
    if (items.empty() || !std::ranges::all_of(items, isPlain) || list.array().dtype() != list.list()->widest)
        throw Unsuited();
    Strip number = indexed(nest, nest::imported(nest, list.array()), at);
    number.weak = true;
    std::vector<std::int64_t> kinds;
    kinds.reserve(items.size());
    for (const Value& item : items)
        kinds.push_back(static_cast<std::int64_t>(nest::plainnessOf(item.array().dtype())));
    if (const auto narrowest = static_cast<nest::Plainness>(std::ranges::min(kinds));
        narrowest != nest::plainnessOf(number.dtype))
        number.widened = {narrowest, indexed(nest, nest::imported(nest, asarray(kinds)), at).number()};
    return number;
}

} // namespace

Operand imported(Nest& nest, const Value& value, bool fixed)
{
    const Array* x = value.as<Array>();
    if (!x)
        return value;
    if (value.matrix() || value.isListLike())
        throw Unsuited();
    return nest::imported(nest, *x, fixed && x->node().weak && !isInexact(x->dtype()));
}

std::optional<Value> constantOf(const Operand& x)
{
    if (const Strip* strip = x.as<Strip>())
        return nest::constantOf(*strip);
    if (const auto* function = x.as<const Builtin*>())
        return builtinNamed((*function)->name());
    if (const Value* value = x.as<Value>())
        return *value;
    std::vector<Value> items;
    for (const Operand& item : *x.as<Operands>()) {
        std::optional<Value> known = constantOf(item);
        if (!known)
            return std::nullopt;
        items.push_back(*std::move(known));
    }
    return Value(std::move(items));
}

Value fixedValueOf(const Operand& x)
{
    std::optional<Value> known = constantOf(x);
    if (!known)
        throw Unsuited();
    return *std::move(known);
}

Strip stripOf(Nest& nest, const Operand& x)
{
    if (const Strip* strip = x.as<Strip>())
        return *strip;
    if (const std::optional<Value> known = constantOf(x))
        return nest::imported(nest, known->array());
    nest::Strips rows;
    for (const Operand& item : *x.as<Operands>())
        rows.push_back(stripOf(nest, item));
    return stack(nest, std::move(rows), 0);
}

nest::Count lengthOf(Nest& nest, const Operand& x)
{
    if (const Operands* items = x.as<Operands>())
        return nest.count(std::ssize(*items));
    const Strip* strip = x.as<Strip>();
    if (!strip)
        return nest.count(array::lengthOf(fixedValueOf(x)));
    if (strip->rank() == 0)
        throw Unsuited();
    return strip->mask ? reducedCount(nest, *strip, {}) : strip->shape[0];
}

Operands itemsOf(Nest& nest, const Operand& x)
{
    constexpr std::int64_t most = 32;
    const std::int64_t count = lengthOf(nest, x).fixed().value_or(most + 1);
    if (count > most)
        throw Unsuited();
    Operands items;
    for (std::int64_t k = 0; k < count; ++k)
        items.push_back(indexed(nest, x, {numberOf(nest.count(k))}));
    return items;
}

Operand indexed(Nest& nest, const Operand& x, const nest::Subscripts& at, const std::string& name)
{
    if (const Strip* strip = x.as<Strip>())
        return nest::indexed(nest, *strip, at, name);
    const Strip* index = at.size() == 1 ? std::get_if<Strip>(at.data()) : nullptr;
    if (!x.isList() || !index || index->rank() > 0 || index->dtype == DType::Bool)
        throw Unsuited();
    const std::optional<Array> known = nest::constantOf(*index);
    if (!known)
        return numberIn(nest, fixedValueOf(x), at);
    if (const Operands* items = x.as<Operands>())
        return (*items)[lang::positionOf(known->integer(), std::ssize(*items))];
    return imported(nest, itemOf(*x.as<Value>(), known->integer()), true);
}

nest::Element truthOf(Nest& nest, const Operand& x)
{
    if (const Operands* items = x.as<Operands>())
        return constant(nest.builder(), DType::Bool, !items->empty());
    const Strip* strip = x.as<Strip>();
    if (!strip)
        return nest::imported(nest, array::truthOf(fixedValueOf(x)), true).number();
    if (strip->rank() > 0)
        throw Unsuited();
    return cast(strip->number(), DType::Bool);
}

Strip unary(Nest& nest, Operator op, const Operand& x)
{
    if (op == Operator::Not && !x.as<Strip>())
        return nest::numberOf(~truthOf(nest, x), true);
    if (x.isList() || (op == Operator::Not && x.as<Strip>()->rank() > 0))
        throw Unsuited();
    return mapped(nest, [op](const Arrays& own) { return array::unary(op, own[0]).array(); },
                  {stripOf(nest, x)});
}

Strip binary(Nest& nest, Operator op, const Operand& x, const Operand& y)
{
    const auto isWord = [](const Operand& v) {
        return v.isNone() || (v.as<Value>() && v.as<Value>()->as<std::string>());
    };
    if (isWord(x) || isWord(y)) { // which is unlike any number
        const auto wordOf = [&](const Operand& v) { return isWord(v) ? *v.as<Value>() : Value(Array(0)); };
        return nest::imported(nest, array::binary(op, wordOf(x), wordOf(y)).array(), true);
    }
    // Lists and plain numbers alone give a list.
    const auto isPlain = [](const Operand& v) {
        return v.isList() || (v.as<Strip>() && v.as<Strip>()->weak);
    };
    if ((x.isList() || y.isList()) && isPlain(x) && isPlain(y))
        throw Unsuited();

    const Strip a = stripOf(nest, x);
    const Strip b = stripOf(nest, y);
    switch (op) {
    case Operator::MatrixMultiply: return matmul(nest, a, b);
    case Operator::Power: return power(nest, a, b);
    case Operator::ShiftLeft:
    case Operator::ShiftRight: return shifted(nest, a, b, op == Operator::ShiftLeft);
    default:
        return mapped(nest, [op](const Arrays& own) { return array::binary(op, own[0], own[1]).array(); },
                      {a, b});
    }
}

Strip updated(Nest& nest, const Strip& holder, const Strip& result)
{
    if (holder.rank() == 0 || isInexact(holder.dtype) || result.dtype == holder.dtype)
        return result;
    if (holder.dtype == DType::Bool || isComplex(result.dtype) ||
        (isInexact(result.dtype) && result.rank() > 0))
        throw Unsuited();
    Strip whole = fitted(nest, result, holder.dtype);
    if (isInexact(result.dtype))
        nest.guard(cast(whole.number(), result.dtype) == result.number());
    return whole;
}

} // namespace tessera::array::loops
