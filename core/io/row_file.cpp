#include "core/io/row_file.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/io/data_formats.h"
#include "core/io/mesh/vtk_writer.h"

namespace tessera::io {
namespace {

bool writesRows(const DataFormat& format)
{
    return format.writeRows != nullptr;
}

} // namespace

void RowFile::checkExtension(const std::filesystem::path& path, bool sum)
{
    if (extensionOf(path) != ".vtk")
        outputFormat(path, writesRows, ".vtk");
    else if (sum)
        throw InputError("a VTK file holds values for each simplex, not their sum", "Write .csv or .npy.",
                         path.string());
}

RowFile::RowFile(const std::filesystem::path& path, int threads)
    : file_(std::make_unique<AtomicFile>(path)),
      sink_(outputFormat(path, writesRows).writeRows(*file_, threads))
{
}

RowFile::RowFile(const std::filesystem::path& path, const SimplexSet& simplices, std::size_t first,
                 int threads, const Progress& progress)
    : file_(std::make_unique<AtomicFile>(path))
{
    if (extensionOf(path) == ".vtk")
        sink_ = std::make_unique<VtkWriter>(*file_, simplices, first, progress);
    else
        sink_ = outputFormat(path, writesRows).writeRows(*file_, threads);
}

RowFile::~RowFile() = default;

void RowFile::commit()
{
    file_->commit();
}

} // namespace tessera::io
