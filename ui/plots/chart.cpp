#include "ui/plots/chart.h"

#include "ui/plots/colour_bar.h"

#include <QPainter>

namespace tessera::ui {
namespace {

// In units of the type's size.
constexpr double outerMargin = 0.6;
constexpr double tickLength = 0.3;
constexpr double labelGap = 0.55;

// A level or upright line, which keeps to whole pixels on a screen so that it is sharp.
void paintRule(QPainter& painter, const QLineF& line)
{
    const bool smooth = painter.testRenderHint(QPainter::Antialiasing);
    painter.setRenderHint(QPainter::Antialiasing, painter.device()->devType() != QInternal::Widget);
    painter.drawLine(line);
    painter.setRenderHint(QPainter::Antialiasing, smooth);
}

// The places of 2 to 9 in each decade, if there are few decades.
std::vector<double> minorLogTicks(double low, double high)
{
    std::vector<double> values;
    if (high - low > 7 || high - low < 0.8 || std::fabs(low) > 1000)
        return values;
    for (auto decade = static_cast<int>(std::floor(low)); decade < high; ++decade)
        for (int factor = 2; factor < 10; ++factor)
            if (const double value = decade + std::log10(factor); value > low && value < high)
                values.push_back(value);
    return values;
}

} // namespace

Chart::Chart(const PlotData& data, const QRectF& view, const QRectF& whole, const QRectF& area,
             const QFont& font)
    : data_(data), outer_(area), font_(scalableFont(font)), em_(font_.pixelSize()),
      placement_{view, {}, data.xRunsLeft(), data.yRunsDown()}
{
    const double margin = outerMargin * em_;
    QRectF& room = placement_.area = area.adjusted(margin, margin, -margin, -margin);
    QFont bold = font_;
    bold.setBold(true);
    title_ = Typeset(data.title, bold, room.width());
    if (data.legend == Legend::Above)
        legend_ = LegendBox(data, font_, {room.width(), room.height() / 3}, true);
    else if (data.legend != Legend::None)
        legend_ =
            LegendBox(data, font_, {0.45 * room.width(), room.height() - title_.height() - 4 * em_}, false);
    const double legendHeight = data.legend == Legend::Above ? legend_.size().height() : 0;
    room.setTop(room.top() + title_.height() + legendHeight +
                (title_.height() > 0 && legendHeight > 0 ? 0.7 : 0.5) * em_);
    if (data.legend == Legend::Beside && !legend_.size().isEmpty())
        room.setRight(room.right() - legend_.size().width() - em_);

    // Each axis takes room from the other, so the first round only estimates.
    const QRectF free = room;
    room.adjust(4 * em_, 0, 0, -3 * em_);
    for (int round = 0; round < 3; ++round) {
        y_ = axisOf(false, room.height());
        x_ = fittingXAxis(room.width());
        barWidth_ = data.colourBar() ? em_ + colourBarWidth(*data.colourBar(), room.height(), font_) : 0;
        const double yLabels = std::max(y_.largest.width(), 1.6 * em_) + labelGap * em_;
        const double xLabels = x_.largest.height() + labelGap * em_;
        const double overhang = data.categories.isEmpty() ? std::max(x_.largest.width() / 2, em_) : 0;
        const double left = yLabels + (y_.title.height() > 0 ? y_.title.height() + 0.3 * em_ : 0);
        room = free.adjusted(std::max(left, overhang), 0, -std::max(barWidth_, overhang),
                             -xLabels - x_.title.height());
        room.setSize(room.size().expandedTo({em_, em_}));
        keepShape(whole);
        yTitleBox_ = {room.left() - left, room.top(), std::max(y_.title.height(), 0.5 * em_), room.height()};
        xTitleBox_ = {room.left(), room.bottom() + xLabels, room.width(), x_.title.height()};
    }
    const double half = title_.width() / 2;
    const double middle =
        std::max(area.left() + margin + half, std::min(room.center().x(), area.right() - margin - half));
    titleBox_ = {middle - half, area.top() + margin + room.top() - free.top(), 2 * half, title_.height()};
    placeLegend();
}

Chart::Axis Chart::axisOf(bool alongX, double length) const
{
    const QRectF& view = placement_.view;
    const double low = alongX ? view.left() : view.top();
    const double high = alongX ? view.right() : view.bottom();
    const double count = length / em_ / (alongX ? 5.5 : 3);
    AxisText text{alongX ? data_.xTitle : data_.yTitle, {}};
    double labelWidth = INFINITY;
    if (alongX && !data_.categories.isEmpty()) {
        labelWidth = 0.96 * length / std::max(high - low, 1.0);
        for (int k = 0; k < data_.categories.size(); ++k)
            if (k >= low && k <= high)
                text.ticks.push_back({1.0 * k, data_.categories[k]});
    } else if (alongX ? data_.logX : data_.logY) {
        text.ticks = logTicksBetween(low, high, count);
    } else {
        text = plainAxis(text.title, low, high, count, data_.wholeX && (alongX || data_.raster));
    }

    // A title may be longer than its axis, as far as the figure reaches to both sides of the axis's middle.
    const QRectF& area = placement_.area;
    const double reach =
        alongX ? std::min(area.center().x() - outer_.left(), outer_.right() - area.center().x())
               : std::min(area.center().y() - outer_.top(), outer_.bottom() - area.center().y());
    Axis axis{Typeset(text.title, font_, 2 * reach - em_, 2)};
    for (const Tick& tick : text.ticks) {
        axis.values.push_back(tick.value);
        axis.largest =
            axis.largest.expandedTo(axis.labels.emplace_back(tick.label, font_, labelWidth).size());
    }
    return axis;
}

// Long labels need fewer ticks.
Chart::Axis Chart::fittingXAxis(double length) const
{
    Axis axis = axisOf(true, length);
    for (const double share : {0.6, 0.35}) {
        const bool crowded =
            (axis.largest.width() + 0.6 * em_) * (std::ssize(axis.labels) - 1) > 0.9 * length;
        if (crowded && data_.categories.isEmpty())
            axis = axisOf(true, share * length);
    }
    return axis;
}

void Chart::keepShape(const QRectF& whole)
{
    constexpr double longest = 6;
    const double aspect = whole.width() / whole.height();
    if (!data_.equalUnits.value_or(data_.raster && aspect < longest && aspect > 1 / longest))
        return;
    QRectF& room = placement_.area;
    const QPointF centre = room.center();
    room.setSize(QSizeF(aspect, 1).scaled(room.size(), Qt::KeepAspectRatio).expandedTo({em_, em_}));
    room.moveCenter(centre);
}

void Chart::placeLegend()
{
    const QRectF& area = placement_.area;
    const QSizeF size = legend_.size();
    const double inset = 0.8 * em_;
    const bool left = data_.legend == Legend::UpperLeft || data_.legend == Legend::LowerLeft;
    const bool upper = data_.legend == Legend::UpperLeft || data_.legend == Legend::UpperRight;
    if (data_.legend == Legend::Above)
        legend_.moveTo({std::min(area.center().x() - size.width() / 2,
                                 outer_.right() - outerMargin * em_ - size.width()),
                        area.top() - size.height() - 0.4 * em_});
    else if (data_.legend == Legend::Beside)
        legend_.moveTo({area.right() + std::max(barWidth_, em_) + em_, area.top()});
    else
        legend_.moveTo({left ? area.left() + inset : area.right() - inset - size.width(),
                        upper ? area.top() + inset : area.bottom() - inset - size.height()});
}

std::vector<LabelPlace> Chart::labels() const
{
    std::vector<LabelPlace> places = legend_.labels();
    const QRectF& area = placement_.area;
    const QRectF top(area.left(), outer_.top(), area.width(), std::min(area.top() - outer_.top(), 1.5 * em_));
    places.push_back({LabelPlace::Kind::Title, titleBox_.isEmpty() ? top : titleBox_});
    places.push_back({LabelPlace::Kind::X, xTitleBox_.adjusted(0, 0, 0, outerMargin * em_)});
    places.push_back({LabelPlace::Kind::Y, yTitleBox_.adjusted(-outerMargin * em_, 0, 0, 0)});
    return places;
}

void Chart::paintGrid(QPainter& painter, const Paper& paper) const
{
    const QRectF& area = placement_.area;
    const auto rules = [&](const std::vector<double>& xs, const std::vector<double>& ys, double share) {
        painter.setPen(QPen(paper.tint(share), em_ / 14));
        for (const double value : xs)
            if (const double x = placement_.positionOf({value, 0}).x(); x > area.left() && x < area.right())
                paintRule(painter, {x, area.top(), x, area.bottom()});
        for (const double value : ys)
            if (const double y = placement_.positionOf({0, value}).y(); y > area.top() && y < area.bottom())
                paintRule(painter, {area.left(), y, area.right(), y});
    };
    const std::vector<double> none;
    if (data_.grid.value_or(!data_.raster))
        rules(data_.categories.isEmpty() ? x_.values : none, y_.values, 0.11);
    if (data_.originLines)
        rules(data_.logX ? none : std::vector{0.0}, data_.logY ? none : std::vector{0.0}, 0.55);
}

void Chart::paintAxes(QPainter& painter, const Paper& paper) const
{
    const QRectF& area = placement_.area;
    const QRectF& view = placement_.view;
    const auto xOf = [&](double value) { return placement_.positionOf({value, 0}).x(); };
    const auto yOf = [&](double value) { return placement_.positionOf({0, value}).y(); };
    const auto ticks = [&](const std::vector<double>& xs, const std::vector<double>& ys, double length) {
        for (const double x : xs)
            paintRule(painter, {xOf(x), area.bottom(), xOf(x), area.bottom() + length});
        for (const double y : ys)
            paintRule(painter, {area.left() - length, yOf(y), area.left(), yOf(y)});
    };
    painter.setPen(QPen(paper.tint(0.55), em_ / 14));
    paintRule(painter, {area.topLeft(), area.bottomLeft()});
    paintRule(painter, {area.bottomLeft(), area.bottomRight()});
    ticks(x_.values, y_.values, tickLength * em_);
    ticks(data_.logX ? minorLogTicks(view.left(), view.right()) : std::vector<double>(),
          data_.logY ? minorLogTicks(view.top(), view.bottom()) : std::vector<double>(),
          0.6 * tickLength * em_);

    painter.setPen(paper.text);
    for (std::size_t k = 0; k < x_.labels.size(); ++k)
        x_.labels[k].paint(painter, {xOf(x_.values[k]), area.bottom() + 0.4 * em_, 0, x_.labels[k].height()});
    for (std::size_t k = 0; k < y_.labels.size(); ++k)
        y_.labels[k].paint(painter, {area.left() - labelGap * em_, yOf(y_.values[k]), 0, 0}, Qt::AlignRight);
    title_.paint(painter, titleBox_);
    x_.title.paint(painter, xTitleBox_);
    painter.save();
    painter.translate(yTitleBox_.center());
    painter.rotate(-90);
    y_.title.paint(painter, {});
    painter.restore();
}

void Chart::paint(QPainter& painter, const Paper& paper) const
{
    const QRectF& area = placement_.area;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(font_);
    Marks marks(painter, data_, placement_, paper, em_);
    marks.paintRaster();
    paintGrid(painter, paper);
    marks.paintStrips();
    marks.paintSeries();
    paintAxes(painter, paper);
    if (data_.colourBar())
        paintColourBar(painter, area.translated(area.width() + em_, 0), *data_.colourBar());
    if (data_.legend > Legend::Beside && !legend_.size().isEmpty()) {
        QColor backing = paper.ground;
        backing.setAlpha(225);
        painter.setPen(QPen(paper.tint(0.2), em_ / 14));
        painter.setBrush(backing);
        painter.drawRect(legend_.box().adjusted(-0.4 * em_, -0.2 * em_, 0.4 * em_, 0.2 * em_));
    }
    legend_.paint(painter, marks, paper);
    marks.paintHandle();
    painter.restore();
}

} // namespace tessera::ui
