#pragma once

#include "core/array/graph/array.h"

/// Element-wise functions, with NumPy's names, broadcasting and rules for types.
namespace tessera::array {

/// The type in which the arrays meet.
DType commonType(const std::vector<Array>& arrays);

/// The same, but the engine's real type in place of bool and the integers.
DType inexactType(const std::vector<Array>& arrays);

/// A plain number as the array that NumPy would make of it, in the engine's precision. Others stay.
Array asarray(const Array& x);

/// The array in its inexactType().
Array inexact(const Array& x);

/// Converts as C does: a fraction is cut off, and a value that the type cannot hold is lost.
Array astype(const Array& x, DType type);

/// The same, but throws InputError for NaN or a number past the range of an integer type.
Array fitted(const Array& x, DType type);

/// A function of the kernel IR, such as Op::Exp. Integers become reals.
Array applyFunction(kernel::Op op, const Array& x);

/// The elementary functions of each element. Outside its real domain a real gives NaN.
// clang-format off
inline Array exp(const Array& x) { return applyFunction(kernel::Op::Exp, x); }
inline Array expm1(const Array& x) { return applyFunction(kernel::Op::Expm1, x); }
inline Array log(const Array& x) { return applyFunction(kernel::Op::Log, x); }
inline Array log1p(const Array& x) { return applyFunction(kernel::Op::Log1p, x); }
inline Array log2(const Array& x) { return applyFunction(kernel::Op::Log2, x); }
inline Array log10(const Array& x) { return applyFunction(kernel::Op::Log10, x); }
inline Array sqrt(const Array& x) { return applyFunction(kernel::Op::Sqrt, x); }
inline Array cbrt(const Array& x) { return applyFunction(kernel::Op::Cbrt, x); }
inline Array sin(const Array& x) { return applyFunction(kernel::Op::Sin, x); }
inline Array cos(const Array& x) { return applyFunction(kernel::Op::Cos, x); }
inline Array tan(const Array& x) { return applyFunction(kernel::Op::Tan, x); }
inline Array sinh(const Array& x) { return applyFunction(kernel::Op::Sinh, x); }
inline Array cosh(const Array& x) { return applyFunction(kernel::Op::Cosh, x); }
inline Array tanh(const Array& x) { return applyFunction(kernel::Op::Tanh, x); }
inline Array asin(const Array& x) { return applyFunction(kernel::Op::Asin, x); }
inline Array acos(const Array& x) { return applyFunction(kernel::Op::Acos, x); }
inline Array atan(const Array& x) { return applyFunction(kernel::Op::Atan, x); }
inline Array asinh(const Array& x) { return applyFunction(kernel::Op::Asinh, x); }
inline Array acosh(const Array& x) { return applyFunction(kernel::Op::Acosh, x); }
inline Array atanh(const Array& x) { return applyFunction(kernel::Op::Atanh, x); }
inline Array erf(const Array& x) { return applyFunction(kernel::Op::Erf, x); }
// clang-format on

/// Arithmetic. `/` always gives reals, and `%` has the sign of y.
Array operator+(const Array& x, const Array& y);
Array operator-(const Array& x, const Array& y);
Array operator*(const Array& x, const Array& y);
Array operator/(const Array& x, const Array& y);
Array operator%(const Array& x, const Array& y);
/// Comparisons, which give bools.
Array operator<(const Array& x, const Array& y);
Array operator<=(const Array& x, const Array& y);
Array operator>(const Array& x, const Array& y);
Array operator>=(const Array& x, const Array& y);
Array operator==(const Array& x, const Array& y);
Array operator!=(const Array& x, const Array& y);
/// Bit by bit for integers, and logical for bools.
Array operator&(const Array& x, const Array& y);
Array operator|(const Array& x, const Array& y);
/// Shifts of integers.
Array operator<<(const Array& x, const Array& count);
Array operator>>(const Array& x, const Array& count);
/// The negative, and the complement of a bool or an integer.
Array operator-(const Array& x);
Array operator~(const Array& x);

/// Each is x = x op y, so x may change its shape or type.
// clang-format off
inline Array& operator+=(Array& x, const Array& y) { return x = x + y; }
inline Array& operator-=(Array& x, const Array& y) { return x = x - y; }
inline Array& operator*=(Array& x, const Array& y) { return x = x * y; }
inline Array& operator/=(Array& x, const Array& y) { return x = x / y; }
// clang-format on

/// The quotient, rounded down.
Array floorDivide(const Array& x, const Array& y);

/// An integer to a negative power is a real.
Array pow(const Array& x, const Array& y);

/// The size, which is real for a complex number.
Array abs(const Array& x);
/// -1, 0 or 1; for a complex number, x / abs(x).
Array sign(const Array& x);
/// The nearest whole number below, above and towards zero.
Array floor(const Array& x);
Array ceil(const Array& x);
Array trunc(const Array& x);
/// The parts of a complex number, its conjugate, and its angle from -pi to pi.
Array real(const Array& x);
Array imag(const Array& x);
Array conj(const Array& x);
Array angle(const Array& x);
/// Bools that tell each kind of number.
Array isnan(const Array& x);
Array isinf(const Array& x);
Array isfinite(const Array& x);

/// Halves go to the even neighbour.
Array round(const Array& x, std::int64_t decimals = 0);

/// The angle of the point (x, y), from -pi to pi.
Array atan2(const Array& y, const Array& x);
/// sqrt(x^2 + y^2), without overflow.
Array hypot(const Array& x, const Array& y);
/// The size of x with the sign of the other.
Array copysign(const Array& x, const Array& sign);
/// The lesser, and the greater, of each pair. NaN wins.
Array minimum(const Array& x, const Array& y);
Array maximum(const Array& x, const Array& y);
/// x, but no less than `low` and no more than `high`.
Array clip(const Array& x, const Array& low, const Array& high);
/// x where the condition holds, and else y.
Array where(const Array& condition, const Array& x, const Array& y);
/// real + i imag.
Array makeComplex(const Array& real, const Array& imag);

/// log(exp(x) + exp(y)), without overflow.
Array logaddexp(const Array& x, const Array& y);

/// Whether abs(x - y) is at most absolute + relative * abs(y), or the two are the same infinity.
Array isclose(const Array& x, const Array& y, const Array& relative = 1e-5, const Array& absolute = 1e-8);

/// Throws InputError for a complex type. `what` reads as in "sort needs real numbers".
void requireReal(DType type, std::string_view what);

} // namespace tessera::array
