#include "core/io/matrix/matrix_entries.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::io {
namespace {

constexpr const char* giveFiniteValues = "Give every entry a finite value.";

bool isFiniteValue(std::complex<double> value)
{
    return std::isfinite(value.real()) && std::isfinite(value.imag());
}

const char* faultOf(std::complex<double> value)
{
    return std::isnan(value.real()) || std::isnan(value.imag()) ? "NaN (not a number)" : "infinite";
}

const char* adjectiveOf(Symmetry symmetry)
{
    return symmetry == Symmetry::Skew        ? "skew-symmetric"
           : symmetry == Symmetry::Hermitian ? "Hermitian"
                                             : "symmetric";
}

// The position of the first element that is not finite, or the size.
std::int64_t firstNotFinite(const HostArray& array)
{
    return withDType(array.dtype(), [&]<class T>(T) {
        const std::span<const T> values = array.elements<const T>();
        return std::ranges::find_if(values, [](T x) { return !isFiniteValue(std::complex<double>(x)); }) -
               values.begin();
    });
}

} // namespace

MatrixEntries::MatrixEntries(std::filesystem::path path, std::size_t line, std::uint64_t rows,
                             std::uint64_t columns, std::uint64_t promised, Symmetry symmetry)
    : path_(std::move(path)), symmetry_(symmetry)
{
    try {
        sparse::requireRoom(rows, columns, promised);
    } catch (const LimitError& error) {
        throw LimitError(error.cause(), error.remedy(),
                         line ? fmt::format("{}:{}", path_.string(), line) : path_.string());
    }
    if (symmetry != Symmetry::General && rows != columns)
        throw ParseError(path_, line,
                         fmt::format("a {} matrix must be square, and this one is {} by {}",
                                     adjectiveOf(symmetry), rows, columns),
                         "Correct the size or the symmetry.");
    triplets_.rows = static_cast<int>(rows);
    triplets_.columns = static_cast<int>(columns);
}

void MatrixEntries::reserve(std::size_t count, bool complex)
{
    count *= symmetry_ == Symmetry::General ? 1 : 2;
    triplets_.complex = complex;
    triplets_.row.reserve(count);
    triplets_.column.reserve(count);
    triplets_.values.reserve(complex ? 2 * count : count);
}

int MatrixEntries::refuseIndex(bool ofRow, std::int64_t index, int base, std::size_t line) const
{
    const int count = ofRow ? triplets_.rows : triplets_.columns;
    const char* axis = ofRow ? "row" : "column";
    throw ParseError(path_, line,
                     count == 0 ? fmt::format("{0} index {1} is out of range: there are no {0}s", axis, index)
                                : fmt::format("{0} index {1} is out of range: the {0}s go from {2} to {3}",
                                              axis, index, base, count - 1 + base),
                     index == 0 && base == 1
                         ? "Indices start at 1 here. If the file is zero-based, add 1 to every index."
                         : "Correct this entry or the size.");
}

void MatrixEntries::checkDiagonal(std::complex<double> value, std::size_t line) const
{
    constexpr double rounding = 1e-12;
    if (symmetry_ == Symmetry::Skew && value != 0.0)
        throw ParseError(path_, line,
                         "a skew-symmetric matrix has only zeros on its diagonal, unlike this entry",
                         "Remove it, or list the whole matrix as a general one.");
    if (symmetry_ == Symmetry::Hermitian && std::fabs(value.imag()) > rounding * std::fabs(value.real()))
        throw ParseError(path_, line, "a Hermitian matrix has a real diagonal, unlike this entry",
                         "Correct it, or declare the matrix symmetric or general.");
}

void MatrixEntries::add(int i, int j, std::complex<double> value, std::size_t line)
{
    if (!isFiniteValue(value))
        throw ParseError(path_, line,
                         line ? fmt::format("the value is {}", faultOf(value))
                              : fmt::format("the value at [{}, {}] is {}", i, j, faultOf(value)),
                         giveFiniteValues);
    if (i == j)
        checkDiagonal(value, line);
    below_ |= i > j;
    above_ |= i < j;
    triplets_.add(i, j, value);
}

std::complex<double> MatrixEntries::mirrored(std::complex<double> value) const
{
    return symmetry_ == Symmetry::Skew ? -value : symmetry_ == Symmetry::Hermitian ? std::conj(value) : value;
}

