#include "ui/plots/chart.h"

#include "ui/common/appearance.h"
#include "ui/common/ticks.h"
#include "ui/plots/colour_bar.h"
#include "ui/plots/labelled_axis.h"
#include "ui/plots/overlay.h"

#include <QFontMetricsF>
#include <QGraphicsLayout>
#include <QLegendMarker>
#include <QLineSeries>
#include <QScatterSeries>
#include <QValueAxis>

#include <cmath>

namespace tessera::ui {
namespace {

constexpr QMargins usualMargins(8, 4, 16, 4);

// How an axis counts. Qt Charts ignores a range under 1e-12, and long labels would crowd the plot, so an
// axis may show (value - offset) / unit, and say so in its title.
struct Reading {
    Reading(double low, double high)
    {
        const double length = high - low;
        const double decade = std::pow(10, std::floor(std::log10(length)));
        if (length < 1e-7 * std::fabs(low))
            offset = std::round(low / decade) * decade;
        if (length < 1e-6 || length > 1e12)
            unit = decade;
    }

    double operator()(double value) const { return (value - offset) / unit; }

    QString titled(QString title) const
    {
        if (offset != 0)
            title += (offset < 0 ? " + " : " − ") + QString::number(std::fabs(offset), 'g', 15);
        if (unit != 1)
            title += ", in units of " + QString::number(unit);
        return title.toHtmlEscaped(); // Qt Charts reads its titles as HTML
    }

    double offset = 0;
    double unit = 1;
};

/// Qt Charts adds up steps, and would label zero -0.0 or 1e-17. Sums of a step without its last bits are
/// exact.
double withoutLastBits(double step)
{
    constexpr int keptBits = 44;
    const int shift = keptBits - std::ilogb(step);
    return std::ldexp(std::trunc(std::ldexp(step, shift)), -shift);
}

void setRange(QValueAxis& axis, double low, double high, double ticks, bool whole)
{
    const double step = tickStep(low, high, ticks, whole);
    const double size = std::max(std::fabs(low), std::fabs(high));
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step))));
    const int digits = std::max(1, static_cast<int>(std::ceil(std::log10(size / step))) + 1);
    const double interval = low <= 0 && high >= 0 ? withoutLastBits(step) : step;

    axis.setTickType(QValueAxis::TicksFixed); // the old step over the new range could make endless ticks
    axis.setRange(low, high);
    axis.setTickInterval(interval);
    axis.setTickAnchor(interval * std::ceil(low / interval) + 0.0);
    axis.setLabelFormat(size < 1e7 && decimals < 9 ? QStringLiteral("%.%1f").arg(decimals)
                                                   : QStringLiteral("%.%1g").arg(digits));
    axis.setTickType(QValueAxis::TicksDynamic);
}

} // namespace

Chart::Chart() : x_(new QValueAxis(this)), y_(new QValueAxis(this)), overlay_(new Overlay(this))
{
    addAxis(x_, Qt::AlignBottom);
    addAxis(y_, Qt::AlignLeft);
    setBackgroundRoundness(0);
    layout()->setContentsMargins(0, 0, 0, 0);
    legend()->setAlignment(Qt::AlignTop);
    legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
    legend()->layout()->setContentsMargins(0, 0, 0, 0);
    setBackgroundPen(Qt::NoPen);
    for (QValueAxis* axis : {x_, y_})
        axis->setTruncateLabels(false);
    applyFont(font());
}

void Chart::applyFont(const QFont& plain)
{
    QFont sized = plain;
    if (plain.pointSizeF() > 0)
        sized.setPointSizeF(plain.pointSizeF()); // as its own size, which it then keeps
    QFont heading = sized;
    heading.setBold(true);
    setFont(sized);
    setTitleFont(heading);
    legend()->setFont(sized);
    for (QValueAxis* axis : {x_, y_}) {
        axis->setTitleFont(sized);
        axis->setLabelsFont(sized);
    }
}

void Chart::applyPalette(const QPalette& colours)
{
    background_ = colours.color(QPalette::Active, QPalette::Base);
    text_ = colours.color(QPalette::Active, QPalette::Text);
    QColor faint = text_;
    faint.setAlpha(30);
    setBackgroundBrush(background_);
    setTitleBrush(text_);
    legend()->setLabelColor(text_);
    for (QValueAxis* axis : {x_, y_}) {
        axis->setTitleBrush(text_);
        axis->setLabelsColor(text_);
        axis->setGridLineColor(faint);
        axis->setLinePenColor(colours.color(QPalette::Mid));
    }
}

