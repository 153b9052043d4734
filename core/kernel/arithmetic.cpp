#include "core/kernel/arithmetic.h"

#include <bit>
#include <cmath>
#include <stdexcept>

namespace tessera::kernel {
namespace {

Cell integerCell(Type type, std::uint64_t bits)
{
    if (type == Type::Bool)
        return {.integer = bits != 0};
    return {.integer = type == Type::I32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits)};
}

double realFunction(Op op, double a, double b)
{
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Neg: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Floor: return std::floor(a);
    case Op::Exp: return std::exp(a);
    case Op::Expm1: return std::expm1(a);
    case Op::Log: return std::log(a);
    case Op::Log1p: return std::log1p(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Erf: return std::erf(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Rint: return std::rint(a);
    case Op::Log2: return std::log2(a);
    case Op::Log10: return std::log10(a);
    case Op::Cbrt: return std::cbrt(a);
    case Op::Asinh: return std::asinh(a);
    case Op::Acosh: return std::acosh(a);
    case Op::Atanh: return std::atanh(a);
    case Op::Lgamma: {
        int sign = 0; // which std::lgamma would leave in a global
        return static_cast<decltype(a)>(lgamma_r(a, &sign));
    }
    case Op::Tgamma: return std::tgamma(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Fmod: return std::fmod(a, b);
    case Op::Pow: return std::pow(a, b);
    default: throw std::logic_error("not an operation on reals");
    }
}

std::uint64_t integerFunction(Op op, Type type, std::uint64_t a, std::uint64_t b)
{
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Neg: return -a;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return type == Type::Bool ? a == 0 : ~a;
    case Op::Quotient:
    case Op::Div: return b + 1 <= 1 ? 0 : static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b);
    case Op::ShiftLeft: return a << b % 64;
    case Op::ShiftRight: return (type == Type::I32 ? static_cast<std::uint32_t>(a) : a) >> b % 64;
    case Op::Any: return a;
    default: throw std::logic_error("not an operation on integers");
    }
}

template <class T>
Cell compare(Op op, T a, T b)
{
    return {.integer = op == Op::Less ? a < b : op == Op::LessEqual ? a <= b : a == b};
}

Cell reinterpret(Type from, Cell a)
{
    switch (from) {
    case Type::F64: return {.integer = std::bit_cast<std::int64_t>(a.real)};
    case Type::F32: return {.integer = std::bit_cast<std::int32_t>(static_cast<float>(a.real))};
    case Type::I64: return {.real = std::bit_cast<double>(a.integer)};
    default: return {.real = std::bit_cast<float>(static_cast<std::int32_t>(a.integer))};
    }
}

} // namespace

Cell cellOf(Type type, double x)
{
    if (isReal(type))
        return {.real = type == Type::F32 ? static_cast<float>(x) : x};
    if (type == Type::Bool)
        return {.integer = x != 0};
    return integerCell(type, std::fabs(x) < 0x1p63 ? static_cast<std::int64_t>(x) : 0);
}

Cell readCell(Type type, const void* memory, std::int64_t index)
{
    switch (type) {
    case Type::F64: return {.real = static_cast<const double*>(memory)[index]};
    case Type::F32: return {.real = static_cast<const float*>(memory)[index]};
    case Type::I64: return {.integer = static_cast<const std::int64_t*>(memory)[index]};
    case Type::Bool: return {.integer = static_cast<const std::uint8_t*>(memory)[index] != 0};
    default: return {.integer = static_cast<const std::int32_t*>(memory)[index]};
    }
}

void writeCell(Type type, void* memory, std::int64_t index, Cell cell)
{
    switch (type) {
    case Type::F64: static_cast<double*>(memory)[index] = cell.real; break;
    case Type::F32: static_cast<float*>(memory)[index] = static_cast<float>(cell.real); break;
    case Type::I64: static_cast<std::int64_t*>(memory)[index] = cell.integer; break;
    case Type::Bool: static_cast<std::uint8_t*>(memory)[index] = cell.integer != 0; break;
    default: static_cast<std::int32_t*>(memory)[index] = static_cast<std::int32_t>(cell.integer);
    }
}

Cell apply(Op op, Type result, Type from, Cell a, Cell b, Cell c)
{
    switch (op) {
    case Op::Select: return a.integer ? b : c;
    case Op::Less:
    case Op::LessEqual:
    case Op::Equal: return isReal(from) ? compare(op, a.real, b.real) : compare(op, a.integer, b.integer);
    case Op::Convert:
        if (isReal(from))
            return cellOf(result, a.real);
        if (result == Type::F32)
            return {.real = static_cast<float>(a.integer)};
        return isReal(result) ? cellOf(result, static_cast<double>(a.integer))
                              : integerCell(result, a.integer);
    case Op::Reinterpret: return reinterpret(from, a);
    case Op::Fma:
        if (result == Type::F32)
            return {.real = std::fma(float(a.real), float(b.real), float(c.real))};
        return {.real = std::fma(a.real, b.real, c.real)};
    default:
        if (isReal(result))
            return cellOf(result, realFunction(op, a.real, b.real));
        return integerCell(result, integerFunction(op, result, a.integer, b.integer));
    }
}

Cell folded(Folding folding, Type type, Cell sofar, Cell x)
{
    if (folding == Folding::Sum || folding == Folding::Product)
        return apply(folding == Folding::Sum ? Op::Add : Op::Mul, type, type, sofar, x);
    const bool least = folding == Folding::Minimum;
    const bool better = apply(Op::Less, Type::Bool, type, least ? x : sofar, least ? sofar : x).integer != 0;
    return better || (isReal(type) && std::isnan(x.real)) ? x : sofar;
}

} // namespace tessera::kernel
