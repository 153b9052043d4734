#pragma once

#include "core/base/progress.h"
#include "core/base/timings.h"
#include "core/sparse/errors.h"
#include "core/sparse/factors.h"

namespace tessera {
class DeviceRegistry;
}

namespace tessera::sparse {

/// No solution of a square system has a larger backward error.
constexpr double backwardErrorLimit = 1e-12;

enum class Method {
    Auto, // LU if the matrix is square, and else QR
    Lu,
    Qr,
};

struct Options {
    Method method = Method::Auto;
    std::string device = "auto";
    int threads = 0;               // for batches
    bool estimateCondition = true; // which takes about five more solves for each matrix
};

/// Seconds in each phase.
struct Phases {
    double analyse = 0;
    double factor = 0; // with pivoting
    double refactor = 0;
    double solve = 0;
    double check = 0; // residuals, refinement, the test for singularity, and the condition estimate

    // These are parts of the five above.
    double upload = 0;
    double download = 0;
    double library = 0; // inside calls to SuiteSparse

    double total() const { return analyse + factor + refactor + solve + check; }
};

/// How well one system was solved.
struct Accuracy {
    /// |b - A x| / (|A| |x| + |b|) in the infinity norm, for the worst right-hand side. With more rows than
    /// the rank, it bounds the relative change of A or b that makes x a least-squares solution.
    double backwardError = 0;
    int refinements = 0;
    bool repivoted = false;    // the earlier pivots failed for this matrix, and it was factored afresh
    std::optional<int> rank{}; // of a rectangular matrix
};

struct Solution {
    HostArray x;        // shaped like b, with a row for each column of A
    HostArray residual; // b - A x
    Accuracy accuracy;
    std::optional<double> condition{}; // an estimate: in the 1-norm if A is square, and else in the 2-norm
    std::string method{};              // such as "lu (KLU)"
    std::string device{};              // where that ran
    std::int64_t factorEntries = 0;    // in L and U, or in R; 0 if the method does not say
    std::vector<std::string> warnings{};
    bool deviceFailed = false; // the device's solver gave no good answer, so the host's did
};

/// Solves systems of one pattern, and checks each answer. One thread uses a solver at a time. After an
/// error, factor() or refactor() makes it usable again.
class Solver {
public:
    /// Throws DeviceError if the named device is absent. `devices` must outlive the solver.
    explicit Solver(DeviceRegistry& devices, Options options = {}, Progress progress = {});
    Solver(Solver&&) noexcept;
    Solver& operator=(Solver&&) noexcept;
    ~Solver();

    /// Orders the pattern. factor() calls this for a pattern that it has not seen.
    void analyse(const Matrix& a);

    /// Factors with pivoting. Throws SingularError, or InputError for a value that is not finite.
    void factor(const Matrix& a);

    /// Factors with the last pivots, or afresh if they fail. Throws as factor() does, and InputError for a
    /// different pattern.
    void refactor(const Matrix& a);

    /// `b` has a row for each row of A, and may have several columns. Each column of x is right to 8 digits
    /// of its largest element, or this throws SingularError. A rectangular matrix of any rank gives the
    /// least-squares solution of least norm.
    Solution solve(const HostArray& b);

    /// LU factors of the present matrix, which must be square.
    Factors factors();

    /// The time spent since the last call.
    Phases takePhases();

private:
    class State;
    std::unique_ptr<State> state_;
};

/// The default right-hand side.
HostArray ones(int rows);

} // namespace tessera::sparse