void Chart::display(const PlotData& data, const QRectF& view, QSizeF pixels, double sharpness)
{
    const Reading across(view.left(), view.right());
    const Reading up(view.top(), view.bottom());
    resize(pixels);
    setTitle(data.title.toHtmlEscaped());
    x_->setTitleText(across.titled(data.xTitle));
    y_->setTitleText(up.titled(data.yTitle));
    removeAllSeries();
    for (std::size_t k = 0; k < data.series.size(); ++k) {
        const PlotSeries& series = data.series[k];
        // What the overlay paints needs only its entry in the legend.
        const bool overlaid =
            series.style == PlotSeries::Style::Dots || series.style == PlotSeries::Style::Bars;
        QList<QList<QPointF>> runs = overlaid ? QList<QList<QPointF>>(1) : thin(series, view, pixels);
        for (QList<QPointF>& run : runs) {
            for (QPointF& point : run)
                point = {across(point.x()), up(point.y())};
            addRun(series, run, seriesColour(series.colour.value_or(k)), &run == runs.constData());
        }
    }
    legend()->setVisible(
        std::ranges::any_of(data.series, [](const PlotSeries& s) { return !s.name.isEmpty(); }));
    for (QValueAxis* axis : {x_, y_})
        axis->setGridLineVisible(!data.raster);
    y_->setReverse(data.yRunsDown());
    const QSizeF room = pixels / presentationScale(); // for ticks
    setRange(*x_, across(view.left()), across(view.right()), room.width() / (data.raster ? 130 : 90),
             data.wholeX && across.unit == 1);
    setRange(*y_, up(view.top()), up(view.bottom()), room.height() / 50, data.yRunsDown() && up.unit == 1);
    labelAxes(data, view);
    legend()->setAlignment(data.legendBeside ? Qt::AlignRight : Qt::AlignTop);
    arrange(data, view);
    overlay_->setScene({data, view, plotArea(), sharpness, text_, font()});
}

void Chart::labelAxes(const PlotData& data, const QRectF& view)
{
    if (!labelledX_ && !data.logX && !data.logY && data.categories.isEmpty())
        return;
    if (!labelledX_) {
        labelledX_ = new LabelledAxis(*this, *x_);
        labelledY_ = new LabelledAxis(*this, *y_);
    }
    const double line = QFontMetricsF(font()).height();
    labelledX_->standAside();
    labelledY_->standAside();
    if (data.logX)
        labelledX_->showPowers(data.xTitle, view.left(), view.right(), size().width() / (7 * line));
    else if (!data.categories.isEmpty())
        labelledX_->showNames(data.xTitle, view.left(), view.right(), data.categories);
    if (data.logY)
        labelledY_->showPowers(data.yTitle, view.top(), view.bottom(), size().height() / (3 * line));
}

// A raster leaves room for its colour bar, and has square cells unless it is a long strip.
void Chart::arrange(const PlotData& data, const QRectF& view)
{
    constexpr double longest = 6;
    const auto layOut = [this](const QMargins& around) {
        setMargins(around);
        layout()->setGeometry(geometry());
        layout()->activate();
    };
    QMargins around = usualMargins;
    if (data.raster && !data.raster->inColour())
        around.setRight(qRound(Overlay::gap + colourBarWidth(data.raster->scale, size().height(), font())) +
                        8);
    layOut(around);
    if (const double aspect = view.width() / view.height();
        data.raster && aspect < longest && aspect > 1 / longest) {
        const QSizeF room = plotArea().size();
        const QSize spare = ((room - QSizeF(aspect, 1).scaled(room, Qt::KeepAspectRatio)) / 2).toSize();
        layOut(around + QMargins(spare.width(), spare.height(), spare.width(), spare.height()));
    }
    legend()->layout()->setGeometry(legend()->rect()); // Qt places new entries only if the legend has moved
}

void Chart::addRun(const PlotSeries& series, const QList<QPointF>& points, const QColor& colour,
                   bool inLegend)
{
    QXYSeries* drawn = nullptr;
    if (series.isLine()) {
        drawn = new QLineSeries(this);
        const bool dense = points.size() > 2 * size().width(); // a wide pen would take seconds over it
        drawn->setPen(QPen(
            colour, dense ? 0 : 1.8 * presentationScale(),
            series.pen.value_or(series.style == PlotSeries::Style::Line ? Qt::SolidLine : Qt::DashLine)));
        drawn->setPointsVisible(points.size() == 1 || !series.spans.isEmpty());
        drawn->setMarkerSize(3);
    } else {
        auto* scatter = new QScatterSeries(this);
        const bool round = series.style != PlotSeries::Style::Squares;
        scatter->setMarkerShape(round ? QScatterSeries::MarkerShapeCircle
                                      : QScatterSeries::MarkerShapeRectangle);
        scatter->setMarkerSize((round ? 10 : 8) * presentationScale());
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
