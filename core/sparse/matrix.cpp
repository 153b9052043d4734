#include "core/sparse/matrix.h"

#include "core/base/error.h"
#include "core/base/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <numeric>

namespace tessera::sparse {
namespace {

// A stable counting sort: where each key's run starts, and the positions in their new order.
template <class Position>
std::pair<std::vector<int>, std::vector<int>> sortByKey(const std::vector<int>& keys, int keyCount,
                                                        Position positionOf)
{
    std::vector<int> starts(static_cast<std::size_t>(keyCount) + 2);
    for (const int key : keys)
        ++starts[static_cast<std::size_t>(key) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> order(keys.size());
    for (std::size_t k = 0; k < keys.size(); ++k) {
        const int position = positionOf(k);
        order[starts[keys[position] + 1]++] = position;
    }
    starts.pop_back();
    return {std::move(starts), std::move(order)};
}

int itself(std::size_t position)
{
    return static_cast<int>(position);
}

} // namespace

void Pattern::validate() const
{
    if (rows < 0 || columns < 0 || std::ssize(starts) != rows + 1L || starts.front() != 0 ||
        !std::ranges::is_sorted(starts) || starts.back() != std::ssize(indices))
        throw InputError("the rows' starts do not fit the number of rows and entries");
    for (int i = 0; i < rows; ++i)
        for (int k = starts[i], least = 0; k < starts[i + 1]; least = indices[k++] + 1)
            if (indices[k] < least || indices[k] >= columns)
                throw InputError(
                    fmt::format("column index {} in row {} is out of range or out of order", indices[k], i));
}

Transposed transpose(const Pattern& pattern)
{
    auto [starts, sources] = sortByKey(pattern.indices, pattern.columns, itself);
    std::vector<int> next = starts;
    std::vector<int> indices(sources.size());
    for (int i = 0; i < pattern.rows; ++i)
        for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
            indices[next[pattern.indices[k]]++] = i;
    return {{pattern.columns, pattern.rows, std::move(starts), std::move(indices)}, std::move(sources)};
}

Matrix::Matrix() : pattern_(std::make_shared<Pattern>()) {}

Matrix::Matrix(Pattern pattern, const HostArray& values)
    : pattern_(std::make_shared<Pattern>(std::move(pattern)))
{
    pattern_->validate();
    values_ = withValues(values).values_;
}

Matrix Matrix::fromDense(const HostArray& dense)
{
    if (dense.rank() != 2)
        throw InputError(fmt::format("an array of shape {} is not a matrix", describe(dense.shape())));
    requireRoom(dense.shape()[0], dense.shape()[1], 0);
    Triplets triplets{static_cast<int>(dense.shape()[0]), static_cast<int>(dense.shape()[1]),
                      tessera::isComplex(dense.dtype())};
    for (std::int64_t k = 0; k < dense.size(); ++k)
        if (const std::complex<double> value = dense.at(k); value != 0.0)
            triplets.add(static_cast<int>(k / triplets.columns), static_cast<int>(k % triplets.columns),
                         value);
    return assemble(triplets);
}

HostArray Matrix::toDense() const
{
    HostArray dense(values_.dtype(), {rows(), columns()});
    withDType(dense.dtype(), [&]<class T>(T zero) {
        const std::span<T> to = dense.elements<T>();
        const std::span<const T> from = values_.elements<const T>();
        std::ranges::fill(to, zero);
        for (std::int64_t i = 0; i < rows(); ++i)
            for (int k = pattern_->starts[i]; k < pattern_->starts[i + 1]; ++k)
                to[i * columns() + pattern_->indices[k]] = from[k];
    });
    return dense;
}

Matrix Matrix::withValues(const HostArray& values) const
{
    if (values.shape() != Shape{entries()})
        throw InputError(fmt::format("values of shape {} do not fit a pattern of {} entries",
                                     describe(values.shape()), entries()));
    Matrix result = *this;
    result.values_ = inDoublePrecision(values);
    return result;
}

std::optional<std::complex<double>> Matrix::at(int row, int column) const
{
    if (row < 0 || row >= rows())
        return std::nullopt;
    const auto first = pattern_->indices.begin();
    const auto end = first + pattern_->starts[row + 1];
    const auto found = std::lower_bound(first + pattern_->starts[row], end, column);
    if (found == end || *found != column)
        return std::nullopt;
    return values_.at(found - first);
}

Matrix assemble(const Triplets& triplets)
{
    const std::size_t count = triplets.row.size();
    const std::size_t parts = triplets.complex ? 2 : 1;
    if (triplets.rows < 0 || triplets.columns < 0 || triplets.column.size() != count ||
        triplets.values.size() != count * parts)
        throw InputError("the triplets have a negative size, or unequal numbers of indices and values");
    requireRoom(triplets.rows, triplets.columns, count);
    for (std::size_t k = 0; k < count; ++k)
        if (const int i = triplets.row[k], j = triplets.column[k];
            i < 0 || i >= triplets.rows || j < 0 || j >= triplets.columns)
            throw InputError(fmt::format("index ({}, {}) is out of range for a matrix of {} by {}", i, j,
                                         triplets.rows, triplets.columns));

    const std::vector<int> byColumn = sortByKey(triplets.column, triplets.columns, itself).second;
    const auto [starts, order] =
        sortByKey(triplets.row, triplets.rows, [&](std::size_t k) { return byColumn[k]; });
    Pattern pattern{triplets.rows, triplets.columns};
    pattern.indices.reserve(count);
    const auto values = std::make_shared<std::vector<double>>();
    values->reserve(count * parts);
    for (int i = 0; i < triplets.rows; ++i) {
        for (int k = starts[i]; k < starts[i + 1]; ++k) {
            const int j = triplets.column[order[k]];
            const double* value = &triplets.values[order[k] * parts];
            if (k > starts[i] && pattern.indices.back() == j) {
                std::transform(value, value + parts, values->end() - parts, values->end() - parts,
                               std::plus());
            } else {
                pattern.indices.push_back(j);
                values->insert(values->end(), value, value + parts);
            }
        }
        pattern.starts.push_back(static_cast<int>(pattern.indices.size()));
    }
    const Shape shape{pattern.entries()};
    return {std::move(pattern), HostArray(triplets.complex ? DType::C128 : DType::F64, shape,
                                          std::shared_ptr<void>(values, values->data()))};
}

void requireRoom(std::uint64_t rows, std::uint64_t columns, std::uint64_t entries)
{
    constexpr double bytesForALine = 48;
    constexpr double bytesForAnEntry = 40;
    constexpr double alwaysThere = 1 << 26;
    const double bytes = bytesForALine * (static_cast<double>(rows) + static_cast<double>(columns)) +
                         bytesForAnEntry * static_cast<double>(entries);
    const std::string matrix = fmt::format("a matrix of {} by {} with {} entries", rows, columns, entries);
    if (bytes > alwaysThere && bytes > static_cast<double>(availableMemory()))
        throw LimitError(fmt::format("{} needs {:.3g} GB of memory, and {:.3g} GB are free", matrix,
                                     bytes / 1e9, static_cast<double>(availableMemory()) / 1e9),
                         "Check its size.");
    if (std::max({rows, columns, entries}) >= INT_MAX)
        throw LimitError(matrix + " is past the limit of 32-bit indices", "Check its size.");
}

HostArray inDoublePrecision(const HostArray& array, bool complex)
{
    const DType type = complex || isComplex(array.dtype()) ? DType::C128 : DType::F64;
    if (array.dtype() == type)
        return array;
    HostArray result(type, array.shape());
    withDType(array.dtype(), [&]<class T>(T) {
        const std::span<const T> from = array.elements<const T>();
        if constexpr (!std::is_arithmetic_v<T>)
            std::ranges::copy(from, result.elements<std::complex<double>>().begin());
        else if (complex)
            std::ranges::transform(from, result.elements<std::complex<double>>().begin(),
                                   [](T x) { return static_cast<double>(x); });
        else
            std::ranges::copy(from, result.elements<double>().begin());
    });
    return result;
}

} // namespace tessera::sparse
