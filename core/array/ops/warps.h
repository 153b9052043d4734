#pragma once

#include "core/array/graph/array.h"

#include <optional>

/// Affine maps of an array's first axes. Any further ones, such as an image's colours, come along.
namespace tessera::array {

struct Sampling {
    int order = 1;      // 0 takes the nearest element, and 1 is linear between them
    double fill = 0;    // what lies outside
    bool clamp = false; // the edge goes on instead
};

/// result[i] = x[matrix i + offset], for a square matrix. The result has x's shape unless given another.
Array affineTransform(const Array& x, const Array& matrix, const Array& offset = 0,
                      const std::optional<Shape>& shape = {}, const Sampling& sampling = {});

/// Moves the contents by an offset for each of the first axes.
Array translate(const Array& x, const Array& offsets, const Sampling& sampling = {});

/// Enlarges the contents about the centre, by a factor for each of the first axes, or by one for two.
Array scale(const Array& x, const Array& factors, const Sampling& sampling = {});

/// Turns the contents anticlockwise about the centre, with row 0 at the top.
Array rotate(const Array& x, double degrees, const Sampling& sampling = {});

/// New lengths for the first axes, with the outer edges of the elements kept in place.
Array resize(const Array& x, const Shape& lengths, int order = 1);

} // namespace tessera::array
