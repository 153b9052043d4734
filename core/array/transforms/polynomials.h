#pragma once

#include "core/array/graph/array.h"

/// Arrays whose last axis holds the coefficients of polynomials.
namespace tessera::array {

/// Throws InputError, with the function's name and this remedy, if no order has that many coefficients.
int orderOfSeries(const Array& c, std::int64_t variables, const char* function, const char* remedy);

/// All the monomials in their order along an axis, from `one`, which has length 1 there. times(m, j) is m
/// times variable j.
Array monomialsFrom(const Array& one, int variables, int order, int axis,
                    const std::function<Array(const Array&, int)>& times);

/// The derivative in each variable, along a new axis before the last. They are of one order less.
Array derivativesOf(const Array& c, int variables, int order);

/// The matrices that multiply a row of coefficients by c.
Array productMatrices(const Array& c, int variables, int order);

} // namespace tessera::array
