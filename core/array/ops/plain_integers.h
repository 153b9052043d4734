#pragma once

#include "core/array/graph/array.h"
#include "core/lang/syntax.h"

#include <string>

/// Plain integers, which are exact at any size, as Python's are. One that i64 cannot hold can meet other
/// plain integers, or become a real; no array can hold it.
namespace tessera::array {

/// Decimal digits, perhaps after a minus sign.
Array plainInteger(const std::string& digits);

/// The whole part of a real. Throws InputError unless that is finite.
Array plainIntegerOf(double x);

/// Whether all are plain integers or bools, and none is being traced.
bool arePlainIntegers(const std::vector<Array>& arrays);

/// An operator on such numbers. Divide gives a real, and the comparisons a bool. An exponent is from 0 up.
Array exactly(lang::Operator op, const Array& x, const Array& y);

/// The nearest f64 to an integer that i64 cannot hold. Throws InputError if it is past their range.
double nearestReal(const Array& huge);

/// Throws InputError for an integer that i64 cannot hold.
void requireI64(const Array& x);

} // namespace tessera::array
