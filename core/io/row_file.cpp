#include "core/io/row_file.h"

#include "core/base/error.h"
#include "core/io/array/npy.h"
#include "core/io/mesh/vtk_writer.h"
#include "core/io/table/csv_writer.h"

namespace tessera::io {
namespace {

std::unique_ptr<RowSink> tableSinkFor(const std::filesystem::path& path, Output& output, int threads)
{
    if (extensionOf(path) == ".npy")
        return std::make_unique<NpyWriter>(output);
    if (extensionOf(path) == ".csv")
        return std::make_unique<CsvWriter>(output, threads);
    throw InputError("the extension names no output format", "End the name with .csv or .npy.",
                     path.string());
}

} // namespace

void RowFile::checkExtension(const std::filesystem::path& path, bool sum)
{
    const std::string extension = extensionOf(path);
    if (extension != ".csv" && extension != ".npy" && extension != ".vtk")
        throw InputError("the extension names no output format", "End the name with .csv, .npy or .vtk.",
                         path.string());
    if (extension == ".vtk" && sum)
        throw InputError("a VTK file holds values for each simplex, not their sum", "Write .csv or .npy.",
                         path.string());
}

RowFile::RowFile(const std::filesystem::path& path, int threads)
    : file_(path), sink_(tableSinkFor(path, file_, threads))
{
}

RowFile::RowFile(const std::filesystem::path& path, const SimplexSet& simplices, std::size_t first,
                 int threads, const Progress& progress)
    : file_(path),
      sink_(extensionOf(path) == ".vtk" ? std::make_unique<VtkWriter>(file_, simplices, first, progress)
                                        : tableSinkFor(path, file_, threads))
{
}

} // namespace tessera::io
