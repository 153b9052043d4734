#pragma once

#include <QString>

#include <algorithm>
#include <cmath>

namespace tessera::ui {

/// A number that a slider or a switch sets.
struct Dial {
    QString name;
    QString label;
    double low = 0;
    double high = 1;
    double step = 1;
    double value = 0;
    bool isSwitch = false;

    int notches() const { return static_cast<int>((high - low) / step + 1e-6); }
    int notchOf(double x) const { return qRound(std::clamp((x - low) / step, 0.0, 1.0 * notches())); }

    /// Rounded, so that a notch at 0 or at a whole number is exactly there.
    double valueAt(int notch) const
    {
        constexpr int digits = 12;
        const double x = std::min(low + notch * step, high);
        return std::fabs(x) < 1e-6 * step ? 0 : QString::number(x, 'g', digits).toDouble();
    }
};

} // namespace tessera::ui
