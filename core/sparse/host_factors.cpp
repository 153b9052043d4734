#include "core/sparse/host_factors.h"

#include "core/sparse/regularity.h"

#include <fmt/format.h>

namespace tessera::sparse {

void throwSingular(const Matrix& a)
{
    if (a.isSquare())
        throw SingularError("the matrix is singular to working precision",
                            "Look for equations that depend on others, such as those of a network that has "
                            "no ground.");
    throw SingularError(
        "the matrix is singular to working precision, and rounding leaves its rank in doubt",
        a.rows() > a.columns()
            ? "Remove the columns that nearly depend on others, or give the rows like sizes."
            : "Remove the rows that nearly depend on others, or give the columns like sizes.");
}

HostFactors::HostFactors(const Pattern& pattern, Method method, Phases& phases, const Progress& progress,
                         bool kluOnly)
    : method_(method), phases_(phases), progress_(progress)
{
    const bool square = pattern.rows == pattern.columns;
    if (method == Method::Lu && !square)
        throw InputError(
            fmt::format("LU needs a square matrix, and this one is {} by {}", pattern.rows, pattern.columns),
            "Use `method=qr`.");
    if (!square)
        qr_ = timeInto(phases_.analyse, [&] { return createRectangular(pattern); });
    else if (method == Method::Qr)
        qr_ = timeInto(phases_.analyse, [&] { return createQr(pattern); });
    else
        lu_ = timeInto(phases_.analyse, [&] { return createLu(pattern, kluOnly); });
}

void HostFactors::factorFrom(const Matrix& a, Means first)
{
    factored_ = false;
    const auto attempt = [&](Means means) {
        progress_.check();
        means_ = means;
        if (means == Means::Qr && !qr_)
            qr_ = timeInto(phases_.analyse, [&] { return createQr(a.pattern()); });
        if (!timeInto(phases_.factor, [&] { return present().factor(a, means == Means::LargestPivots); }))
            return Regularity::Singular;
        progress_.check();
        return a.isSquare() ? timeInto(phases_.check, [&] { return probe(a, present()); })
                            : Regularity::Regular;
    };
    Regularity found = Regularity::Unknown;
    if (lu_ && first == Means::Usual)
        found = attempt(Means::Usual);
    if (lu_ && first != Means::Qr && found >= Regularity::Singular)
        found = attempt(Means::LargestPivots);
    if (method_ != Method::Lu && found == Regularity::Unknown)
        found = attempt(Means::Qr);

    if (found == Regularity::Unknown && means_ != Means::Qr)
        throw InputError("elimination makes the entries of this matrix grow past any accuracy",
                         "Use `method=qr`.");
    if (found >= Regularity::Singular)
        throwSingular(a);
    factored_ = true;
}

bool HostFactors::factorMoreCarefully(const Matrix& a)
{
    if (means_ == Means::Qr || (means_ == Means::LargestPivots && method_ == Method::Lu))
        return false;
    factorFrom(a, means_ == Means::Usual ? Means::LargestPivots : Means::Qr);
    return true;
}

bool HostFactors::refactor(const Matrix& a)
{
    if (!lu_) {
        const double before = phases_.factor;
        factor(a);
        phases_.refactor += std::exchange(phases_.factor, before) - before;
        return true;
    }
    factored_ = std::exchange(factored_, false) && means_ != Means::Qr &&
                timeInto(phases_.refactor, [&] { return lu_->refactor(a); }) &&
                timeInto(phases_.check, [&] { return probe(a, *lu_); }) == Regularity::Regular;
    return factored_;
}

void HostFactors::collectSeconds()
{
    phases_.library += (lu_ ? lu_->takeSeconds() : 0) + (qr_ ? qr_->takeSeconds() : 0);
}

} // namespace tessera::sparse
