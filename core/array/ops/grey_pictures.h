#pragma once

#include "core/array/graph/array.h"

#include <cstdint>

/// What the detectors of edges and corners share.
namespace tessera::array {

/// The array as reals. Throws InputError, which names the function, unless it is real and has two axes.
Array asGreyPicture(const Array& x, const char* function);

/// Bools of a picture's shape, which mark the pixels that have `margin` others between them and each edge.
Array awayFromBorder(const Shape& shape, std::int64_t margin);

/// The pixels near each pixel of a picture, with zeros outside.
class Surroundings {
public:
    Surroundings(const Array& grey, int reach);

    /// For each pixel, the one that lies so far down and to the right, within the reach.
    Array operator()(int down, int right) const;

private:
    Array padded_;
    int reach_;
};

} // namespace tessera::array
