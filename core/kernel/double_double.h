#pragma once

#include <cmath>

namespace tessera::kernel {

/// A number of about 32 digits on the host: `high` is the nearest double, and `low` what that leaves over.
struct DoubleDouble {
    double high = 0;
    double low = 0;

    DoubleDouble() = default;
    DoubleDouble(double x) : high(x) {}

    /// a + b exactly (Knuth's two-sum).
    static DoubleDouble sum(double a, double b)
    {
        DoubleDouble result(a + b);
        const double added = result.high - a;
        if (std::isfinite(result.high))
            result.low = (a - (result.high - added)) + (b - added);
        return result;
    }

    bool operator==(const DoubleDouble&) const = default;

    friend bool operator<(const DoubleDouble& a, const DoubleDouble& b)
    {
        return a.high < b.high || (a.high == b.high && a.low < b.low);
    }

    friend DoubleDouble operator-(DoubleDouble a)
    {
        a.high = 0 - a.high;
        a.low = 0 - a.low;
        return a;
    }

    friend DoubleDouble operator+(const DoubleDouble& a, const DoubleDouble& b)
    {
        const DoubleDouble highs = sum(a.high, b.high);
        const DoubleDouble lows = sum(a.low, b.low);
        const DoubleDouble most = sum(highs.high, highs.low + lows.high);
        return sum(most.high, most.low + lows.low);
    }

    friend DoubleDouble operator*(const DoubleDouble& a, const DoubleDouble& b)
    {
        const double product = a.high * b.high;
        if (!std::isfinite(product))
            return product;
        return sum(product, std::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
    }

    friend DoubleDouble operator/(const DoubleDouble& a, const DoubleDouble& b)
    {
        const double quotient = a.high / b.high;
        if (!std::isfinite(quotient) || !std::isfinite(b.high))
            return quotient;
        return sum(quotient, (a + -(b * quotient)).high / b.high);
    }
};

} // namespace tessera::kernel
