// With D = u . d/du, which multiplies the part of degree k by k, c = f(a) satisfies Dc = f'(a) Da.
// Comparing parts of equal degree gives each part of c from the lower ones.

#include "core/series/functions.h"

#include "core/series/special_coefficients.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace tessera::series {
namespace {

using kernel::Op;

constexpr int wholeExponentBits = 11;
constexpr double largestWholeExponent = 1024; // repeated squaring loses about this many roundings

class Recurrences {
public:
    explicit Recurrences(SeriesAlgebra& algebra)
        : algebra_(algebra), parts_(algebra.parts()), s_(algebra.numbers()), plain_(s_.scalars())
    {
    }

    // b[0] c[k] = a[k] - sum_{j>0} b[j] c[k-j]
    Polynomial quotient(const Polynomial& a, const Polynomial& b)
    {
        const Estimate b0 = algebra_.constantTerm(b);
        const Estimate inverse = s_.divide(1, b0);
        return grow(s_.divide(algebra_.constantTerm(a), b0), [&](const Polynomial& c, int k) {
            std::vector<Term> terms{{1, parts_.one(), partOf(a, k)}};
            for (int j = 1; j <= k && j < std::ssize(b); ++j)
                terms.push_back({-1, b[j], c[k - j]});
            return parts_.scale(inverse, parts_.sum(terms));
        });
    }

    // Dc = c Da
    Polynomial exponential(const Polynomial& a, const Estimate& c0)
    {
        return grow(c0, [&](const Polynomial& c, int k) { return integral(a, c, k); });
    }

    // a Dc = p c Da, so a[0] c[k] = sum_{j>0} (p j - (k - j)) / k * a[j] c[k-j]
    Polynomial knownPower(const Polynomial& a, const Estimate& p, const Estimate& c0)
    {
        const Estimate inverse = s_.divide(1, algebra_.constantTerm(a));
        return grow(c0, [&](const Polynomial& c, int k) {
            std::vector<Term> terms;
            for (int j = 1; j <= k && j < std::ssize(a); ++j)
                terms.push_back({s_.divide(s_.multiplyAdd(p, j, j - k), k), a[j], c[k - j]});
            return parts_.scale(inverse, parts_.sum(terms));
        });
    }

    Polynomial varyingPower(const Polynomial& a, const Estimate& p, const Estimate& c0)
    {
        const Polynomial logarithm = integrateQuotient(a, a, 0);
        return exponential(algebra_.sum({{1, {parts_.scalar(p)}, logarithm}}), c0);
    }

    // c[k] = binomial(p, k) a[0]^(p-k) a[1]^k, for a linear a
    Polynomial binomialPower(const Polynomial& a, const Estimate& p, const Estimate& c0)
    {
        const Estimate a0 = algebra_.constantTerm(a);
        const Scalar whole = isSmallAndWhole(p);
        Estimate binomial = 1;
        Part power = parts_.one();
        return grow(c0, [&](const Polynomial&, int k) {
            binomial = s_.divide(s_.multiply(binomial, s_.add(p, 1 - k)), k);
            power = parts_.sum({{1, a[1], power}});
            const Estimate rounded = s_.add(p, -k);
            const Estimate lowered = s_.select(whole, s_.make(rounded.value), rounded);
            const Estimate factor = s_.multiply(binomial, s_.power(a0, lowered));
            const Scalar ended = plain_.apply(Op::And, whole, plain_.apply(Op::Equal, binomial.value, 0));
            return parts_.scale(s_.select(ended, 0, factor), power);
        });
    }

    // The recurrence divides by a[0], which ruins a whole power of a small base. So for a whole p it only
    // gives a^0, and a loop over p's bits, from the highest, squares and multiplies. Otherwise the loop is
    // empty.
    Polynomial eitherPower(const Polynomial& a, const Estimate& p)
    {
        const Scalar whole =
            plain_.apply(Op::And, isSmallAndWhole(p), plain_.apply(Op::LessEqual, 0, p.value));
        const Estimate a0 = algebra_.constantTerm(a);
        const Estimate base = s_.select(whole, 1, a0);
        const Estimate rest = s_.select(whole, 0, p);
        const Polynomial ofBase = algebra_.withConstant(a, base);
        const Estimate c0 = s_.power(base, rest);
        const Polynomial start = rest.known() ? knownPower(ofBase, rest, c0) : varyingPower(ofBase, rest, c0);

        Scalar bits = 0;
        Scalar fraction = plain_.select(whole, p.value, 0); // ends as p / 2^bits, which is below 1
        for (int k = 0; k < wholeExponentBits; ++k) {
            const Scalar more = plain_.apply(Op::LessEqual, 1, fraction);
            bits = plain_.add(bits, plain_.select(more, 1, 0));
            fraction = plain_.multiply(fraction, plain_.select(more, 0.5, 1));
        }
        Scalar unread = fraction;
        const auto step = [&](kernel::Value, const Polynomial& c) {
            unread = plain_.multiply(2, unread);
            const Scalar bit = plain_.apply(Op::Floor, unread);
            unread = plain_.subtract(unread, bit);
            const Polynomial scaled = algebra_.sum({{1, {parts_.scalar(s_.make(bit))}, a}});
            const Polynomial factor =
                algebra_.withConstant(scaled, s_.select(plain_.apply(Op::Equal, bit, 0), 1, a0));
            Polynomial next = algebra_.sum({{1, square(c, 1), factor}});
            next.resize(c.size());
            return next;
        };
        const Polynomial c =
            parts_.iterate(plain_.builder().convert(Type::I32, plain_.value(bits)), start, unread, step);
        return algebra_.withConstant(c, algebra_.constantTerm(c));
    }

