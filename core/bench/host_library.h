#pragma once

#include "core/base/type.h"

#include <cmath>
#include <complex>
#include <utility>

/// The array benchmarks as a user of the standard library or of Thrust would write them.
namespace tessera::bench {

/// A function of one element of x and one of y.
enum class Formula { Exp, Covariance, EscapeCount, Masks };

/// Calls `body` with the formula as a function object.
template <class T, class Body>
void withFormula(Formula formula, Body body)
{
    constexpr int steps = 256;
    switch (formula) {
    case Formula::Exp: return body([](T x, T) { return std::exp(x); });
    case Formula::Covariance: return body([](T d, T) { return T(1.5) * std::exp(-d * d * 4); });
    case Formula::EscapeCount:
        return body([](T x, T y) {
            T re = 0;
            T im = 0;
            int count = 0;
            for (; count < steps && re * re + im * im <= 4; ++count)
                im = 2 * std::exchange(re, re * re - im * im + x) * im + y;
            return static_cast<T>(count);
        });
    case Formula::Masks:
        return body([](T x, T y) {
            const std::complex c(x, y);
            std::complex z = c;
            for (int step = 1; step <= steps; ++step) {
                z = z * z + c;
                if (std::norm(z) > T(1e6))
                    return static_cast<T>(step);
            }
            return T(0);
        });
    }
}

/// Calls `body` with a zero of f32 or f64.
template <class Body>
decltype(auto) withReal(Type type, Body body)
{
    return type == Type::F32 ? body(0.0F) : body(0.0);
}

/// A stretch of two arrays of reals in host memory.
struct Operands {
    Type type;
    std::size_t count;
    const void* x;
    const void* y;
};

/// A contestant that is no device. DeviceRegistry::hostThrust() has this as a second base class.
class HostLibrary {
public:
    virtual ~HostLibrary();

    virtual void transform(Formula formula, const Operands& in, void* out) = 0;

    /// Both add up in f64.
    virtual double sum(const Operands& in) = 0;
    virtual double squaredDistance(const Operands& in) = 0;

    /// From any thread: makes a sort that it is running end early, with rubbish for a result.
    virtual void interrupt() {}
};

} // namespace tessera::bench
