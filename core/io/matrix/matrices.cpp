#include "core/io/matrix/matrices.h"

#include "core/base/text.h"
#include "core/io/archive/archives.h"
#include "core/io/archive/compression.h"
#include "core/io/array/npy.h"
#include "core/io/array/variables.h"
#include "core/io/data_formats.h"
#include "core/io/matrix/harwell_boeing.h"
#include "core/io/matrix/matrix_entries.h"
#include "core/io/matrix/matrix_market.h"
#include "core/io/table/array_table.h"
#include "core/io/table/triplet_table.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <fstream>

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

bool isForMatrices(const DataFormat& format)
{
    return format.holds == DataFormat::Holds::Matrix;
}

bool writesMatrices(const DataFormat& format)
{
    return format.writeMatrix && format.writeArray;
}

// A matrix, or right-hand sides, in whichever format the file has.
LoadedNumbers parseNumbers(const PlainFile& file, const Progress& progress, const TableOptions& options)
{
    if (trim(file.bytes).empty())
        throw ParseError(file.path, 0, "the file is empty", "Give it at least one number.");
    return Reading(file, AsMatrix, progress, options).numbers();
}

LoadedMatrix matrixOfFile(const PlainFile& file, const Progress& progress, const TableOptions& options)
{
    LoadedNumbers numbers = parseNumbers(file, progress, options);
    const auto* dense = std::get_if<LoadedArray>(&numbers);
    return dense ? matrixOfArray(file.path, dense->array, dense->notes)
                 : std::get<LoadedMatrix>(std::move(numbers));
}

// The first bytes of a regular file. A pipe would lose what is read from it.
std::string startOfFile(const fs::path& path)
{
    if (std::error_code absent; !fs::is_regular_file(path, absent))
        return {};
    std::string start(4096, '\0');
    std::ifstream file(path, std::ios::binary);
    start.resize(file.read(start.data(), std::ssize(start)).gcount());
    return start;
}

// A = [2 1; 1 2], np.array([[2, 1], [1, 2]]) or 2 1; 1 2 as lines of numbers. Other text stays as it is.
std::string typedRows(std::string_view typed)
{
    const std::string_view text = trim(typed);
    const std::size_t open = text.find_first_of("[{");
    const std::size_t close = text.find_last_of("]}");
    const bool bracketed = open < text.find_first_of("\r\n,;\t%#") &&
                           text.find_first_not_of("[{ \t\r\n+-.0123456789(nNiI", open) != open + 1;
    const bool oneLine = text.find_first_of("\r\n") == std::string_view::npos;
    std::string_view lines = text;
    const std::string_view first = trim(takeLine(lines));
    const bool endsRows =
        first.find(';') != std::string_view::npos && (oneLine || first.find(';') == first.size() - 1);
    if (!bracketed && !endsRows)
        return std::string(typed);
    if (bracketed && std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; }) !=
                         std::ranges::count_if(text, [](char c) { return c == ']' || c == '}'; }))
        throw ParseError("the matrix", 0, "its brackets do not match", "Write it as in [2 1; 1 2].");
    const std::string_view inside = bracketed ? text.substr(open + 1, close - open - 1) : text;
    const bool nested = inside.find_first_of("[{") != std::string_view::npos;
    std::string rows;
    for (const char c : inside) {
        const bool lineEnd = c == '\n' || c == '\r';
        if (c == ';' || c == ']' || c == '}' || (lineEnd && !nested))
            rows += trim(rows).empty() || rows.ends_with('\n') ? "" : "\n";
        else if (c != ',' && c != '[' && c != '{' && c != ' ' && c != '\t' && !lineEnd)
            rows += c;
        else if (!rows.ends_with('\n'))
            rows += ' ';
    }
    return rows;
}

} // namespace

LoadedMatrix parseMatrix(const fs::path& path, std::string_view bytes, const Progress& progress,
                         const TableOptions& options)
{
    return matrixOfFile(unpack({.path = path, .bytes = bytes, .wanted = {Wanted::Kind::Matrix}}, progress),
                        progress, options);
}

LoadedMatrix readMatrix(const fs::path& path, const Progress& progress, const TableOptions& options)
{
    return matrixOfFile(readPlainFile(path, {Wanted::Kind::Matrix}, progress), progress, options);
}

