#pragma once

#include "core/array/graph/array.h"

/// Dense systems that plain elimination may get wrong.
namespace tessera::array {

/// The error that a solution computed in this type may have, relative to the largest element of its column.
double solutionTolerance(DType type);

/// An estimate of the error takes each unknown to be at least this share of the largest, so that a singular
/// matrix shows whatever B is.
constexpr double leastShareOfAnUnknown = 1e-5;

/// A matrix of numbers between -1 and 1, the same in every run. Those of the first column are positive.
Array arbitraryColumns(std::int64_t rows, std::int64_t columns, DType type);

/// For unknowns that will be multiplied by 2 to the given exponents, how much each counts: at most 1.
Array weightsOfUnknowns(const Array& exponents, DType type);

/// For each column of x, whether its last change was far below the tolerance, both with and without weights.
Array hasSettled(const Array& change, const Array& x, const Array& weights);

struct RefinedSolutions {
    Array x;                                // meaningless if a matrix is singular
    std::optional<std::int64_t> singular{}; // a member that is singular to working precision
};

/// Solves A X = B to within solutionTolerance(), by refining with exact residuals. A and B are finite, and
/// have one type and one batch axis. `working` is the type that the user's numbers were rounded to.
RefinedSolutions solveByRefinement(const Array& a, const Array& b, DType working);

} // namespace tessera::array
