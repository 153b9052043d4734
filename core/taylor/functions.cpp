// With D = u . d/du, which multiplies the part of degree k by k, c = f(a) satisfies Dc = f'(a) Da.
// Comparing parts of equal degree gives each part of c from the lower ones.

#include "core/taylor/functions.h"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace tessera::taylor {
namespace {

using kernel::Op;

class Recurrences {
public:
    explicit Recurrences(SeriesAlgebra& algebra)
        : algebra_(algebra), parts_(algebra.parts()), s_(algebra.scalars())
    {
    }

    // b[0] c[k] = a[k] - sum_{j>0} b[j] c[k-j]
    Polynomial quotient(const Polynomial& a, const Polynomial& b)
    {
        const Scalar b0 = algebra_.constantTerm(b);
        const Scalar inverse = s_.divide(1, b0);
        return grow(s_.divide(algebra_.constantTerm(a), b0), [&](const Polynomial& c, int k) {
            std::vector<Term> terms{{1, parts_.one(), partOf(a, k)}};
            for (int j = 1; j <= k && j < std::ssize(b); ++j)
                terms.push_back({-1, b[j], c[k - j]});
            return parts_.scale(inverse, parts_.sum(terms));
        });
    }

    // Dc = c Da
    Polynomial exponential(const Polynomial& a, const Scalar& c0)
    {
        return grow(c0, [&](const Polynomial& c, int k) { return integral(a, c, k); });
    }

    // a Dc = p c Da, so a[0] c[k] = sum_{j>0} (p j - (k - j)) / k * a[j] c[k-j]
    Polynomial knownPower(const Polynomial& a, const Scalar& p, const Scalar& c0)
    {
        const Scalar inverse = s_.divide(1, algebra_.constantTerm(a));
        return grow(c0, [&](const Polynomial& c, int k) {
            std::vector<Term> terms;
            for (int j = 1; j <= k && j < std::ssize(a); ++j)
                terms.push_back({s_.divide(s_.multiplyAdd(p, j, j - k), k), a[j], c[k - j]});
            return parts_.scale(inverse, parts_.sum(terms));
        });
    }

    Polynomial varyingPower(const Polynomial& a, const Scalar& p, const Scalar& c0)
    {
        const Polynomial logarithm = integrateQuotient(a, a, 0);
        return exponential(algebra_.sum({{1, {parts_.scalar(p)}, logarithm}}), c0);
    }

    // c[k] = binomial(p, k) a[0]^(p-k) a[1]^k, for a linear a
    Polynomial binomialPower(const Polynomial& a, const Scalar& p, const Scalar& c0)
    {
        const Scalar a0 = algebra_.constantTerm(a);
        Scalar binomial = 1;
        Part power = parts_.one();
        return grow(c0, [&](const Polynomial&, int k) {
            binomial = s_.divide(s_.multiply(binomial, s_.add(p, 1 - k)), k);
            power = parts_.sum({{1, a[1], power}});
            const Scalar factor = s_.multiply(binomial, s_.apply(Op::Pow, a0, s_.add(p, -k)));
            return parts_.scale(s_.select(s_.apply(Op::Equal, binomial, 0), 0, factor), power);
        });
    }

    // The recurrence divides by a[0], which ruins a whole power of a small base. So for a whole p it only
    // gives a^0, and a loop over p's bits, from the highest, squares and multiplies. Otherwise the loop is
    // empty.
    Polynomial eitherPower(const Polynomial& a, const Scalar& p)
    {
        const bool whole = isWholeExponent(p);
        const double n = whole ? p.number : 0;
        const int bits = static_cast<int>(std::bit_width(static_cast<unsigned>(n)));
        const Scalar a0 = algebra_.constantTerm(a);
        const Scalar base = s_.select(s_.shared(whole), 1, a0);
        const Scalar rest = s_.shared(p.number - n);
        const Polynomial start =
            knownPower(algebra_.withConstant(a, base), rest, s_.apply(Op::Pow, base, rest));

        const auto step = [&](const Polynomial& c, Scalar& fraction) {
            fraction = s_.multiply(2, fraction);
            const Scalar bit = s_.apply(Op::Floor, fraction);
            fraction = s_.subtract(fraction, bit);
            const Polynomial factor = algebra_.withConstant(algebra_.sum({{1, {parts_.scalar(bit)}, a}}),
                                                            s_.select(s_.apply(Op::Equal, bit, 0), 1, a0));
            Polynomial next = algebra_.sum({{1, square(c, 1), factor}});
            next.resize(c.size());
            return next;
        };
        const Polynomial c = parts_.iterate(s_.builder().convert(Type::I32, s_.value(s_.shared(bits))), start,
                                            s_.shared(std::ldexp(n, -bits)), step);
        return algebra_.withConstant(c, algebra_.constantTerm(c));
    }

