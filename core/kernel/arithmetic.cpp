#include "core/kernel/arithmetic.h"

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
    case Op::Pow: return std::pow(a, b);
    default: throw std::logic_error("not an operation on reals");
    }
}

std::uint64_t integerFunction(Op op, std::uint64_t a, std::uint64_t b)
{
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Neg: return -a;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Not: return a == 0;
    default: throw std::logic_error("not an operation on integers");
    }
}

template <class T>
Cell compare(Op op, T a, T b)
{
    return {.integer = op == Op::Less ? a < b : op == Op::LessEqual ? a <= b : a == b};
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
        return isReal(result) ? cellOf(result, static_cast<double>(a.integer))
                              : integerCell(result, a.integer);
    case Op::Fma:
        if (result == Type::F32)
            return {.real = std::fma(float(a.real), float(b.real), float(c.real))};
        return {.real = std::fma(a.real, b.real, c.real)};
    default:
        if (isReal(result))
            return cellOf(result, realFunction(op, a.real, b.real));
        return integerCell(result, integerFunction(op, a.integer, b.integer));
    }
}

} // namespace tessera::kernel
