#pragma once

#include "core/base/progress.h"
#include "core/base/rows.h"
#include "core/base/simplex_set.h"

#include <filesystem>
#include <memory>

namespace tessera {
class AtomicFile;
}

namespace tessera::io {

/// A .csv or .npy file of rows, which appears only on commit().
class RowFile {
public:
    /// Throws InputError for any other extension, and FileError if the file cannot be written.
    explicit RowFile(const std::filesystem::path& path, int threads = 0);

    /// For rows that belong to the simplices from `first` on, which a .vtk file can hold too.
    RowFile(const std::filesystem::path& path, const SimplexSet& simplices, std::size_t first, int threads,
            const Progress& progress);
    ~RowFile();

    /// `sum` says that one row stands for all the simplices.
    static void checkExtension(const std::filesystem::path& path, bool sum);

    /// What a job writes its rows to.
    RowSink& sink() { return *sink_; }
    /// Puts the finished file in place.
    void commit();

private:
    std::unique_ptr<AtomicFile> file_;
    std::unique_ptr<RowSink> sink_;
};

} // namespace tessera::io