    Polynomial apply(Op op, const Polynomial& a)
    {
        const Estimate a0 = algebra_.constantTerm(a);
        const Estimate c0 = s_.apply(op, a0);
        if (a.size() <= 1)
            return {parts_.scalar(c0)};
        switch (op) {
        case Op::Exp: return exponential(a, c0);
        case Op::Expm1: return algebra_.withConstant(exponential(a, s_.apply(Op::Exp, a0)), c0);
        case Op::Log: return integrateQuotient(a, a, c0);
        case Op::Log1p: return integrateQuotient(a, algebra_.withConstant(a, s_.add(1, a0)), c0);
        case Op::Sqrt: return knownPower(a, 0.5, c0);
        case Op::Abs:
            return algebra_.sum(
                {{1, {parts_.scalar(s_.select(plain_.apply(Op::Less, a0.value, 0), -1, 1))}, a}});
        case Op::Sin: return rotation(a, c0, s_.apply(Op::Cos, a0), -1)[0];
        case Op::Cos: return rotation(a, s_.apply(Op::Sin, a0), c0, -1)[1];
        case Op::Sinh: return rotation(a, c0, s_.apply(Op::Cosh, a0), 1)[0];
        case Op::Cosh: return rotation(a, s_.apply(Op::Sinh, a0), c0, 1)[1];
        case Op::Tan: return tangent(a, c0, s_.multiplyAdd(c0, c0, 1), 1);
        case Op::Tanh: {
            const Estimate sech = s_.divide(1, s_.apply(Op::Cosh, a0)); // 1 - c0^2 would cancel
            return tangent(a, c0, s_.multiply(sech, sech), -1);
        }
        case Op::Atan:
            return integrateQuotient(a, algebra_.withConstant(square(a, 1), s_.multiplyAdd(a0, a0, 1)), c0);
        case Op::Asin:
        case Op::Acos: {
            const Estimate g0 = s_.multiply(s_.subtract(1, a0), s_.add(1, a0));
            const Estimate slope = s_.divide(op == Op::Asin ? 1 : -1, s_.apply(Op::Sqrt, g0));
            return integrateProduct(a, knownPower(algebra_.withConstant(square(a, -1), g0), -0.5, slope), c0);
        }
        case Op::Erf: {
            const Estimate steepest = s_.divide(2, s_.apply(Op::Sqrt, s_.pi()));
            const Estimate slope = s_.multiply(steepest, s_.apply(Op::Exp, s_.negate(s_.multiply(a0, a0))));
            return integrateProduct(a, exponential(square(a, -1), slope), c0);
        }
        default: throw std::logic_error("this function has no series");
        }
    }

private:
    Scalar isSmallAndWhole(const Estimate& p)
    {
        const Scalar whole = plain_.apply(Op::Equal, plain_.apply(Op::Floor, p.value), p.value);
        const Scalar small = plain_.apply(Op::LessEqual, plain_.abs(p.value), largestWholeExponent);
        const Scalar exact = plain_.apply(Op::Equal, s_.error(p), 0);
        return plain_.apply(Op::And, exact, plain_.apply(Op::And, whole, small));
    }

    template <class Next>
    Polynomial grow(const Estimate& c0, Next next)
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
            terms.push_back({s_.divide(sign * j, k), a[j], partOf(g, k - j)});
        return parts_.sum(terms);
    }

    Polynomial integrateProduct(const Polynomial& a, const Polynomial& g, const Estimate& c0)
    {
        return grow(c0, [&](const Polynomial&, int k) { return integral(a, g, k); });
    }

