#pragma once

#include <cstddef>
#include <vector>

namespace tessera::io {

/// An array of any shape, as read from a file.
struct DenseArray {
    std::vector<std::size_t> shape;
    std::vector<double> values; // row-major
};

} // namespace tessera::io
