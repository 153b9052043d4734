#pragma once

#include "core/array/graph/array.h"
#include "core/device/routines.h"

/// Batches of matrices as the library routines of a device take them.
namespace tessera::array {

enum class MatrixForm { Any, Square };

/// The array in a real or complex type. Throws InputError, which names the function, for a wrong shape.
Array asMatrices(const Array& a, const char* function, MatrixForm form);

/// A and B of A X = B as matrices of one such type and one batch shape. A vector B becomes a column.
std::pair<Array, Array> asSystems(const Array& a, const Array& b, const char* function, MatrixForm form);

/// The widest type of a's kind that its device has.
DType typeToSolveIn(const Array& a);

/// The shape of a's batch, followed by `last`.
Shape batchWith(const Array& a, const Shape& last);

/// The conjugate transpose.
Array adjoint(const Array& a);

/// Throws InputError, as "matrix 3 of the batch is" and the fault, or "the matrix is" if `a` has no batch.
[[noreturn]] void refuseMatrix(const Array& a, std::int64_t member, const char* fault, const char* remedy);

/// A column-major copy of matrices, which a routine may overwrite, and room for its other results.
class MatrixWorkspace {
public:
    explicit MatrixWorkspace(const Array& a);

    /// Uninitialised: a vector, or a matrix, for each member of the batch.
    Array vectors(DType type, std::int64_t length) const;
    Buffer room(std::int64_t rows, std::int64_t columns) const;

    /// The column-major matrices in a buffer, as an array.
    Array read(const Buffer& buffer, std::int64_t rows, std::int64_t columns) const;
    Array result() const { return read(values, sizes.rows, sizes.columns); }

    /// Runs a routine, unless there are no elements.
    void call(const char* name, const std::function<Method(Routines&)>& routine) const;

private:
    Array like_;
    std::shared_ptr<Engine> engine_;

public:
    const Matrices sizes;
    const Buffer values;
};

/// P A = L U for square matrices, by partial pivoting. Nothing here is checked.
struct LuFactors {
    explicit LuFactors(const Array& a);

    /// X in A X = B, for a B of A's type and batch shape.
    Array solve(const Array& b) const { return solveWith(swaps, b); }

    /// X in L U X = B.
    Array solveUnpermuted(const Array& b) const;

    /// For each matrix: a pivot is no larger than what rounding in `working` leaves of the terms that
    /// cancelled in it.
    Array hasLostPivot(DType working) const;

    MatrixWorkspace space;
    Array swaps;

private:
    Array solveWith(const Array& rowSwaps, const Array& b) const;
};

/// X in A X = B by plain elimination, for matrices of one type. A singular one gives inf or NaN, and no
/// error.
Array solveUnchecked(const Array& a, const Array& b);

/// Half the distance from 1 to the next number of a real or complex type.
double roundingUnitOf(DType type);

/// A pivot of at most this times the size of the terms that cancelled in it is rounding error.
double singularRatio(DType type, std::int64_t order);

/// The members of a batch that need more care than the others.
class FlaggedMembers {
public:
    /// `flags` holds equally many bools for each of `count` members, one member after another.
    FlaggedMembers(const Array& flags, std::int64_t count);

    /// Their places in the batch, rising.
    const std::vector<std::int64_t>& places() const { return places_; }
    bool empty() const { return places_.empty(); }

    /// Their matrices in x, as a batch along one axis.
    Array partOf(const Array& x) const;

    /// Writes that part anew, in place. The caller has just made x, and nothing else reads it.
    void overwrite(const Array& x, const Array& part) const;

private:
    std::int64_t count_;
    std::vector<std::int64_t> places_;
};

} // namespace tessera::array
