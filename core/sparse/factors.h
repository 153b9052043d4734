#pragma once

#include "core/sparse/matrix.h"

namespace tessera::sparse {

/// A reordering that knows its direction.
class Permutation {
public:
    Permutation() = default;

    /// New place i takes old place `old[i]`, as in KLU and cusolverRf. Throws InputError unless each place
    /// is named once.
    static Permutation fromNewToOld(std::vector<int> old);

    /// Old place i moves to `moved[i]`, as in SciPy's perm_r and perm_c, and in Eigen's SparseLU.
    static Permutation fromOldToNew(std::vector<int> moved);

    static Permutation identity(int size);

    int size() const { return static_cast<int>(newToOld_.size()); }
    const std::vector<int>& newToOld() const { return newToOld_; }
    const std::vector<int>& oldToNew() const { return oldToNew_; }
    Permutation inverse() const;
    bool operator==(const Permutation&) const = default;

private:
    std::vector<int> newToOld_;
    std::vector<int> oldToNew_;
};

/// P A Q, whose entry (i, j) is A's entry (p.newToOld()[i], q.newToOld()[j]).
Matrix permuted(const Matrix& a, const Permutation& p, const Permutation& q);

/// L U = P A Q, as cusolverRf takes it: no scaling, no blocks, and L's unit diagonal stored. The patterns
/// hold every entry that other values of A could fill.
struct Factors {
    Matrix l;
    Matrix u;
    Permutation p;
    Permutation q;
};

/// L + U - I: both factors in one matrix.
Matrix combined(const Factors& factors);

/// What checkFactors() found.
struct FactorCheck {
    enum class Verdict {
        Correct,
        RowsInverted, // correct but for the direction of p
        ColumnsInverted,
        BothInverted,
        Wrong,
    };

    Verdict verdict = Verdict::Wrong;
    double error = 0;      // the largest |L U - P A Q| relative to |L| |U| + |P A Q| in its row, as given
    std::string message{}; // the verdict and its remedy, as a sentence
};

/// Checks factors that were made elsewhere. L's diagonal may be left out, and then counts as ones.
FactorCheck checkFactors(const Matrix& a, const Factors& factors, double tolerance = 1e-10);

/// The factors with these pivots and no others, as a refactorisation finds them. Throws ZeroPivotError.
Factors factorWithPivots(const Matrix& a, const Permutation& p, const Permutation& q);

} // namespace tessera::sparse
