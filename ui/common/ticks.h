#pragma once

#include <QString>

#include <vector>

namespace tessera::ui {

/// 1, 2 or 5 times a power of ten, which cuts the range into at most about `count` pieces.
double tickStep(double low, double high, double count, bool whole = false);

struct Tick {
    double value;
    QString label;
};

/// The multiples of tickStep() in a range. One that is too narrow for that has its start alone.
std::vector<Tick> ticksBetween(double low, double high, double count, bool whole = false);

/// Round numbers on an axis of log10. The range and the ticks' values are logarithms, and the labels are not.
std::vector<Tick> logTicksBetween(double low, double high, double count);

} // namespace tessera::ui
