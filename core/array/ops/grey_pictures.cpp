#include "core/array/ops/grey_pictures.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <fmt/format.h>

namespace tessera::array {

Array asGreyPicture(const Array& x, const char* function)
{
    requireReal(x.dtype(), function);
    if (x.rank() != 2)
        throw InputError(fmt::format("{} needs a grey picture, not shape {}", function, describe(x.shape())),
                         "Give (height, width), as rgb2gray does.");
    return inexact(x);
}

Array awayFromBorder(const Shape& shape, std::int64_t margin)
{
    const Array row = coordinates(shape, 0);
    const Array column = coordinates(shape, 1);
    const Array inside =
        (minimum(row, column) >= margin) & (row < shape[0] - margin) & (column < shape[1] - margin);
    return broadcastTo(inside, shape);
}

Surroundings::Surroundings(const Array& grey, int reach)
    : padded_(pad(grey, {{reach, reach}}).evaluate()), reach_(reach)
{
}

Array Surroundings::operator()(int down, int right) const
{
    const Slice rows{reach_ + down, padded_.length(0) - reach_ + down};
    const Slice columns{reach_ + right, padded_.length(1) - reach_ + right};
    return padded_(rows, columns);
}

} // namespace tessera::array
