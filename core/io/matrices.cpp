#include "core/io/matrices.h"

#include "core/base/host.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/array_table.h"
#include "core/io/harwell_boeing.h"
#include "core/io/matrix_entries.h"
#include "core/io/matrix_market.h"
#include "core/io/npy.h"
#include "core/io/npz.h"
#include "core/io/text_input.h"
#include "core/io/triplet_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <variant>

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

fs::path withoutGz(const fs::path& name)
{
    return extensionOf(name) == ".gz" ? name.parent_path() / name.stem() : name;
}

// .rb, or a type such as .rua
bool hasBoeingExtension(const fs::path& name)
{
    const std::string e = extensionOf(name);
    return e == ".rb" || e == ".hb" ||
           (e.size() == 4 && e.find_first_of("rcip") == 1 && e.find_first_of("surhz", 2) == 2 && e[3] == 'a');
}

bool hasSparseExtension(const fs::path& name)
{
    const std::string extension = extensionOf(name);
    return extension == ".mtx" || extension == ".mm" || extension == ".npz" || hasBoeingExtension(name);
}

void refuseForeignFormat(const fs::path& path, std::string_view bytes)
{
    for (const auto& [start, name] : {std::pair{"BZh", "bzip2"},
                                      {"\xFD\x37zXZ", "xz"},
                                      {"\x28\xB5\x2F\xFD", "zstd"},
                                      {"7z\xBC\xAF", "7-Zip"}})
        if (bytes.starts_with(start))
            throw ParseError(path, 0, fmt::format("the file is packed with {}", name),
                             "Unpack it first, or pack it with gzip.");
    if ((bytes.starts_with("MATLAB ") && bytes.substr(0, 20).find("MAT-file") != std::string_view::npos) ||
        bytes.starts_with("\x89HDF"))
        throw ParseError(path, 0, "MATLAB and HDF5 files are not read",
                         "Download or save the matrix as Matrix Market.");
}

// Finds the format of a matrix, or of right-hand sides, through any packing.
class MatrixFinder {
public:
    using Found = std::variant<LoadedMatrix, LoadedArray>;

    enum class Purpose { Matrix, Typed, Sides };

    MatrixFinder(Purpose purpose, const Progress& progress, const TableOptions& options)
        : purpose_(purpose), progress_(progress), options_(options)
    {
    }

    Found parse(const fs::path& path, std::string_view bytes)
    {
        if (depth_++ > limits::archiveNesting)
            throw ParseError(path, 0, "archives are nested too deeply", "Unpack the matrix first.");
        if (looksLikeGzip(bytes))
            return parse(path, gunzip(path, bytes, unpackedLimit(bytes.size()), progress_));
        if (looksLikeZip(bytes)) {
            const std::vector<ArchiveMember> members = listZip(path, bytes);
            return holdsSparseNpz(members) ? parseSparseNpz(path, members, progress_)
                                           : parseMember(path, members, true);
        }
        if (looksLikeTar(bytes))
            return parseMember(path, listTar(path, bytes), false);
        refuseForeignFormat(path, bytes);
        if (trim(bytes).empty())
            throw ParseError(path, 0, "the file is empty", "Give it at least one number.");
        return isArrayTable(path, bytes) ? parseText(path, bytes)
                                         : dense(path, parseArray(path, bytes, progress_));
    }

private:
    Found dense(const fs::path& path, LoadedArray loaded) const
    {
        if (purpose_ != Purpose::Sides)
            return matrixOfArray(path, loaded.array, std::move(loaded.notes));
        if (loaded.array.rank() != 1 && loaded.array.rank() != 2)
            throw ParseError(
                path, 0,
                fmt::format("an array of shape {} is no right-hand side", describe(loaded.array.shape())),
                "Give a vector, or a matrix with one in each column.");
        requireFinite(path, loaded.array);
        return loaded;
    }

    Found parseText(const fs::path& path, std::string_view bytes) const
    {
        std::string storage;
        const std::string_view text = decodeText(path, bytes, storage);
        const fs::path name = withoutGz(path);
        if (looksLikeMatrixMarket(text))
            return parseMatrixMarket(path, text, progress_);
        if (looksLikeHarwellBoeing(text) || hasBoeingExtension(name))
            return parseHarwellBoeing(path, text, purpose_ == Purpose::Sides, progress_);
        if (extensionOf(name) == ".mtx" || extensionOf(name) == ".mm")
            return parseMatrixMarket(path, text, progress_);
        if (std::optional<LoadedMatrix> triplets = parseTripletTable(path, text, progress_, options_))
            return std::move(*triplets);
        if (purpose_ == Purpose::Sides)
            return dense(path, parseArrayTable(path, text, progress_, options_));
        LoadedArray table = parseMatrixTable(path, text, progress_, options_);
        return purpose_ == Purpose::Typed ? dense(path, std::move(table))
                                          : matrixOfBareTable(path, std::move(table));
    }

