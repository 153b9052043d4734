#include "ui/plots/chart.h"

#include <QGraphicsLayout>
#include <QLegendMarker>
#include <QLineSeries>
#include <QScatterSeries>
#include <QValueAxis>

#include <cmath>

namespace tessera::ui {
namespace {

// Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
constexpr QRgb seriesColours[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};

// Ticks at multiples of 1, 2 or 5 times a power of ten.
void setRange(QValueAxis& axis, double low, double high, double ticks, bool whole)
{
    const double rough = (high - low) / std::max(ticks, 2.0);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
    step = whole ? std::max(step, 1.0) : step;
    const double size = std::max(std::fabs(low), std::fabs(high));
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step))));
    const int digits = std::max(1, static_cast<int>(std::ceil(std::log10(size / step))) + 1);

    axis.setTickType(QValueAxis::TicksFixed); // the old step over the new range could make endless ticks
    axis.setRange(low, high);
    axis.setTickInterval(step);
    axis.setTickAnchor(step * std::ceil(low / step) + 0.0);
    axis.setLabelFormat(size < 1e7 && decimals < 9 ? QStringLiteral("%.%1f").arg(decimals)
                                                   : QStringLiteral("%.%1g").arg(digits));
    axis.setTickType(QValueAxis::TicksDynamic);
}

} // namespace

Chart::Chart() : x_(new QValueAxis(this)), y_(new QValueAxis(this))
{
    addAxis(x_, Qt::AlignBottom);
    addAxis(y_, Qt::AlignLeft);
    setBackgroundRoundness(0);
    setMargins({8, 4, 16, 4});
    layout()->setContentsMargins(0, 0, 0, 0);
    legend()->setAlignment(Qt::AlignTop);
    legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
    legend()->layout()->setContentsMargins(0, 0, 0, 0);
    QFont heading = font();
    heading.setBold(true);
    setTitleFont(heading);
    for (QValueAxis* axis : {x_, y_}) {
        axis->setTitleFont(font());
        axis->setTruncateLabels(false);
    }
}

void Chart::applyPalette(const QPalette& colours)
{
    background_ = colours.color(QPalette::Active, QPalette::Base);
    const QColor text = colours.color(QPalette::Active, QPalette::Text);
    QColor faint = text;
    faint.setAlpha(30);
    setBackgroundBrush(background_);
    setTitleBrush(text);
    legend()->setLabelColor(text);
    for (QValueAxis* axis : {x_, y_}) {
        axis->setTitleBrush(text);
        axis->setLabelsColor(text);
        axis->setGridLineColor(faint);
        axis->setLinePenColor(colours.color(QPalette::Mid));
    }
}

void Chart::display(const PlotData& data, const QRectF& view, QSizeF pixels)
{
    // Qt Charts reads its titles as HTML.
    setTitle(data.title.toHtmlEscaped());
    x_->setTitleText(data.xTitle.toHtmlEscaped());
    y_->setTitleText(data.yTitle.toHtmlEscaped());
    removeAllSeries();
    for (std::size_t k = 0; k < data.series.size(); ++k) {
        const QList<QList<QPointF>> runs = thin(data.series[k], view, pixels);
        for (const QList<QPointF>& run : runs)
            addRun(data.series[k], run, seriesColours[k % std::size(seriesColours)],
                   &run == runs.constData());
    }
    setRange(*x_, view.left(), view.right(), pixels.width() / 90, data.wholeX);
    setRange(*y_, view.top(), view.bottom(), pixels.height() / 50, false);
    layout()->activate();
    legend()->layout()->setGeometry(legend()->rect()); // Qt places new entries only if the legend has moved
}

void Chart::addRun(const PlotSeries& series, const QList<QPointF>& points, const QColor& colour,
                   bool inLegend)
{
    QXYSeries* drawn = nullptr;
    if (series.isLine()) {
        drawn = new QLineSeries(this);
        drawn->setPen(
            QPen(colour, 1.8, series.style == PlotSeries::Style::Line ? Qt::SolidLine : Qt::DashLine));
        drawn->setPointsVisible(points.size() == 1);
        drawn->setMarkerSize(3);
    } else {
        auto* scatter = new QScatterSeries(this);
        const bool round = series.style == PlotSeries::Style::Circles;
        scatter->setMarkerShape(round ? QScatterSeries::MarkerShapeCircle
                                      : QScatterSeries::MarkerShapeRectangle);
        scatter->setMarkerSize(round ? 10 : 8);
        scatter->setBrush(colour);
        scatter->setPen(QPen(background_, 0.8));
        drawn = scatter;
    }
    drawn->setName(series.name.toHtmlEscaped());
    drawn->replace(points);
    addSeries(drawn);
    drawn->attachAxis(x_);
    drawn->attachAxis(y_);
    legend()->markers(drawn).constFirst()->setVisible(inLegend && !series.points.isEmpty());
}

} // namespace tessera::ui