    Polynomial apply(Op op, const Polynomial& a)
    {
        const Scalar a0 = algebra_.constantTerm(a);
        const Scalar c0 = s_.apply(op, a0);
        if (a.size() <= 1)
            return {parts_.scalar(c0)};
        switch (op) {
        case Op::Exp: return exponential(a, c0);
        case Op::Expm1: return algebra_.withConstant(exponential(a, s_.apply(Op::Exp, a0)), c0);
        case Op::Log: return integrateQuotient(a, a, c0);
        case Op::Log1p: return integrateQuotient(a, algebra_.withConstant(a, s_.add(1, a0)), c0);
        case Op::Sqrt: return knownPower(a, 0.5, c0);
        case Op::Abs:
            return algebra_.sum({{1, {parts_.scalar(s_.select(s_.apply(Op::Less, a0, 0), -1, 1))}, a}});
        case Op::Sin: return rotation(a, c0, s_.apply(Op::Cos, a0), -1)[0];
        case Op::Cos: return rotation(a, s_.apply(Op::Sin, a0), c0, -1)[1];
        case Op::Sinh: return rotation(a, c0, s_.apply(Op::Cosh, a0), 1)[0];
        case Op::Cosh: return rotation(a, s_.apply(Op::Sinh, a0), c0, 1)[1];
        case Op::Tan: return tangent(a, c0, s_.multiplyAdd(c0, c0, 1), 1);
        case Op::Tanh: {
            const Scalar sech = s_.divide(1, s_.apply(Op::Cosh, a0)); // 1 - c0^2 would cancel
            return tangent(a, c0, s_.multiply(sech, sech), -1);
        }
        case Op::Atan:
            return integrateQuotient(a, algebra_.withConstant(square(a, 1), s_.multiplyAdd(a0, a0, 1)), c0);
        case Op::Asin:
        case Op::Acos: {
            const Scalar g0 = s_.multiply(s_.subtract(1, a0), s_.add(1, a0));
            const Scalar slope = s_.divide(op == Op::Asin ? 1 : -1, s_.apply(Op::Sqrt, g0));
            return integrateProduct(a, knownPower(algebra_.withConstant(square(a, -1), g0), -0.5, slope), c0);
        }
        case Op::Erf: {
            const Scalar slope =
                s_.multiply(2 * std::numbers::inv_sqrtpi, s_.apply(Op::Exp, s_.negate(s_.multiply(a0, a0))));
            return integrateProduct(a, exponential(square(a, -1), slope), c0);
        }
        default: throw std::logic_error("this function has no series");
        }
    }

private:
    template <class Next>
    Polynomial grow(const Scalar& c0, Next next)
    {
        Polynomial c{parts_.scalar(c0)};
        for (int k = 1; k <= algebra_.order(); ++k)
            c.push_back(next(c, k));
        return c;
    }

    Polynomial square(const Polynomial& a, double sign) { return algebra_.sum({{sign, a, a}}); }

    // Part k of c, where Dc = sign g Da: sum_{j>0} j / k * a[j] g[k-j]
    Part integral(const Polynomial& a, const Polynomial& g, int k, double sign = 1)
    {
        std::vector<Term> terms;
        for (int j = 1; j <= k && j < std::ssize(a); ++j)
            terms.push_back({sign * j / k, a[j], partOf(g, k - j)});
        return parts_.sum(terms);
    }

    Polynomial integrateProduct(const Polynomial& a, const Polynomial& g, const Scalar& c0)
    {
        return grow(c0, [&](const Polynomial&, int k) { return integral(a, g, k); });
    }

    // g Dc = Da, so g[0] c[k] = a[k] - sum_{0<j<k} (k - j) / k * g[j] c[k-j]
    Polynomial integrateQuotient(const Polynomial& a, const Polynomial& g, const Scalar& c0)
    {
        const Scalar inverse = s_.divide(1, algebra_.constantTerm(g));
        return grow(c0, [&](const Polynomial& c, int k) {
            std::vector<Term> terms{{1, parts_.one(), partOf(a, k)}};
            for (int j = 1; j < k && j < std::ssize(g); ++j)
                terms.push_back({static_cast<double>(j - k) / k, g[j], c[k - j]});
            return parts_.scale(inverse, parts_.sum(terms));
        });
    }

