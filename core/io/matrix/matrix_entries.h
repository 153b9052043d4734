#pragma once

#include "core/io/matrix/matrices.h"

/// What the readers of sparse matrices share.
namespace tessera::io {

enum class Symmetry { General, Symmetric, Skew, Hermitian };

/// Gathers the entries that a file lists, and refuses those that no matrix may have. Line 0 means none.
class MatrixEntries {
public:
    /// Throws LimitError unless `promised` entries fit in memory. Allocates nothing.
    MatrixEntries(std::filesystem::path path, std::size_t line, std::uint64_t rows, std::uint64_t columns,
                  std::uint64_t promised, Symmetry symmetry = Symmetry::General);

    /// Call this before add(), once the file is known to hold that many entries.
    void reserve(std::size_t count, bool complex);

    /// An index that the file counts from `base`, counted from 0.
    int row(std::int64_t index, int base, std::size_t line) const
    {
        return index >= base && index - base < triplets_.rows ? static_cast<int>(index - base)
                                                              : refuseIndex(true, index, base, line);
    }

    int column(std::int64_t index, int base, std::size_t line) const
    {
        return index >= base && index - base < triplets_.columns ? static_cast<int>(index - base)
                                                                 : refuseIndex(false, index, base, line);
    }

    void add(int i, int j, std::complex<double> value, std::size_t line);

    /// Mirrors the symmetry and sums duplicates. Throws LimitError for a vast matrix with next to no entries.
    LoadedMatrix finish(std::vector<std::string> notes = {});

private:
    [[noreturn]] int refuseIndex(bool ofRow, std::int64_t index, int base, std::size_t line) const;
    void checkDiagonal(std::complex<double> value, std::size_t line) const;
    std::complex<double> mirrored(std::complex<double> value) const;
    bool listsBothTriangles(const sparse::Matrix& listed) const;
    void mirror();
    void refuseEmptiness() const;

    std::filesystem::path path_;
    Symmetry symmetry_;
    sparse::Triplets triplets_;
    bool below_ = false; // whether any entry lies on that side of the diagonal
    bool above_ = false;
};

/// Where each element is a number other than 0. Throws ParseError unless the array is a finite matrix.
LoadedMatrix matrixOfArray(const std::filesystem::path& path, const HostArray& array,
                           std::vector<std::string> notes);

/// Every element of a matrix, with two axes, or with one for a single column.
LoadedArray arrayOfMatrix(const LoadedMatrix& loaded);

/// Throws ParseError, naming the place, unless each element of a vector or a matrix is finite.
void requireFinite(const std::filesystem::path& path, const HostArray& array);

/// The number as an integer, if it is whole. Programs write indices as 3, 3.0 or 3e0.
std::optional<std::int64_t> wholeNumberOf(std::optional<double> x);

} // namespace tessera::io
