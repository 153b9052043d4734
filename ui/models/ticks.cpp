#include "ui/models/ticks.h"

#include <cmath>

namespace tessera::ui {

double tickStep(double low, double high, double count, bool whole)
{
    const double pieces = std::max(count, 2.0);
    const double rough = high / pieces - low / pieces;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
    return whole ? std::max(step, 1.0) : step;
}

std::vector<Tick> ticksBetween(double low, double high, double count, bool whole)
{
    const double step = tickStep(low, high, count, whole);
    const double size = std::max(std::fabs(low), std::fabs(high));
    if (!std::isnormal(step) || step < 1e-14 * size)
        return {{low, QString::number(low)}};
    const int digits = std::max(6, static_cast<int>(std::ceil(std::log10(size / step))) + 1);
    std::vector<Tick> ticks;
    for (auto k = std::llround(std::ceil(low / step - 1e-9)); k <= high / step + 1e-9; ++k)
        ticks.push_back({k * step, QString::number(k * step, 'g', digits)});
    return ticks;
}

} // namespace tessera::ui
