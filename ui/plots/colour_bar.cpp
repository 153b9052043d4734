#include "ui/plots/colour_bar.h"

#include "ui/common/ticks.h"

#include <QPainter>

namespace tessera::ui {
namespace {

constexpr double thickness = 14;
constexpr double gap = 6; // before a label

std::vector<Tick> ticksOf(const ColourScale& scale, double height, const QFont& font)
{
    const double count = height / (3 * QFontMetricsF(font).height());
    return scale.logarithmic && scale.low < scale.high ? logTicksBetween(scale.low, scale.high, count)
           : scale.logarithmic ? std::vector<Tick>{{scale.low, QString::number(std::pow(10, scale.low))}}
                               : ticksBetween(scale.low, scale.high, count, scale.whole);
}

} // namespace

double colourBarWidth(const ColourScale& scale, double height, const QFont& font)
{
    const QFontMetricsF metrics(font);
    double widest = metrics.horizontalAdvance(QStringLiteral("-0.00")); // so that the plot seldom moves
    for (const Tick& tick : ticksOf(scale, height, font))
        widest = std::max(widest, metrics.horizontalAdvance(tick.label));
    return thickness + gap + widest;
}

void paintColourBar(QPainter& painter, const QRectF& area, const ColourScale& scale)
{
    constexpr int steps = 256;
    QImage strip(1, steps, QImage::Format_RGB32);
    for (int k = 0; k < steps; ++k)
        strip.setPixel(0, k, scale.colour(std::lerp(scale.high, scale.low, (k + 0.5) / steps)));
    const QRectF bar(area.left(), area.top(), thickness, area.height());
    painter.drawImage(bar, strip.scaled(static_cast<int>(thickness), steps));

    const double baseline = QFontMetricsF(painter.font()).capHeight() / 2;
    for (const Tick& tick : ticksOf(scale, area.height(), painter.font())) {
        const double rise = scale.low < scale.high
                                ? (tick.value / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2)
                                : 0.5;
        const QPointF at(bar.right(), bar.bottom() - rise * bar.height());
        painter.drawLine(at, at + QPointF(gap / 2, 0));
        painter.drawText(at + QPointF(gap, baseline), tick.label);
    }
}

} // namespace tessera::ui
