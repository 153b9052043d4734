#pragma once

#include "core/base/host_array.h"

#include <optional>

namespace Eigen {
template <class Scalar, int Options, class StorageIndex>
class SparseMatrix;
}

namespace tessera::sparse {

/// Where a matrix has entries, by rows: row i has indices[starts[i]] to indices[starts[i + 1] - 1], rising.
struct Pattern {
    int rows = 0;
    int columns = 0;
    std::vector<int> starts{0};
    std::vector<int> indices{};

    int entries() const { return starts.back(); }
    bool operator==(const Pattern&) const = default;

    /// Throws InputError unless the arrays are as described above.
    void validate() const;
};

/// A pattern by columns. Its k-th entry is entry sources[k] of the original.
struct Transposed {
    Pattern pattern;
    std::vector<int> sources;
};

Transposed transpose(const Pattern& pattern);

/// A real or complex sparse matrix that never changes. Copies share their arrays, and an entry may be 0.
class Matrix {
public:
    /// No rows and no columns.
    Matrix();

    /// `values` has a number for each entry. Any real type becomes f64, and any complex type c128.
    Matrix(Pattern pattern, const HostArray& values);

    /// Needs core/sparse/eigen.h, which also has toEigen().
    template <class Scalar, int Options, class StorageIndex>
    Matrix(const Eigen::SparseMatrix<Scalar, Options, StorageIndex>& matrix);

    /// The elements of a 2-D array that are not 0.
    static Matrix fromDense(const HostArray& dense);

    /// Throws LimitError if that does not fit in memory.
    HostArray toDense() const;

    /// The same pattern with other values.
    Matrix withValues(const HostArray& values) const;

    const Pattern& pattern() const { return *pattern_; }
    const HostArray& values() const { return values_; }
    int rows() const { return pattern_->rows; }
    int columns() const { return pattern_->columns; }
    int entries() const { return pattern_->entries(); }
    bool isComplex() const { return values_.dtype() == DType::C128; }
    bool isSquare() const { return rows() == columns(); }

    /// The entry at a place, if there is one.
    std::optional<std::complex<double>> at(int row, int column) const;

private:
    std::shared_ptr<const Pattern> pattern_;
    HostArray values_;
};

/// Entries in any order, counted from 0.
struct Triplets {
    int rows = 0;
    int columns = 0;
    bool complex = false;
    std::vector<int> row{};
    std::vector<int> column{};
    std::vector<double> values{}; // two for each entry if complex, the real part first

    void add(int i, int j, std::complex<double> value)
    {
        row.push_back(i);
        column.push_back(j);
        values.push_back(value.real());
        if (complex)
            values.push_back(value.imag());
    }
};

/// Sums entries at one place in their order, and keeps zeros. Takes linear time. Throws InputError for an
/// index out of range.
Matrix assemble(const Triplets& triplets);

/// Throws LimitError unless a matrix of this size can be indexed, and held in memory with vectors to solve
/// for.
void requireRoom(std::uint64_t rows, std::uint64_t columns, std::uint64_t entries);

/// The array as f64, or as c128 if it is complex or `complex` is set. It is shared if it has that type.
HostArray inDoublePrecision(const HostArray& array, bool complex = false);

} // namespace tessera::sparse
