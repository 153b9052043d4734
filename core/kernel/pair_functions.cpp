// exp, sin and erf come from their series. The inverse functions take Newton's step from the f64 value.

#include "core/kernel/pairs.h"

#include <stdexcept>

namespace tessera::kernel {
namespace {

// Constants as sums of three doubles.
constexpr std::array logOfTwo{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111};
constexpr std::array halfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};

class PairFunctions {
public:
    explicit PairFunctions(Pairs& pairs) : p_(pairs), b_(pairs.builder()), one_(pairs.constant(1)) {}

    Pair apply(Op op, const Pair& x, const Pair& exponent)
    {
        switch (op) {
        case Op::Exp: return exponentials(x).exp;
        case Op::Expm1: return exponentials(x).expm1;
        case Op::Log: return logarithm(x, p_.subtract(x, one_));
        case Op::Log1p: return logarithm(p_.add(one_, x), x);
        case Op::Sin: return rotation(x).sine;
        case Op::Cos: return rotation(x).cosine;
        case Op::Tan: {
            const auto [sine, cosine] = rotation(x);
            return p_.divide(sine, cosine);
        }
        case Op::Sinh: {
            const auto [e, m] = exponentials(p_.abs(x));
            return withSignOf(x, halved(p_.add(m, p_.divide(m, e))));
        }
        case Op::Cosh: {
            const Pair e = exponentials(p_.abs(x)).exp;
            return halved(p_.add(e, p_.divide(one_, e)));
        }
        case Op::Tanh: {
            const Pair m = exponentials(times(p_.abs(x), -2)).expm1;
            return withSignOf(x, p_.divide(m, p_.subtract(p_.constant(-2), m)));
        }
        case Op::Atan: return angle(x, one_);
        case Op::Asin: return angle(x, otherSide(x));
        case Op::Acos: return angle(otherSide(x), x);
        case Op::Erf: return withSignOf(x, errorFunction(p_.abs(x)));
        case Op::Pow: return power(x, exponent);
        default: throw std::logic_error("this function has no double-double form");
        }
    }

private:
    struct Exponentials {
        Pair exp;
        Pair expm1;
    };
    struct Rotation {
        Pair sine;
        Pair cosine;
    };

    Pair times(const Pair& x, double power) { return p_.scale(x, p_.number(power)); }
    Pair halved(const Pair& x) { return times(x, 0.5); }
    Value isBelow(Value x, double bound) { return b_.less(x, p_.number(bound)); }
    Value isEqual(Value x, double y) { return b_.apply(Op::Equal, x, p_.number(y)); }

    Pair withSignOf(const Pair& x, const Pair& y)
    {
        const Value negative = isBelow(x.high, 0);
        return p_.select(negative, p_.negate(y), y);
    }

    Pair clamped(const Pair& x, double lowest, double highest)
    {
        const Value below = isBelow(x.high, lowest);
        const Pair raised = p_.select(below, p_.constant(lowest), x);
        const Value above = b_.less(p_.number(highest), x.high);
        return p_.select(above, p_.constant(highest), raised);
    }

    // x = k * period + r, with k whole and r as small as it can be.
    std::pair<Value, Pair> reduced(const Pair& x, const std::array<double, 3>& period)
    {
        const Value k = b_.apply(Op::Rint, b_.mul(x.high, p_.number(1 / period[0])));
        Pair r = x;
        for (const double part : period)
            r = p_.add(r, p_.multiply({k}, p_.constant(-part)));
        return {k, r};
    }

    // The sum of x^j / (1 + step * j)! for j below `terms`, by Horner's rule.
    Pair factorialSeries(const Pair& x, int step, int terms)
    {
        std::vector<double> table; // the last term first, each as its two doubles
        DoubleDouble inverse = 1;
        for (int n = 1; std::ssize(table) < 2 * terms; inverse = inverse / ++n)
            if ((n - 1) % step == 0)
                table.insert(table.begin(), {inverse.high, inverse.low});
        const BufferId buffer = p_.table(table);
        const Value zero = p_.number(0);
        const auto sum = b_.loop(b_.i32(terms), {zero, zero}, [&](Value j, const std::vector<Value>& state) {
            const Value place = b_.add(j, j);
            const Pair coefficient{b_.load(buffer, place), b_.load(buffer, place, 1)};
            const Pair next = p_.multiplyAdd({state[0], state[1]}, x, coefficient);
            return Builder::Iteration{{next.high, next.low}};
        });
        return {sum[0], sum[1]};
    }

    Value twoToThe(Value whole)
    {
        constexpr int bias = 1023;
        constexpr int fractionBits = 52;
        const Value biased = b_.add(whole, p_.number(0x1p52 + bias)); // leaves the exponent in the low bits
        const Value bits = b_.reinterpret(biased);
        return b_.reinterpret(b_.apply(Op::ShiftLeft, bits, b_.i64(fractionBits)));
    }

    Exponentials exponentials(const Pair& x)
    {
        constexpr int terms = 23; // 0.35^23 / 24! < 2^-110
        const auto [k, r] = reduced(clamped(x, -800, 800), logOfTwo);
        const Pair small = p_.multiply(r, factorialSeries(r, 1, terms));
        // 2^k in two factors, each of which is a normal number.
        const Value half = b_.apply(Op::Floor, b_.mul(k, p_.number(0.5)));
        Pair whole = p_.add(one_, small);
        for (const Value exponent : {half, b_.sub(k, half)})
            whole = p_.scale(whole, twoToThe(exponent));
        const Value near = isEqual(k, 0);
        return {whole, p_.select(near, small, p_.subtract(whole, one_))};
    }

