#include "core/io/arrays.h"

#include "core/base/host.h"
#include "core/base/text.h"
#include "core/io/array_table.h"
#include "core/io/json.h"
#include "core/io/npy.h"
#include "core/io/png.h"

#include <fmt/format.h>

#include <fstream>

namespace tessera::io {
namespace {

// A whole regular file in memory that an array can take over. Null if the file is not as its size promised.
std::shared_ptr<void> readAligned(const std::filesystem::path& path, std::size_t size,
                                  const Progress& progress)
{
    constexpr std::size_t bytesInAPiece = 16 << 20;
    if (size > bytesInAPiece && size > availableMemory())
        throw LimitError(
            fmt::format("the file is too large for memory: it takes {:.1f} GB, and {:.1f} GB are free",
                        1e-9 * size, 1e-9 * availableMemory()),
            "Split it into parts.", path.string());
    const std::shared_ptr<void> memory = allocateHostMemory(size);
    std::ifstream file(path, std::ios::binary);
    for (std::size_t done = 0; file && done < size; done += bytesInAPiece) {
        progress.check();
        file.read(static_cast<char*>(memory.get()) + done, std::min(bytesInAPiece, size - done));
    }
    return file && file.peek() == std::ifstream::traits_type::eof() && !file.bad() ? memory : nullptr;
}

LoadedArray parseAnyFormat(const std::filesystem::path& path, std::string_view bytes,
                           const std::shared_ptr<void>& owner, const Progress& progress,
                           const TableOptions& options)
{
    if (trim(bytes).empty())
        throw ParseError(path, 0, "the file is empty", "Give it at least one number.");
    const std::string extension = extensionOf(path);
    try {
        if (isArrayTable(path, bytes))
            return parseArrayTable(path, bytes, progress, options);
        if (looksLikePng(bytes) || (extension == ".png" && !looksLikeNpy(bytes)))
            return {parsePng(path, bytes, progress)};
        if (looksLikeNpy(bytes) || extension == ".npy")
            return {parseTypedNpy(path, bytes, owner, progress)};
        return {parseTypedJson(path, bytes, progress)};
    } catch (const LimitError& error) {
        throw LimitError(error.cause(), error.remedy(), path.string());
    }
}

} // namespace

bool isArrayTable(const std::filesystem::path& path, std::string_view bytes)
{
    const std::string extension = extensionOf(path);
    const bool closed = trim(bytes).ends_with(']') || trim(bytes).ends_with('}'); // unlike a header [m],[s]
    return !looksLikePng(bytes) && !looksLikeNpy(bytes) && !(looksLikeJson(bytes) && closed) &&
           extension != ".png" && extension != ".npy" && extension != ".json";
}

LoadedArray readArray(const std::filesystem::path& path, const Progress& progress,
                      const TableOptions& options)
{
    std::error_code irregular;
    const std::size_t size = std::filesystem::file_size(path, irregular);
    if (const std::shared_ptr<void> memory = irregular ? nullptr : readAligned(path, size, progress))
        return parseAnyFormat(path, {static_cast<const char*>(memory.get()), size}, memory, progress,
                              options);
    return parseArray(path, readFile(path), progress, options);
}

LoadedArray parseArray(const std::filesystem::path& path, std::string_view bytes, const Progress& progress,
                       const TableOptions& options)
{
    return parseAnyFormat(path, bytes, nullptr, progress, options);
}

void checkArrayExtension(const std::filesystem::path& path)
{
    const std::string extension = extensionOf(path);
    if (extension != ".csv" && extension != ".npy" && extension != ".png" && extension != ".json")
        throw InputError("the extension names no output format",
                         "End the name with .csv, .npy, .png or .json.", path.string());
}

std::vector<std::string> writeArray(const std::filesystem::path& path, const HostArray& array,
                                    const Progress& progress)
{
    checkArrayExtension(path);
    const std::string extension = extensionOf(path);
    AtomicFile file(path);
    std::vector<std::string> notes;
    if (extension == ".csv")
        notes = writeArrayTable(path, file, array, progress);
    else if (extension == ".png")
        notes = writePng(path, file, array, progress);
    else if (extension == ".npy")
        writeNpy(file, array, progress);
    else
        printArrayAsJson(file, array, {}, progress);
    file.commit();
    return notes;
}

} // namespace tessera::io
