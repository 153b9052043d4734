#pragma once

#include "core/array/graph/array.h"
#include "core/sparse/matrix.h"

/// Sparse matrices that work on arrays, also under vmap, grad and taylor.
namespace tessera::sparse {

/// A matrix on the current engine. It is factored once, when it first solves. One thread uses it at a time.
class Operator : public std::enable_shared_from_this<Operator> {
public:
    static std::shared_ptr<const Operator> create(Matrix matrix);
    ~Operator();

    const Matrix& matrix() const { return matrix_; }
    std::shared_ptr<const Operator> transposed() const;

    /// A lazy array, which takes no memory unless it is used.
    Array dense() const;

    /// A x, for a vector or a matrix.
    Array multiply(const Array& x) const;

    /// X in A X = B, for a square A and a vector or a matrix B, checked as by Solver.
    Array solve(const Array& b) const;

private:
    struct Application;
    struct Factored;

    explicit Operator(Matrix matrix);
    Array applied(const Array& x, bool inverse) const;

    Matrix matrix_;
    Array values_;
    Array columns_;
    Array starts_;
    mutable std::shared_ptr<const Operator> transposed_;
    mutable std::unique_ptr<Factored> factored_;
};

/// BatchSolver::solve() on the engine of the arrays. A member that fails is NaN, and the engine gets a
/// warning.
Array solveBatch(const Matrix& a, const Array& values, const Array& b);

} // namespace tessera::sparse
