#include "core/io/row_file.h"

#include "core/base/error.h"
#include "core/io/csv_writer.h"
#include "core/io/npy.h"

namespace tessera::io {

void RowFile::checkExtension(const std::filesystem::path& path)
{
    if (extensionOf(path) != ".csv" && extensionOf(path) != ".npy")
        throw InputError("the extension names no output format", "End the name with .csv or .npy.",
                         path.string());
}

RowFile::RowFile(const std::filesystem::path& path, int threads) : file_(path)
{
    checkExtension(path);
    if (extensionOf(path) == ".npy")
        sink_ = std::make_unique<NpyWriter>(file_);
    else
        sink_ = std::make_unique<CsvWriter>(file_, threads);
}

} // namespace tessera::io
