#pragma once

#include "core/base/files.h"
#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/base/rows.h"
#include "core/io/array/dense_array.h"

#include <functional>
#include <optional>

namespace tessera::io {

bool looksLikeNpy(std::string_view bytes);

/// NumPy's format, versions 1 to 3: any real type, byte order and memory order. `path` is for messages.
DenseArray parseNpy(const std::filesystem::path& path, std::string_view bytes);

/// An open .npy file, of which any part can be read without a copy of the file in memory.
struct LargeNpy {
    std::vector<std::size_t> shape;
    std::size_t size; // in elements

    /// The elements from a row-major position on.
    std::function<std::vector<double>(std::size_t first, std::size_t count, const Progress&)> read;
};

/// Nothing unless the file is a large one in row-major order.
std::optional<LargeNpy> openLargeNpy(const std::filesystem::path& path);

/// As parseNpy(), complex types included, in the nearest type that arrays have. If `owner` holds the bytes,
/// the result may use them in place.
HostArray parseTypedNpy(const std::filesystem::path& path, std::string_view bytes,
                        const std::shared_ptr<void>& owner, const Progress& progress);

void writeNpy(Output& output, const HostArray& array, const Progress& progress);

/// Writes an array of shape (rows, columns).
class NpyWriter : public RowSink {
public:
    explicit NpyWriter(Output& output) : output_(output) {}

    void begin(const RowLayout& layout) override;
    void write(const void* values, std::size_t rows) override;

private:
    Output& output_;
    std::size_t rowBytes_ = 0;
};

} // namespace tessera::io
