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

/// What is written along an axis.
struct AxisText {
    QString title;
    std::vector<Tick> ticks;
};

/// Long labels would crowd a plot, so the ticks may count from an offset or in a unit, which the title names.
AxisText plainAxis(const QString& title, double low, double high, double count, bool whole);

} // namespace tessera::ui
