#pragma once

#include "core/sparse/factorization.h"
#include "core/sparse/solver.h"

namespace tessera::sparse {

/// Throws the SingularError of a matrix that f64 cannot solve.
[[noreturn]] void throwSingular(const Matrix& a);

/// Factors on the host, by ever more careful means until the matrix is shown regular or singular.
class HostFactors {
public:
    /// Orders the pattern. Time is added to `phases`, which must outlive this.
    HostFactors(const Pattern& pattern, Method method, Phases& phases, const Progress& progress,
                bool kluOnly = false);

    /// Throws SingularError.
    void factor(const Matrix& a) { factorFrom(a, Means::Usual); }

    /// After factor(): false if there are no more careful means.
    bool factorMoreCarefully(const Matrix& a);

    /// False if the last pivots will not do.
    bool refactor(const Matrix& a);

    Factorization& present() { return means_ == Means::Qr ? *qr_ : *lu_; }

    /// Whether the usual pivots failed.
    bool neededCare() const { return means_ != Means::Usual; }

    /// Moves the libraries' time into the phases.
    void collectSeconds();

private:
    enum class Means { Usual, LargestPivots, Qr };

    void factorFrom(const Matrix& a, Means first);

    Method method_;
    Phases& phases_;
    const Progress& progress_;
    std::unique_ptr<Factorization> lu_;
    std::unique_ptr<Factorization> qr_;
    Means means_ = Means::Usual;
    bool factored_ = false;
};

/// Runs `work`, and adds its time to `seconds`.
template <class Work>
auto timeInto(double& seconds, Work work)
{
    struct Charge {
        double& account;
        Stopwatch watch{};
        ~Charge() { account += watch.seconds(); }
    } const charge{seconds};
    return work();
}

} // namespace tessera::sparse