    // g Dc = Da, so g[0] c[k] = a[k] - sum_{0<j<k} (k - j) / k * g[j] c[k-j]
    Polynomial integrateQuotient(const Polynomial& a, const Polynomial& g, const Estimate& c0)
    {
        const Estimate inverse = s_.divide(1, algebra_.constantTerm(g));
        return grow(c0, [&](const Polynomial& c, int k) {
            std::vector<Term> terms{{1, parts_.one(), partOf(a, k)}};
            for (int j = 1; j < k && j < std::ssize(g); ++j)
                terms.push_back({s_.divide(j - k, k), g[j], c[k - j]});
            return parts_.scale(inverse, parts_.sum(terms));
        });
    }

    // Ds = c Da and Dc = sign s Da
    std::array<Polynomial, 2> rotation(const Polynomial& a, const Estimate& s0, const Estimate& c0,
                                       double sign)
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
    Polynomial tangent(const Polynomial& a, const Estimate& c0, const Estimate& g0, double sign)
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
    Estimates& s_;
    Scalars& plain_;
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

int divideOutCommonPower(SeriesAlgebra& algebra, Series& a, Series& b)
{
    std::array both{a, b};
    const Part direction = algebra.align(both, true);
    const auto lowestDegree = [](const Polynomial& x) {
        return std::ranges::find_if(x, [](const Part& part) { return bool(part); }) - x.begin();
    };
    const auto common = lowestDegree(both[1].parts);
    if ((!direction && algebra.parts().variables() > 1) || lowestDegree(both[0].parts) < common)
        return 0;
    a = {{both[0].parts.begin() + common, both[0].parts.end()}, direction};
    b = {{both[1].parts.begin() + common, both[1].parts.end()}, direction};
    return static_cast<int>(common);
}

Series function(SeriesAlgebra& algebra, Op op, const Series& a)
{
    const Series x = algebra.alongOneForm(a);
    return algebra.make(Recurrences(algebra).apply(op, x.parts), x.direction);
}

// The sum of binomial(k + j, j) f[k + j] (a - a[0])^j
Series special(SeriesAlgebra& algebra, Special function, int k, const Series& a)
{
    Estimates& s = algebra.numbers();
    const Series x = algebra.alongOneForm(a);
    const int order = x.constant() ? 0 : algebra.order();
    const std::vector<Estimate> own =
        coefficientsOf(s, function, algebra.constantTerm(x.parts), k + order + 1);
    const Polynomial increment = algebra.withConstant(x.parts, 0);
    std::vector<Polynomial> powers(order + 1, algebra.one());
    std::vector<Polynomial> factors(order + 1);
    std::vector<SeriesAlgebra::Product> products;
    Estimate binomial = 1;
    for (int j = 0; j <= order; ++j) {
        if (j > 0)
            powers[j] = algebra.sum({{1, powers[j - 1], increment}});
        factors[j] = {algebra.parts().scalar(own[k + j])};
        products.push_back({binomial, factors[j], powers[j]});
        binomial = s.divide(s.multiply(binomial, k + j + 1), j + 1);
    }
    return algebra.make(algebra.sum(products), x.direction);
}

Polynomial exponential(SeriesAlgebra& algebra, const Polynomial& a, const Estimate& c0)
{
    return Recurrences(algebra).exponential(a, c0);
}

bool isWholeExponent(const Estimate& p)
{
    const double n = p.value.number.high;
    return p.known() && p.relative == 0 && p.absolute.number == 0 && p.value.number == std::floor(n) &&
           n >= 0 && n <= largestWholeExponent;
}

Series power(SeriesAlgebra& algebra, const Series& base, const Estimate& p, bool adjustable)
{
    const bool fixed = p.known() && (p.value.constant() || !adjustable);
    if (fixed && isWholeExponent(p))
        return wholePower(algebra, base, static_cast<std::uint64_t>(p.value.number.high));
    const Series a = algebra.alongOneForm(base);
    Estimates& s = algebra.numbers();
    const Estimate a0 = algebra.constantTerm(a.parts);
    const Estimate c0 = p.is(-1)     ? s.divide(1, a0)
                        : p.is(0.5)  ? s.apply(Op::Sqrt, a0)
                        : p.is(-0.5) ? s.divide(1, s.apply(Op::Sqrt, a0))
                                     : s.power(a0, p);
    if (a.constant())
        return algebra.constant(c0);
    Recurrences recurrences(algebra);
    if (fixed)
        return algebra.make(recurrences.knownPower(a.parts, p, c0), a.direction);
    const bool linear = a.parts.size() <= 2;
    return algebra.make(linear ? recurrences.binomialPower(a.parts, p, c0)
                               : recurrences.eitherPower(a.parts, p),
                        a.direction);
}

} // namespace tessera::series
