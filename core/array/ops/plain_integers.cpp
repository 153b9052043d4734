#include "core/array/ops/plain_integers.h"

#include "core/array/graph/node.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include <algorithm>
#include <cmath>

namespace tessera::array {

struct HugeInteger {
    mpz_class value;
};

namespace {

constexpr std::int64_t mostIntegerBits = 1 << 20;

std::int64_t bitsOf(const mpz_class& n)
{
    return static_cast<std::int64_t>(mpz_sizeinbase(n.get_mpz_t(), 2));
}

[[noreturn]] void refuseLength()
{
    throw LimitError(fmt::format("a plain integer is past the limit of {} bits", mostIntegerBits),
                     "Work with reals, as in 2.0^n, or take a remainder at each step.");
}

mpz_class exactValueOf(const Array& x)
{
    return x.node().huge ? x.node().huge->value : mpz_class(x.integer());
}

Array plainFrom(mpz_class n)
{
    if (n.fits_slong_p())
        return std::int64_t{n.get_si()};
    if (bitsOf(n) > mostIntegerBits)
        refuseLength();
    Array x = scalarOf(DType::I64, {}, true);
    x.node().bound = INFINITY;
    x.node().huge = std::make_shared<const HugeInteger>(HugeInteger{std::move(n)});
    return x;
}

std::string describeInteger(const mpz_class& n)
{
    constexpr std::size_t mostShown = 60;
    const std::string digits = n.get_str();
    return digits.size() <= mostShown ? "the integer " + digits
                                      : fmt::format("an integer of {} digits", digits.size() - (n < 0));
}

// a / b, rounded once. GMP's own conversion rounds towards 0.
double roundedQuotient(const mpz_class& a, const mpz_class& b)
{
    if (b == 0)
        return sgn(a) * std::numeric_limits<double>::infinity();
    // A quotient of 61 or 62 bits whose last one says "inexact" rounds as the exact one does.
    const std::int64_t shift = 61 - bitsOf(a) + bitsOf(b);
    const mpz_class dividend = abs(a) << std::max<std::int64_t>(shift, 0);
    const mpz_class divisor = abs(b) << std::max<std::int64_t>(-shift, 0);
    const std::int64_t bits = mpz_class(dividend / divisor).get_si() | (dividend % divisor != 0);
    const double size = std::ldexp(static_cast<double>(bits), static_cast<int>(-shift));
    if (std::isinf(size))
        throw InputError(describeInteger(a / b) + " is too large for a real",
                         "The largest is about 1.8e308.");
    return (a < 0) != (b < 0) ? -size : size;
}

// An integer // 0 is 0, as for arrays.
mpz_class flooredQuotient(const mpz_class& a, const mpz_class& b)
{
    mpz_class quotient;
    if (b != 0)
        mpz_fdiv_q(quotient.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    return quotient;
}

mpz_class raised(const mpz_class& base, const mpz_class& exponent)
{
    if (abs(base) <= 1)
        return exponent == 0 ? mpz_class(1) : exponent % 2 == 0 ? mpz_class(abs(base)) : base;
    if (exponent * (bitsOf(base) - 1) > mostIntegerBits)
        refuseLength();
    mpz_class power;
    mpz_pow_ui(power.get_mpz_t(), base.get_mpz_t(), exponent.get_ui());
    return power;
}

} // namespace

Array plainInteger(const std::string& digits)
{
    return plainFrom(mpz_class(digits, 10));
}

Array plainIntegerOf(double x)
{
    if (!std::isfinite(x))
        throw InputError(fmt::format("{} cannot become an integer", x), "Test for it with isfinite.");
    return plainFrom(mpz_class(x));
}

bool arePlainIntegers(const std::vector<Array>& arrays)
{
    return std::all_of(arrays.begin(), arrays.end(), [](const Array& x) {
        return x.node().weak && !isInexact(x.dtype()) && !x.node().trace;
    });
}

Array exactly(lang::Operator op, const Array& x, const Array& y)
{
    using enum lang::Operator;
    const mpz_class a = exactValueOf(x);
    const mpz_class b = exactValueOf(y);
    switch (op) {
    case Add: return plainFrom(a + b);
    case Subtract: return plainFrom(a - b);
    case Multiply: return plainFrom(a * b);
    case Divide: return roundedQuotient(a, b);
    case FloorDivide: return plainFrom(flooredQuotient(a, b));
    case Modulo: return b == 0 ? Array(0) : plainFrom(a - b * flooredQuotient(a, b));
    case Power: return plainFrom(raised(a, b));
    case Less: return a < b;
    case LessEqual: return a <= b;
    case Equal: return a == b;
    case And: return plainFrom(a & b);
    case Or: return plainFrom(a | b);
    default: throw std::logic_error("an operator has no exact form");
    }
}

double nearestReal(const Array& huge)
{
    return roundedQuotient(exactValueOf(huge), 1);
}

void requireI64(const Array& x)
{
    if (x.node().huge)
        throw InputError(describeInteger(x.node().huge->value) + " does not fit into i64",
                         "Make it a real with float(), or with a point as in 10.0^30.");
}

} // namespace tessera::array
