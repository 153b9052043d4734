#include "core/io/arrays.h"

#include "core/base/text.h"
#include "core/io/array_table.h"
#include "core/io/json.h"
#include "core/io/matrix_entries.h"
#include "core/io/matrix_market.h"
#include "core/io/npy.h"
#include "core/io/png.h"
#include "core/io/text_input.h"
#include "core/io/variables.h"

namespace tessera::io {
namespace {

LoadedArray parseUnpackedArray(const PlainFile& file, const Progress& progress, const TableOptions& options)
{
    const std::filesystem::path& path = file.path;
    const std::string_view bytes = file.bytes;
    if (trim(bytes).empty())
        throw ParseError(path, 0, "the file is empty", "Give it at least one number.");
    if (holdsVariables(file)) {
        LoadedNumbers numbers = parseVariable(file, progress);
        auto* dense = std::get_if<LoadedArray>(&numbers);
        return dense ? std::move(*dense) : arrayOfMatrix(std::get<LoadedMatrix>(numbers));
    }
    const std::string extension = extensionOf(path);
    if (looksLikeNpy(bytes) || (extension == ".npy" && !looksLikePng(bytes)))
        return {parseTypedNpy(path, bytes, file.owner, progress)};
    if (looksLikePng(bytes) || extension == ".png")
        return {parsePng(path, bytes, progress)};
    std::string storage;
    const std::string_view text = decodeText(path, bytes, storage);
    if (looksLikeMatrixMarket(text))
        return arrayOfMatrix(parseMatrixMarket(path, text, progress));
    if (isArrayTable(path, text))
        return parseArrayTable(path, text, progress, options);
    return {parseTypedJson(path, text, progress)};
}

LoadedArray parseAnyFormat(const PlainFile& file, const Progress& progress, const TableOptions& options)
{
    try {
        LoadedArray loaded = parseUnpackedArray(file, progress, options);
        loaded.notes.insert(loaded.notes.end(), file.notes.begin(), file.notes.end());
        return loaded;
    } catch (const LimitError& error) {
        throw LimitError(error.cause(), error.remedy(), file.path.string());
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
                      const TableOptions& options, const std::string& name)
{
    return parseAnyFormat(readPlainFile(path, {.hint = name}, progress), progress, options);
}

LoadedArray parseArray(const std::filesystem::path& path, std::string_view bytes, const Progress& progress,
                       const TableOptions& options)
{
    return parseAnyFormat(unpack({path, bytes}, progress), progress, options);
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
