#pragma once

#include "core/base/files.h"
#include "core/base/rows.h"
#include "core/io/dense_array.h"

namespace tessera::io {

bool looksLikeNpy(std::string_view bytes);

/// NumPy's format, versions 1 to 3: any real type, byte order and memory order. `path` is for messages.
DenseArray parseNpy(const std::filesystem::path& path, std::string_view bytes);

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
