#pragma once

#include "core/sparse/elimination.h"

namespace tessera::sparse {

/// Lists of numbers, one after another: list i is from starts[i] to starts[i + 1].
struct Lists {
    std::vector<int> starts{0};
    std::vector<int> places{};  // the slot of each term's coefficient
    std::vector<int> columns{}; // and the unknown or the column of the row that it goes with

    void add(int slot, int column)
    {
        places.push_back(slot);
        columns.push_back(column);
    }

    void close() { starts.push_back(static_cast<int>(places.size())); }
};

/// The tables that drive the batch kernel. It keeps a matrix's numbers in slots: A's entries, then L's, U's,
/// the reciprocals of the pivots, and a 1.
struct BatchPlan {
    /// `a` is the matrix that the pivots were chosen for.
    BatchPlan(const Matrix& a, const Pivots& pivots, Fill filled, const Progress& progress);

    Pattern pattern;
    Fill fill;
    int lowerSlot;
    int upperSlot;
    int pivotSlot;
    int oneSlot;

    /// The entries of each row of P A Q within its block.
    Lists rows{};

    /// A pivot below this share of its row's entries may be nothing but rounding.
    std::vector<double> pivotFloors{};

    /// Step k of a solve is y[targets[k]] = (y[targets[k]] - the terms of list k) * slot factors[k]. Before
    /// it, y[homes[i]] is row i's right-hand side, and after it y is x.
    Lists steps{};
    std::vector<int> targets{};
    std::vector<int> factors{};
    std::vector<int> homes{};

    /// For each matrix.
    double multiplyAdds = 0;

private:
    void listRows(const Matrix& a, const Pivots& pivots, const Factors& reference);
    void listSteps(const Pivots& pivots);
};

/// The plan for these pivots, or for others in the same blocks that take less work. It depends on `a` alone.
BatchPlan leanestPlan(const Matrix& a, const Pivots& pivots, const Progress& progress);

} // namespace tessera::sparse