    static std::string stemOf(const ArchiveMember& member) { return withoutGz(member.name).stem().string(); }

    static std::string listOf(const std::vector<ArchiveMember>& members)
    {
        constexpr std::size_t most = 6;
        std::string list;
        for (std::size_t k = 0; k < std::min(most, members.size()); ++k)
            list += (k > 0 ? ", " : "") + quote(fs::path(members[k].name).filename().string());
        return members.size() > most ? fmt::format("{} and {} more", list, members.size() - most) : list;
    }

    // The SuiteSparse collection has NAME/NAME.mtx, with NAME_b.mtx, NAME_coord.mtx and the like beside it.
    std::size_t choose(const fs::path& path, const std::vector<ArchiveMember>& members) const
    {
        std::vector<std::size_t> candidates;
        for (std::size_t k = 0; k < members.size(); ++k)
            if (members.size() == 1 || hasSparseExtension(withoutGz(members[k].name)))
                candidates.push_back(k);
        if (candidates.empty())
            throw ParseError(path, 0,
                             members.empty() ? "the archive is empty"
                                             : "the archive holds no one matrix, but " + listOf(members),
                             "Give the matrix in a file of its own. Save a spreadsheet as CSV.");
        const std::size_t shortest = *std::ranges::min_element(
            candidates, {}, [&](std::size_t k) { return stemOf(members[k]).size(); });
        const std::string stem = stemOf(members[shortest]);
        for (const std::size_t k : candidates)
            if (k != shortest && !stemOf(members[k]).starts_with(stem + "_"))
                throw ParseError(path, 0, "the archive holds several matrices: " + listOf(members),
                                 "Unpack it, and name one.");
        for (const std::size_t k : candidates)
            if (purpose_ == Purpose::Sides && stemOf(members[k]) == stem + "_b")
                return k;
        return shortest;
    }

    Found parseMember(const fs::path& path, std::vector<ArchiveMember> members, bool zipped)
    {
        std::erase_if(members, [](const ArchiveMember& member) { // macOS adds ._NAME and .DS_Store
            return fs::path(member.name).filename().string().starts_with('.');
        });
        const auto place = members.begin() + static_cast<std::ptrdiff_t>(choose(path, members));
        const ArchiveMember chosen = *place;
        members.erase(place);
        std::string name = fs::path(chosen.name).relative_path().lexically_normal().string();
        std::ranges::replace_if(
            name, [](unsigned char c) { return c < ' '; }, ' ');
        Found found =
            zipped ? parse(path / name, unzip(path, chosen, progress_)) : parse(path / name, chosen.stored);
        if (members.empty())
            return found;
        std::string note =
            fmt::format("{}: {} is read, and not {}.", path.string(), quote(name), listOf(members));
        if (std::ranges::count(members, stemOf(chosen) + "_b", stemOf) > 0)
            note += " Give the archive with --rhs too, to use its right-hand side.";
        std::visit([&](auto& loaded) { loaded.notes.push_back(note); }, found);
        return found;
    }

    Purpose purpose_;
    const Progress& progress_;
    const TableOptions& options_;
    int depth_ = 0;
};

HostArray denseOf(const sparse::Matrix& matrix, Shape shape)
{
    HostArray dense(matrix.values().dtype(), std::move(shape));
    const sparse::Pattern& pattern = matrix.pattern();
    withDType(dense.dtype(), [&]<class T>(T zero) {
        const std::span<T> to = dense.elements<T>();
        const std::span<const T> from = matrix.values().elements<const T>();
        std::ranges::fill(to, zero);
        for (std::int64_t i = 0; i < pattern.rows; ++i)
            for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
                to[i * pattern.columns + pattern.indices[k]] = from[k];
    });
    return dense;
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
    return std::get<LoadedMatrix>(
        MatrixFinder(MatrixFinder::Purpose::Matrix, progress, options).parse(path, bytes));
}

LoadedMatrix readMatrix(const fs::path& path, const Progress& progress, const TableOptions& options)
{
    return parseMatrix(path, readFile(path), progress, options);
}