// Either each pair is listed once, on any side, or all are listed twice and agree. Anything between could
// mean a sum or a repetition.
bool MatrixEntries::listsBothTriangles(const sparse::Matrix& listed) const
{
    const sparse::Pattern& pattern = listed.pattern();
    std::optional<std::pair<int, int>> twice;
    bool once = false;
    for (int i = 0; i < pattern.rows; ++i)
        for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
            const int j = pattern.indices[k];
            if (i == j)
                continue;
            const auto other = listed.at(j, i);
            const bool differs = other && *other != mirrored(listed.values().at(k));
            once |= !other;
            if (other)
                twice = {i + 1, j + 1};
            if (differs || (once && twice))
                throw ParseError(
                    path_, 0,
                    fmt::format("the matrix is declared {0}, but entries ({1}, {2}) and ({2}, {1}) "
                                "are both listed, {3}",
                                adjectiveOf(symmetry_), twice->first, twice->second,
                                differs ? "and do not agree" : "while others are listed once"),
                    "List one triangle only, or declare the matrix general.");
        }
    return twice.has_value();
}

void MatrixEntries::mirror()
{
    const std::size_t count = triplets_.row.size();
    for (std::size_t k = 0; k < count; ++k)
        if (triplets_.row[k] != triplets_.column[k])
            triplets_.add(triplets_.column[k], triplets_.row[k],
                          mirrored(triplets_.complex
                                       ? std::complex(triplets_.values[2 * k], triplets_.values[2 * k + 1])
                                       : triplets_.values[k]));
}

// Each row and column costs time and memory even if it is empty, so one wrong index could cost gigabytes.
// Right-hand sides are narrow, and may well have a single entry, so they get more room.
void MatrixEntries::refuseEmptiness() const
{
    constexpr std::size_t linesForAnEntry = 100;
    constexpr int narrow = 1000;
    const std::size_t spareLines = triplets_.columns <= narrow ? 10'000'000 : 1'000'000;
    const std::size_t lines = std::max(triplets_.rows, triplets_.columns);
    const std::size_t entries = triplets_.row.size();
    if (lines > spareLines + linesForAnEntry * entries)
        throw LimitError(
            fmt::format("a matrix of {} by {} with only {} is past the limit for empty rows and columns",
                        triplets_.rows, triplets_.columns, counted(entries, "entry", "entries")),
            "Check its size and its largest index, or number the rows and columns without gaps.",
            path_.string());
}

LoadedMatrix MatrixEntries::finish(std::vector<std::string> notes)
{
    refuseEmptiness();
    if (symmetry_ != Symmetry::General) {
        if (below_ && above_ && listsBothTriangles(sparse::assemble(triplets_)))
            notes.push_back(fmt::format("{} is declared {} but lists both triangles, so nothing is mirrored.",
                                        path_.string(), adjectiveOf(symmetry_)));
        else
            mirror();
    }
    sparse::Matrix matrix = sparse::assemble(triplets_);
    if (firstNotFinite(matrix.values()) != matrix.entries())
        throw ParseError(path_, 0, "entries at one place sum to an infinite value", "Scale the matrix down.");
    return {std::move(matrix), std::move(notes)};
}

void requireFinite(const std::filesystem::path& path, const HostArray& array)
{
    const std::int64_t k = firstNotFinite(array);
    if (k == array.size())
        return;
    const std::int64_t width = array.rank() == 2 ? array.shape()[1] : 1;
    throw ParseError(path, 0,
                     fmt::format("the value in row {}{}, counting from 1, is {}", k / width + 1,
                                 array.rank() == 2 ? fmt::format(" and column {}", k % width + 1) : "",
                                 faultOf(array.at(k))),
                     "Give every element a finite value, and leave no cell empty.");
}

LoadedMatrix matrixOfArray(const std::filesystem::path& path, const HostArray& array,
                           std::vector<std::string> notes)
{
    if (array.rank() != 2)
        throw ParseError(path, 0,
                         fmt::format("an array of shape {} is not a matrix", describe(array.shape())),
                         "Give an array of two axes.");
    requireFinite(path, array);
    return {sparse::Matrix::fromDense(array), std::move(notes)};
}

LoadedArray arrayOfMatrix(const LoadedMatrix& loaded)
{
    const sparse::Matrix& matrix = loaded.matrix;
    const Shape shape = matrix.columns() == 1 ? Shape{matrix.rows()} : Shape{matrix.rows(), matrix.columns()};
    return {{matrix.values().dtype(), shape, matrix.toDense().memory()}, loaded.notes};
}

std::optional<std::int64_t> wholeNumberOf(std::optional<double> x)
{
    if (!x || *x != std::floor(*x) || std::fabs(*x) >= 0x1p63)
        return std::nullopt;
    return static_cast<std::int64_t>(*x);
}

} // namespace tessera::io