    // log(x), where z = x - 1 keeps its digits near 1.
    Pair logarithm(const Pair& x, const Pair& z)
    {
        const Value near = isBelow(b_.apply(Op::Abs, z.high), 0.5);
        const Value ofZ = b_.apply(Op::Log1p, z.high);
        const Pair guess{b_.select(near, ofZ, b_.apply(Op::Log, x.high))};
        const auto [e, m] = exponentials(guess);
        const Pair nearMiss = p_.subtract(z, m);
        const Pair d = p_.divide(p_.select(near, nearMiss, p_.subtract(x, e)), e);
        const Pair step = p_.multiplyAdd(halved(d), {b_.apply(Op::Neg, d.high)}, d); // log(1 + d)
        return p_.add(guess, step);
    }

    Rotation rotation(const Pair& x)
    {
        constexpr int terms = 15;           // 0.8^30 / 31! < 2^-110
        constexpr double furthest = 0x1p45; // beyond it, f64 cannot count the quarter turns
        const Value inReach = isBelow(b_.apply(Op::Abs, x.high), furthest);
        const auto [k, r] = reduced(p_.select(inReach, x, p_.constant(NAN)), halfPi);
        Pair sine = p_.multiply(r, factorialSeries(p_.multiply(p_.negate(r), r), 2, terms));
        Pair cosine = p_.sqrt(p_.multiplyAdd(p_.negate(sine), sine, one_));

        const Value halfTurns = b_.mul(k, p_.number(0.5));
        const Value odd = b_.less(b_.apply(Op::Floor, halfTurns), halfTurns);
        const Value turns = b_.mul(k, p_.number(0.25));
        const Value firstHalf = isBelow(b_.sub(turns, b_.apply(Op::Floor, turns)), 0.5);
        const Value forward = p_.number(1);
        const Value sign = b_.select(firstHalf, forward, p_.number(-1));
        return {p_.scale(p_.select(odd, cosine, sine), sign),
                p_.scale(p_.select(odd, p_.negate(sine), cosine), sign)};
    }

    // sqrt(1 - x^2)
    Pair otherSide(const Pair& x)
    {
        const Pair below = p_.subtract(one_, x);
        return p_.sqrt(p_.multiply(below, p_.add(one_, x)));
    }

    // atan2(y, x): what remains after turning the point back by the guess is too small to differ from its
    // tangent.
    Pair angle(const Pair& y, const Pair& x)
    {
        const Pair guess{b_.apply(Op::Atan2, y.high, x.high)};
        const auto [sine, cosine] = rotation(guess);
        const Pair backwards = p_.negate(sine);
        const Pair across = p_.multiplyAdd(x, backwards, p_.multiply(y, cosine));
        const Pair along = p_.multiplyAdd(y, sine, p_.multiply(x, cosine));
        return p_.add(guess, p_.divide(across, along));
    }

    // erf(x) = 2 / sqrt(pi) exp(-x^2) sum_n x (2 x^2)^n / (1 * 3 * ... * (2 n + 1)), whose terms are
    // positive.
    Pair errorFunction(const Pair& positive)
    {
        constexpr double saturated = 9; // erfc(9) < 2^-120
        constexpr int mostTerms = 300;
        const Pair x = clamped(positive, 0, saturated);
        const Pair square = p_.multiply(x, x);
        const Pair twice = times(square, 2);
        const auto next = [&](Value, const std::vector<Value>& state) {
            const Value divisor = b_.add(state[4], p_.number(2));
            const Pair term = p_.divide(p_.multiply({state[2], state[3]}, twice), {divisor});
            const Pair sum = p_.add({state[0], state[1]}, term);
            const Value counts = b_.less(b_.mul(sum.high, p_.number(0x1p-110)), term.high);
            return Builder::Iteration{{sum.high, sum.low, term.high, term.low, divisor}, counts};
        };
        const std::vector<Value> first{x.high, p_.lowOf(x), x.high, p_.lowOf(x), one_.high};
        const std::vector<Value> last = b_.loop(b_.i32(mostTerms), first, next);
        const Pair bell = exponentials(p_.negate(square)).exp;
        const Pair factor = p_.constant(DoubleDouble::sum(0x1.20dd750429b6dp+0, 0x1.1ae3a914fed8p-56));
        return p_.multiply(factor, p_.multiply(bell, {last[0], last[1]}));
    }

    // exp(p log|x|). The f64 power supplies the sign, and the value where x is zero.
    Pair power(const Pair& x, const Pair& exponent)
    {
        const Pair plain{b_.apply(Op::Pow, x.high, exponent.high)};
        const Pair size = p_.abs(x);
        const Pair logOfSize = logarithm(size, p_.subtract(size, one_));
        const Pair whole = withSignOf(plain, exponentials(p_.multiply(exponent, logOfSize)).exp);
        const Value defined = b_.apply(Op::Equal, plain.high, plain.high);
        const Value ordinary = b_.apply(Op::And, defined, b_.less(p_.number(0), size.high));
        return p_.select(ordinary, whole, plain);
    }

    Pairs& p_;
    Builder& b_;
    Pair one_;
};

} // namespace

Pair applyToPairs(Pairs& pairs, Op op, const Pair& a, const Pair& p)
{
    return PairFunctions(pairs).apply(op, a, p);
}

} // namespace tessera::kernel