LoadedMatrix parseTypedMatrix(std::string_view text, const TableOptions& options)
{
    const std::string rows = looksLikeHarwellBoeing(text) ? std::string(text) : typedRows(text);
    if (trim(rows).empty())
        throw ParseError("the matrix", 0, "it is empty", "Write it as in [2 1; 1 2].");
    const fs::path name = "the matrix";
    if (Reading({name, rows}, AsMatrix, {}, {}).format != &tableFormat)
        return parseMatrix(name, rows);
    if (std::optional<LoadedMatrix> listed = parseTripletTable(name, rows, {}, options))
        return std::move(*listed);
    const LoadedArray table = parseMatrixTable(name, rows, {}, options).loaded;
    return matrixOfArray(name, table.array, table.notes);
}

bool looksLikeMatrixFile(const fs::path& path)
{
    const std::string start = startOfFile(path);
    if (compressionOf(start)) {
        const fs::path inner = withoutCompression(path);
        return inner == path || !inner.has_extension() || extensionOf(inner) == ".tar" ||
               formatOfExtension(inner, isForMatrices) != nullptr;
    }
    if (looksLikeTar(start))
        return true;
    // SciPy puts one of these arrays first.
    if (looksLikeZip(start))
        return std::ranges::any_of(
            std::array{"indices.npy", "row.npy", "coords.npy", "offsets.npy", "format.npy", ".mtx"},
            [&](const char* name) { return start.find(name) != std::string::npos; });
    try {
        std::string storage;
        const std::string_view text = decodeText(path, start, storage);
        return formatOfContents(path, text, isForMatrices) != nullptr;
    } catch (const Error&) {
        return false;
    }
}

bool looksLikePackedFile(const fs::path& path)
{
    const std::string start = startOfFile(path);
    const bool spreadsheet = extensionOf(path) == ".xlsx" || extensionOf(path) == ".ods";
    if (looksLikeZip(start))
        return !spreadsheet;
    return compressionOf(start) || looksLikeTar(start) || holdsVariables({path, start});
}

LoadedArray readRightHandSide(const fs::path& path, const Progress& progress, const TableOptions& options,
                              bool ofBatch)
{
    const PlainFile file = readPlainFile(path, {Wanted::Kind::Sides}, progress);
    LoadedNumbers numbers = parseNumbers(file, progress, options);
    const auto* listed = std::get_if<LoadedMatrix>(&numbers);
    LoadedArray loaded = listed ? arrayOfMatrix(*listed) : std::get<LoadedArray>(std::move(numbers));
    if (ofBatch && loaded.array.rank() == 3) // the batch checks these
        return loaded;
    if (loaded.array.rank() != 1 && loaded.array.rank() != 2)
        throw ParseError(
            file.path, 0,
            fmt::format("an array of shape {} is no right-hand side", describe(loaded.array.shape())),
            "Give a vector, or a matrix with one in each column.");
    requireFinite(file.path, loaded.array);
    return loaded;
}

void checkMatrixExtension(const fs::path& path)
{
    outputFormat(path, writesMatrices);
}

void writeMatrix(const fs::path& path, const sparse::Matrix& matrix, const Progress& progress)
{
    const DataFormat& format = outputFormat(path, writesMatrices);
    AtomicFile file(path);
    format.writeMatrix(file, matrix, progress);
    file.commit();
}

void writeDense(const fs::path& path, const HostArray& array, const Progress& progress)
{
    const DataFormat& format = outputFormat(path, writesMatrices);
    AtomicFile file(path);
    format.writeArray({path, file, progress}, array);
    file.commit();
}

// No file gets its name until all are written.
void writeFactors(const fs::path& folder, const sparse::Factors& factors, const Progress& progress)
{
    std::error_code error;
    const bool created = fs::create_directories(folder, error);
    if (error)
        throw FileError(folder, "cannot make the folder: " + lowerCase(error.message()),
                        "Name a folder that you may write in.");
    std::size_t committed = 0;
    try {
        std::deque<AtomicFile> files;
        for (const char* name : factorFiles)
            files.emplace_back(folder / name);
        for (int k = 0; k < 2; ++k) {
            const Progress half{progress.cancelled, [&](double done) { progress.report((k + done) / 2); }};
            const HostArray order = HostArray::of((k == 0 ? factors.p : factors.q).newToOld());
            writeMatrixMarket(files[k], k == 0 ? factors.l : factors.u, half);
            writeNpy(files[2 + k], order, {});
            writeArrayTable(folder / factorFiles[4 + k], files[4 + k], order, {});
        }
        for (; committed < files.size(); ++committed)
            files[committed].commit();
    } catch (...) {
        if (committed > 0) // new factors beside old permutations would pass for a set
            for (const char* name : factorFiles)
                fs::remove(folder / name, error);
        if (created)
            fs::remove(folder, error);
        throw;
    }
}

} // namespace tessera::io
