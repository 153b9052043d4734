#pragma once

#include "core/base/files.h"
#include "core/base/rows.h"

namespace tessera::io {

/// A .csv or .npy file of rows, which appears only on commit().
class RowFile {
public:
    /// Throws InputError for any other extension, and FileError if the file cannot be written.
    explicit RowFile(const std::filesystem::path& path, int threads = 0);

    static void checkExtension(const std::filesystem::path& path);

    RowSink& sink() { return *sink_; }
    void commit() { file_.commit(); }

private:
    AtomicFile file_;
    std::unique_ptr<RowSink> sink_;
};

} // namespace tessera::io
