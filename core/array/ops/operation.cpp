#include "core/array/ops/operation.h"

#include "core/array/ops/elementwise.h"

namespace tessera::array {

bool allWeak(const Arrays& arrays)
{
    return std::all_of(arrays.begin(), arrays.end(), [](const Array& x) { return x.node().weak; });
}

Shape commonShape(const Arrays& arrays)
{
    Shape shape = arrays[0].shape();
    for (const Array& x : arrays)
        if (x.shape() != shape)
            shape = broadcastShape(shape, x.shape());
    return shape;
}

Array asArgument(const Array& x, DType type)
{
    if (x.dtype() != type && x.node().definition()->as<Scalar>())
        return astype(x, type);
    const bool integers = x.rank() > 0 && x.dtype() != DType::Bool && !isInexact(x.dtype());
    return integers && isInexact(type) ? astype(x, dtypeOf(partOf(type))) : x;
}

ArrayType typeFor(const Arrays& operands, DType result)
{
    double bound = 1;
    for (const Array& x : operands)
        bound = std::max(bound, x.node().bound);
    return {result, commonShape(operands), allWeak(operands), bound};
}

Element Elementwise::map(Emitter&, std::span<const Element> e) const
{
    return rule->lower(cast(e.front(), type), cast(e.back(), type));
}

Cotangent Elementwise::pullback(const Reverse& reverse, int k) const
{
    if (!rule->pullback)
        return std::nullopt;
    return rule->pullback(
        {reverse.operands.front(), reverse.operands.back(), reverse.results[0], reverse.g(), k});
}

Array apply(const ElementRule& rule, const Arrays& operands, DType type, ArrayType result, Effort effort)
{
    Arrays arguments;
    for (const Array& x : operands)
        arguments.push_back(asArgument(x, type));
    if (isComplex(type))
        effort = {4 * effort.weight, 4 * effort.cost};
    return mapped(Elementwise{&rule, type}, std::move(result), arguments, effort);
}

Array apply(const ElementRule& rule, const Arrays& operands, DType type, DType result, Effort effort)
{
    return apply(rule, operands, type, typeFor(operands, result), effort);
}

Array heldFixed(const Array& x)
{
    static constexpr ElementRule rule{"a shift", [](Element own, Element) { return own; }, nullptr,
                                      [](const Term& own, const Term&) { return own; }};
    return x.node().trace ? apply(rule, {x}, x.dtype(), x.dtype()) : x;
}

DType numberType(const Arrays& operands, bool hasLogic)
{
    const DType type = commonType(operands);
    return type == DType::Bool && (!hasLogic || allWeak(operands)) ? DType::I64 : type;
}

} // namespace tessera::array
