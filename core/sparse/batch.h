#pragma once

#include "core/kernel/ir.h"
#include "core/sparse/solver.h"

namespace tessera::sparse {

/// A member that is singular, or has a value that is not finite. Its x and its backward error are NaN.
struct BatchFailure {
    std::int64_t member;
    std::string cause;
    std::string remedy;
};

struct BatchSolution {
    HostArray x; // (batch, columns), or (batch, columns, k) for k right-hand sides
    std::vector<Accuracy> members{};
    std::string method{};
    std::string device{};
    std::vector<std::string> warnings{};
    Timings timings{};                    // analysis and the first factorisation count as `compile`
    std::vector<BatchFailure> failures{}; // in the order of the members
    std::vector<std::string> notes{};     // why `auto` passed a card over
};

/// Solves many matrices with the pattern and the pivots of one, a matrix in each SIMD lane or GPU block.
/// One thread uses it at a time.
class BatchSolver {
public:
    /// `devices` must outlive the solver.
    BatchSolver(const Matrix& a, DeviceRegistry& devices, Options options = {}, Progress progress = {});
    ~BatchSolver();

    /// `values` has shape (batch, entries). `b` is (rows), (rows, k) or (1, rows, k) for all members, or else
    /// (batch, rows) or (batch, rows, k); a square one that could be either is refused. A member whose pivots
    /// fail is factored afresh, alone. One that cannot be solved is listed in `failures`.
    BatchSolution solve(const HostArray& values, const HostArray& b);

    /// The kernel that solve() runs for such arguments, on a GPU if `warp` has its threads in a warp.
    kernel::Kernel kernelFor(const HostArray& values, const HostArray& b, int warp = 0);

private:
    class State;
    std::unique_ptr<State> state_;
};

/// One member's part of a batch's values or solutions, without a copy.
HostArray memberOf(const HostArray& array, std::int64_t member);

} // namespace tessera::sparse