LoadedMatrix parseTypedMatrix(std::string_view text)
{
    const std::string rows = looksLikeHarwellBoeing(text) ? std::string(text) : typedRows(text);
    if (trim(rows).empty())
        throw ParseError("the matrix", 0, "it is empty", "Write it as in [2 1; 1 2].");
    return std::get<LoadedMatrix>(
        MatrixFinder(MatrixFinder::Purpose::Typed, {}, {}).parse("the matrix", rows));
}

bool looksLikeMatrixFile(const fs::path& path)
{
    std::error_code absent;
    if (!fs::is_regular_file(path, absent))
        return false;
    std::string start(4096, '\0');
    std::ifstream file(path, std::ios::binary);
    start.resize(file.read(start.data(), std::ssize(start)).gcount());
    // Only matrices are read from archives, and SciPy puts one of these arrays first.
    if (looksLikeGzip(start) || looksLikeTar(start))
        return true;
    if (looksLikeZip(start))
        return std::ranges::any_of(
            std::array{"indices.npy", "row.npy", "coords.npy", "offsets.npy", "format.npy", ".mtx"},
            [&](const char* name) { return start.find(name) != std::string::npos; });
    try {
        std::string storage;
        const std::string_view text = decodeText(path, start, storage);
        return looksLikeMatrixMarket(text) || looksLikeHarwellBoeing(text);
    } catch (const Error&) {
        return false;
    }
}

LoadedArray readRightHandSide(const fs::path& path, const Progress& progress, const TableOptions& options)
{
    MatrixFinder::Found found =
        MatrixFinder(MatrixFinder::Purpose::Sides, progress, options).parse(path, readFile(path));
    if (auto* dense = std::get_if<LoadedArray>(&found))
        return std::move(*dense);
    auto& [matrix, notes] = std::get<LoadedMatrix>(found);
    return {denseOf(matrix,
                    matrix.columns() == 1 ? Shape{matrix.rows()} : Shape{matrix.rows(), matrix.columns()}),
            std::move(notes)};
}

void checkMatrixExtension(const fs::path& path)
{
    const std::string extension = extensionOf(path);
    if (extension != ".mtx" && extension != ".csv" && extension != ".npy")
        throw InputError("the extension names no output format", "End the name with .mtx, .csv or .npy.",
                         path.string());
}

void writeMatrix(const fs::path& path, const sparse::Matrix& matrix, const Progress& progress)
{
    checkMatrixExtension(path);
    AtomicFile file(path);
    if (extensionOf(path) == ".mtx")
        writeMatrixMarket(file, matrix, progress);
    else if (extensionOf(path) == ".csv")
        writeTripletTable(file, matrix, progress);
    else
        writeNpy(file, denseOf(matrix, {matrix.rows(), matrix.columns()}), progress);
    file.commit();
}

void writeDense(const fs::path& path, const HostArray& array, const Progress& progress)
{
    checkMatrixExtension(path);
    if (extensionOf(path) != ".mtx") {
        writeArray(path, array, progress);
        return;
    }
    if (array.rank() != 1 && array.rank() != 2)
        throw InputError("Matrix Market holds one or two axes, and the array has shape " +
                             describe(array.shape()),
                         "Write a .npy file.", path.string());
    AtomicFile file(path);
    writeMatrixMarket(file, array, progress);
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
    constexpr const char* names[] = {"L.mtx", "U.mtx", "p.npy", "q.npy", "p.csv", "q.csv"};
    std::size_t committed = 0;
    try {
        std::deque<AtomicFile> files;
        for (const char* name : names)
            files.emplace_back(folder / name);
        for (int k = 0; k < 2; ++k) {
            const Progress half{progress.cancelled, [&](double done) { progress.report((k + done) / 2); }};
            const HostArray order = HostArray::of((k == 0 ? factors.p : factors.q).newToOld());
            writeMatrixMarket(files[k], k == 0 ? factors.l : factors.u, half);
            writeNpy(files[2 + k], order, {});
            writeArrayTable(folder / names[4 + k], files[4 + k], order, {});
        }
        for (; committed < files.size(); ++committed)
            files[committed].commit();
    } catch (...) {
        if (committed > 0) // new factors beside old permutations would pass for a set
            for (const char* name : names)
                fs::remove(folder / name, error);
        if (created)
            fs::remove(folder, error);
        throw;
    }
}

} // namespace tessera::io