    // Ds = c Da and Dc = sign s Da
    std::array<Polynomial, 2> rotation(const Polynomial& a, const Scalar& s0, const Scalar& c0, double sign)
    {
        Polynomial sine{parts_.scalar(s0)};
        Polynomial cosine{parts_.scalar(c0)};
        for (int k = 1; k <= algebra_.order(); ++k) {
            sine.push_back(integral(a, cosine, k));
            cosine.push_back(integral(a, sine, k, sign));
        }
        return {sine, cosine};
    }

    // Dc = g Da, where g = 1 + sign c^2
    Polynomial tangent(const Polynomial& a, const Scalar& c0, const Scalar& g0, double sign)
    {
        Polynomial g{parts_.scalar(g0)};
        return grow(c0, [&](const Polynomial& c, int k) {
            std::vector<Term> terms;
            for (int j = 0; 2 * j <= k - 1; ++j)
                terms.push_back({2 * j == k - 1 ? sign : 2 * sign, c[j], c[k - 1 - j]});
            if (k > 1)
                g.push_back(parts_.sum(terms));
            return integral(a, g, k);
        });
    }

    SeriesAlgebra& algebra_;
    PartAlgebra& parts_;
    Scalars& s_;
};

Series wholePower(SeriesAlgebra& algebra, const Series& a, std::uint64_t n)
{
    if (n <= 1)
        return n == 0 ? algebra.constant(1) : a;
    if (n % 2 == 1)
        return algebra.multiply(a, wholePower(algebra, a, n - 1));
    const Series half = wholePower(algebra, a, n / 2);
    return algebra.multiply(half, half);
}

} // namespace

Series divide(SeriesAlgebra& algebra, const Series& a, const Series& b)
{
    std::array both{a, b};
    const Part direction = algebra.align(both, !b.constant());
    return algebra.make(Recurrences(algebra).quotient(both[0].parts, both[1].parts), direction);
}

Series function(SeriesAlgebra& algebra, Op op, const Series& a)
{
    const Series x = algebra.alongOneForm(a);
    return algebra.make(Recurrences(algebra).apply(op, x.parts), x.direction);
}

Polynomial exponential(SeriesAlgebra& algebra, const Polynomial& a, const Scalar& c0)
{
    return Recurrences(algebra).exponential(a, c0);
}

bool isWholeExponent(const Scalar& p)
{
    constexpr double largest = 1024; // repeated squaring loses about this many roundings
    return p.known() && p.number >= 0 && p.number <= largest && p.number == std::floor(p.number);
}

Series power(SeriesAlgebra& algebra, const Series& base, const Scalar& p)
{
    if (isWholeExponent(p))
        return wholePower(algebra, base, static_cast<std::uint64_t>(p.number));
    const Series a = algebra.alongOneForm(base);
    Scalars& s = algebra.scalars();
    const Scalar a0 = algebra.constantTerm(a.parts);
    const Scalar c0 = p.is(-1)     ? s.divide(1, a0)
                      : p.is(0.5)  ? s.apply(Op::Sqrt, a0)
                      : p.is(-0.5) ? s.divide(1, s.apply(Op::Sqrt, a0))
                                   : s.apply(Op::Pow, a0, p);
    if (a.constant())
        return algebra.constant(c0);
    Recurrences recurrences(algebra);
    return algebra.make(p.known()     ? recurrences.knownPower(a.parts, p, c0)
                        : isLinear(a) ? recurrences.binomialPower(a.parts, p, c0)
                                      : recurrences.varyingPower(a.parts, p, c0),
                        a.direction);
}

Series adjustablePower(SeriesAlgebra& algebra, const Series& base, const Scalar& p)
{
    const Series a = algebra.alongOneForm(base);
    const Scalar c0 = algebra.scalars().apply(Op::Pow, algebra.constantTerm(a.parts), p);
    if (a.constant())
        return algebra.constant(c0);
    Recurrences recurrences(algebra);
    return algebra.make(isLinear(a) ? recurrences.binomialPower(a.parts, p, c0)
                                    : recurrences.eitherPower(a.parts, p),
                        a.direction);
}

} // namespace tessera::taylor
