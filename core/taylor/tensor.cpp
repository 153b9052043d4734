#include "core/taylor/tensor.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace tessera::taylor {

std::size_t elementCount(const Shape& shape)
{
    double bound = 1;
    std::size_t count = 1;
    for (const std::int64_t length : shape) {
        if (length < 0)
            throw InputError("shape " + describe(shape) + " has a negative length", "Lengths start at 0.");
        bound *= static_cast<double>(std::max<std::int64_t>(length, 1));
        count *= length;
    }
    if (bound > limits::formulaArraySize || shape.size() > limits::axes)
        throw LimitError(fmt::format("an array of shape {} is past the limit of {} elements or {} axes",
                                     describe(shape), limits::formulaArraySize, limits::axes),
                         "A formula's arrays describe one simplex.");
    return count;
}

void Selection::addAxis(const std::vector<std::size_t>& offsets)
{
    shape.push_back(std::ssize(offsets));
    std::vector<std::size_t> grown;
    grown.reserve(elementCount(shape));
    for (const std::size_t position : positions)
        for (const std::size_t offset : offsets)
            grown.push_back(position + offset);
    positions = std::move(grown);
}

void Selection::addAxis(std::int64_t count, std::size_t stride)
{
    std::vector<std::size_t> offsets(count);
    for (std::size_t k = 0; k < offsets.size(); ++k)
        offsets[k] = k * stride;
    addAxis(offsets);
}

Tensor gather(const Tensor& x, const Selection& selection)
{
    std::vector<Quantity> elements;
    elements.reserve(selection.positions.size());
    for (const std::size_t position : selection.positions)
        elements.push_back(x[position]);
    return {selection.shape, std::move(elements)};
}

std::size_t strideOf(const Shape& shape, std::size_t axis)
{
    return elementCount(Shape(shape.begin() + axis + 1, shape.end()));
}

Tensor broadcast(const Tensor& x, const Shape& shape)
{
    if (x.shape() == shape)
        return x;
    if (broadcastShape(x.shape(), shape) != shape)
        throw InputError("shape " + describe(x.shape()) + " does not fit into " + describe(shape),
                         "Give a value of that shape, or one number.");
    const std::size_t added = shape.size() - x.rank();
    Selection selection;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool repeated = axis < added || x.shape()[axis - added] == 1;
        selection.addAxis(shape[axis], repeated ? 0 : strideOf(x.shape(), axis - added));
    }
    return gather(x, selection);
}

} // namespace tessera::taylor
