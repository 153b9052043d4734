#pragma once

#include "core/array/graph/function.h"

/// Functions of functions. They nest in any order, and throw InputError for an operation that has no rule.
namespace tessera::array {

using UnaryFunction = std::function<Array(const Array&)>;

/// f on each member of a batch. An argument's batch lies along its entry of `axes`, and one without an entry
/// there is shared. The results have the batch as their first axis.
Arrays vmap(const ArrayFunction& f, const Arrays& arguments,
            const std::vector<std::optional<std::int64_t>>& axes);

/// The function that applies f to each row of its argument.
UnaryFunction vmap(UnaryFunction f);

struct ValueAndGrad {
    Arrays results;
    Arrays gradients; // one for each argument, of its shape
};

/// f's results, and the derivatives of the first, which is one real number. Integers count as reals.
ValueAndGrad valueAndGrad(const ArrayFunction& f, const Arrays& arguments);

/// The derivative of a function that gives one real number.
UnaryFunction grad(UnaryFunction f);

/// The derivative of each element of f(x) in each of x. Its shape is that of f(x) and then that of x.
UnaryFunction jacobian(UnaryFunction f);

/// The Jacobian of the Jacobian.
UnaryFunction hessian(UnaryFunction f);

/// The series of f about x, a real number or an array of them. The shape is that of f(x) and then the
/// coefficients, in the order of exponents(). Each is right to 1e-8 of its degree's scale, or 1e-3 in f32.
/// Under vmap a member that has no series is NaN; if none has one, it throws.
Array taylor(const UnaryFunction& f, const Array& x, int order, bool derivatives = false);

/// The powers of each coefficient of a series, as integers of shape (coefficients, variables).
Array exponents(int variables, int order);

} // namespace tessera::array
