#pragma once

#include "core/array/graph/array.h"

/// Arrays as sets of real numbers. A result is flat, sorted and without repeats. NaN equals nothing, so it is
/// in no other set, though the NaNs of one array count as one.
namespace tessera::array {

/// For each element of x, whether it is among the members.
Array isin(const Array& x, const Array& members);

/// The values that are in either array.
Array union1d(const Array& a, const Array& b);
/// The values that are in both.
Array intersect1d(const Array& a, const Array& b);
/// The values of a that are not in b.
Array setdiff1d(const Array& a, const Array& b);
/// The values that are in just one of the two.
Array setxor1d(const Array& a, const Array& b);

} // namespace tessera::array
