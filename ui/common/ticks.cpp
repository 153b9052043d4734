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

// Such as "−0.5" or "2×10⁻⁷".
QString tickLabel(double value, int digits)
{
    const QString text = QString::number(value, 'g', digits);
    QString front = text.section(u'e', 0, 0).replace(u'-', u'−');
    if (!text.contains(u'e'))
        return front;
    return (front == u"1" ? QString() : front + u'×') + powerLabel(1, text.section(u'e', 1).toInt());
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
        return {{low, tickLabel(low, 6)}};
    const int digits = std::max(6, static_cast<int>(std::ceil(std::log10(size / step))) + 1);
    std::vector<Tick> ticks;
    for (auto k = std::llround(std::ceil(low / step - 1e-9)); k <= high / step + 1e-9; ++k)
        ticks.push_back({k * step, tickLabel(k * step, digits)});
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
    const bool plain = low > -2.5 && high < 3.5;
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

AxisText plainAxis(const QString& title, double low, double high, double count, bool whole)
{
    const double length = high - low;
    const double decade = std::pow(10, std::floor(std::log10(length)));
    const double offset = length < 1e-7 * std::fabs(low) ? std::round(low / decade) * decade : 0;
    const double unit = length < 1e-6 || length > 1e12 ? decade : 1;
    AxisText axis{title, {}};
    if (offset != 0)
        axis.title += (offset < 0 ? " + " : " − ") + tickLabel(std::fabs(offset), 15);
    if (unit != 1)
        axis.title += (axis.title.isEmpty() ? "In units of " : ", in units of ") + tickLabel(unit, 1);

    low = (low - offset) / unit;
    high = (high - offset) / unit;
    axis.ticks = ticksBetween(low, high, count, whole && unit == 1);
    const int decimals =
        -static_cast<int>(std::floor(std::log10(tickStep(low, high, count, whole && unit == 1))));
    for (Tick& tick : axis.ticks) {
        if (decimals > 0 && (decimals < 5 || std::max(-low, high) > 1e-3))
            tick.label = QString::number(tick.value, 'f', decimals).replace(u'-', u'−');
        tick.value = offset + unit * tick.value;
    }
    return axis;
}

} // namespace tessera::ui
