#pragma once

#include <QString>

#include <algorithm>
#include <cmath>

namespace tessera::ui {

/// A number that a slider or a switch sets.
struct Dial {
    /// What becomes of a value that is typed: the nearest notch, the nearest in the range, or a wider range.
    enum class Typed { Snapped, Bounded, Free };

    QString name;
    QString label;
    double low = 0;
    double high = 1;
    double step = 1;
    double value = 0;
    bool isSwitch = false;
    Typed typed = Typed::Snapped;

    int notches() const { return static_cast<int>((high - low) / step + 1e-6); }
    int notchOf(double x) const { return qRound(std::clamp((x - low) / step, 0.0, 1.0 * notches())); }

    /// Rounded, so that a notch at 0 or at a whole number is exactly there.
    double valueAt(int notch) const
    {
        constexpr int digits = 12;
        const double x = std::min(low + notch * step, high);
        const double round = std::fabs(x) < 1e-6 * step ? 0 : QString::number(x, 'g', digits).toDouble();
        return std::fabs(round - x) < 1e-6 * step ? std::clamp(round, low, high) : x;
    }

    /// Takes a value, and doubles the range about its middle until that holds it.
    void setWidening(double x)
    {
        value = x;
        while ((x < low || x > high) && std::isfinite(4 * (high - low))) {
            const double half = (high - low) / 2;
            low -= half;
            high += half;
            step *= 2;
        }
    }
};

} // namespace tessera::ui
