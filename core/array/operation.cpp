#include "core/array/operation.h"

#include "core/array/elementwise.h"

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
    return x.dtype() != type && x.node().definition()->as<Scalar>() ? astype(x, type) : x;
}

Array weakIf(bool weak, Array x, double bound)
{
    x.node().weak = weak;
    if (x.node().definition()->isLazy())
        x.node().bound = bound;
    return x;
}

Array apply(const Arrays& operands, DType type, DType result, Effort effort, Formula formula)
{
    Arrays arguments;
    double bound = 1;
    for (const Array& x : operands) {
        arguments.push_back(asArgument(x, type));
        bound = std::max(bound, x.node().bound);
    }
    if (isComplex(type))
        effort = {4 * effort.weight, 4 * effort.cost};
    const auto function = [type, formula = std::move(formula)](Emitter&, std::span<const Element> e) {
        return formula(cast(e.front(), type), cast(e.back(), type));
    };
    return weakIf(allWeak(operands), mapped(result, commonShape(operands), arguments, effort, function),
                  bound);
}

DType numberType(const Arrays& operands, bool hasLogic)
{
    const DType type = commonType(operands);
    return type == DType::Bool && (!hasLogic || allWeak(operands)) ? DType::I64 : type;
}

} // namespace tessera::array
