#include "ui/common/ticks.h"

#include <cmath>

namespace tessera::ui {
namespace {

QString powerLabel(int factor, int exponent)
{
    const QString raised = QStringLiteral("⁰¹²³⁴⁵⁶⁷⁸⁹");
    QString label = factor == 1 ? QStringLiteral("10") : QStringLiteral("%1×10").arg(factor);
    for (const QChar digit : QString::number(exponent))
        label += digit == u'-' ? QChar(u'⁻') : raised[digit.digitValue()];
    return label;
}

} // namespace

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

std::vector<Tick> logTicksBetween(double low, double high, double count)
{
    constexpr double farthest = 300;
    low = std::clamp(low, -farthest, farthest);
    high = std::clamp(high, -farthest, farthest);
    const double decades = high - low;
    std::vector<Tick> ticks;
    if (decades < 0.8) {
        ticks = ticksBetween(std::pow(10, low), std::pow(10, high), count);
        for (Tick& tick : ticks)
            tick.value = std::log10(tick.value);
        return ticks;
    }
    const bool plain = low > -2.5 && high < 4;
    const auto step = static_cast<int>(tickStep(low, high, count, true));
    for (auto exponent = static_cast<int>(std::floor(low)); exponent <= high; ++exponent)
        for (const int factor : {1, 2, 5})
            if (const double value = exponent + std::log10(factor);
                value >= low && value <= high &&
                (decades < 2 || 3 * decades <= count || (factor == 1 && exponent % step == 0)))
                ticks.push_back({value, plain ? QString::number(factor * std::pow(10, exponent))
                                              : powerLabel(factor, exponent)});
    return ticks;
}

} // namespace tessera::ui
