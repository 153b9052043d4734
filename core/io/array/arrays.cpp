#include "core/io/array/arrays.h"

#include "core/base/text.h"
#include "core/io/array/array_text.h"
#include "core/io/array/json.h"
#include "core/io/array/npy.h"
#include "core/io/array/png.h"
#include "core/io/array/variables.h"
#include "core/io/matrix/matrix_entries.h"
#include "core/io/matrix/matrix_market.h"
#include "core/io/table/array_table.h"
#include "core/io/text/text_input.h"

namespace tessera::io {
namespace {

LoadedNumbers parseUnpackedArray(const PlainFile& file, const Progress& progress, const TableOptions& options)
{
    const std::filesystem::path& path = file.path;
    const std::string_view bytes = file.bytes;
    if (trim(bytes).empty())
        throw ParseError(path, 0, "the file is empty", "Give it at least one number.");
    if (holdsVariables(file))
        return parseVariable(file, progress);
    const std::string extension = extensionOf(path);
    if (looksLikeNpy(bytes) || (extension == ".npy" && !looksLikePng(bytes)))
        return LoadedArray{parseTypedNpy(path, bytes, file.owner, progress)};
    if (looksLikePng(bytes) || extension == ".png")
        return LoadedArray{parsePng(path, bytes, progress)};
    std::string storage;
    const std::string_view text = decodeText(path, bytes, storage, options.encoding);
    if (looksLikeMatrixMarket(text))
        return parseMatrixMarket(path, text, progress);
    if (isArrayTable(path, text))
        return parseArrayTable(path, text, progress, options);
    return LoadedArray{parseTypedJson(path, text, progress)};
}

// With more entries than that, dense arithmetic is as fast.
bool isWorthKeepingSparse(const sparse::Matrix& a)
{
    return a.rows() > 1 && a.columns() > 1 && 4.0 * a.entries() < 1.0 * a.rows() * a.columns();
}

LoadedNumbers parseAnyFormat(const PlainFile& file, const Progress& progress, const TableOptions& options,
                             bool dense)
{
    try {
        LoadedNumbers loaded = parseUnpackedArray(file, progress, options);
        if (const auto* listed = std::get_if<LoadedMatrix>(&loaded);
            listed && (dense || !isWorthKeepingSparse(listed->matrix)))
            loaded = arrayOfMatrix(*listed);
        std::visit([&](auto& x) { x.notes.insert(x.notes.end(), file.notes.begin(), file.notes.end()); },
                   loaded);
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
    return std::get<LoadedArray>(
        parseAnyFormat(readPlainFile(path, {.hint = name}, progress), progress, options, true));
}

LoadedNumbers readNumbers(const std::filesystem::path& path, const Progress& progress,
                          const TableOptions& options, const std::string& name)
{
    return parseAnyFormat(readPlainFile(path, {.hint = name}, progress), progress, options, false);
}

LoadedArray parseArray(const std::filesystem::path& path, std::string_view bytes, const Progress& progress,
                       const TableOptions& options)
{
    return std::get<LoadedArray>(parseAnyFormat(unpack({path, bytes}, progress), progress, options, true));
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
