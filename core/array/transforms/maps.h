#pragma once

#include "core/array/transforms/transforms.h"

/// What is done with series, and the functions that solve equations. All but radius() work on numbers, inside
/// taylor(), and under vmap() and grad(). A failure throws, but in a batch it leaves NaN in that member
/// alone, and a warning with the engine.
namespace tessera::array {

/// The polynomials whose coefficients lie along c's last axis, at the offsets that lie along that of dx. The
/// shape is that of dx and then that of c, each without its last axis.
Array taylorEval(const Array& c, const Array& dx);

/// The series of outer after inner, which has shape (d, coefficients) and the same order. Outer is taken as
/// expanded about inner's value. It is as accurate as taylor().
Array taylorCompose(const Array& outer, const Array& inner);

/// For a map f of shape (d, coefficients), the offset in x as a series in the offset of f(x). It is as
/// accurate as taylor().
Array taylorInvert(const Array& c);

/// The solution of f(x) = 0 that Newton's method finds from `start`.
Array root(const UnaryFunction& f, const Array& start);

struct FlowOptions {
    double relativeTolerance = 1e-12; // these hold in each step, for every degree of a series
    double absoluteTolerance = 1e-12;
    std::int64_t mostSteps = 100'000; // from one time to the next
};

/// The solution of y' = f(y, t) at each of the times, along a new first axis. It is `start` at the first of
/// them.
Array odeint(const std::function<Array(const Array& y, const Array& t)>& f, const Array& start,
             const Array& times, const FlowOptions& options = {});

/// The integral of f's series about the centroid, over the simplex with rows v.
Array integrate(const UnaryFunction& f, const Array& v, int order);

/// An estimate of the radius of convergence, from the coefficients along the last axis. In several variables
/// it is that of the cube about the point in which the series converges absolutely. A series that ends gives
/// infinity.
Array radius(const Array& c, int variables = 1);

} // namespace tessera::array
