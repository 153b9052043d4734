#pragma once

#include "core/base/files.h"
#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/base/rows.h"
#include "core/io/array/dense_array.h"

#include <optional>

namespace tessera::io {

bool looksLikeNpy(std::string_view bytes);

/// NumPy's format, versions 1 to 3: any real type, byte order and memory order. `path` is for messages.
DenseArray parseNpy(const std::filesystem::path& path, std::string_view bytes);

/// The same without a copy of the file in memory, if the file is a large one in row-major order.
std::optional<DenseArray> readLargeNpy(const std::filesystem::path& path, const Progress& progress);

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
