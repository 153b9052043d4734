#include "ui/plots/overlay.h"

#include "ui/plots/colour_bar.h"

#include <QPainter>

namespace tessera::ui {

// Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
QColor seriesColour(std::size_t index)
{
    constexpr QRgb colours[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};
    return colours[index % std::size(colours)];
}

Overlay::Overlay(QGraphicsItem* chart) : QGraphicsItem(chart)
{
    constexpr double aboveTheGrid = 5;
    setZValue(aboveTheGrid);
}

void Overlay::setScene(const Scene& scene)
{
    prepareGeometryChange();
    scene_ = scene;
    bounds_ = parentItem()->boundingRect();
    dots_.clear();
    image_ = {};
    if (scene_.area.isEmpty())
        return;
    if (scene_.data.raster)
        image_ = scene_.data.raster->render(scene_.view, (scene_.area.size() * scene_.sharpness).toSize());
    else
        prepareDots();
    update();
}

QPointF Overlay::place(QPointF value) const
{
    const QRectF& view = scene_.view;
    const QRectF& area = scene_.area;
    return {area.left() + (value.x() - view.left()) / view.width() * area.width(),
            area.bottom() - (value.y() - view.top()) / view.height() * area.height()};
}

void Overlay::prepareDots()
{
    constexpr qsizetype mostShapes = 4000;
    qsizetype count = 0;
    for (const PlotSeries& series : scene_.data.series) {
        dots_.push_back(series.style == PlotSeries::Style::Dots
                            ? thin(series, scene_.view, scene_.area.size()).constFirst()
                            : QList<QPointF>());
        count += dots_.back().size();
    }
    if (count <= mostShapes)
        return;

    image_ = QImage((scene_.area.size() * scene_.sharpness).toSize(), QImage::Format_ARGB32_Premultiplied);
    image_.fill(Qt::transparent);
    const int side = qRound(2 * scene_.sharpness);
    for (std::size_t k = 0; k < dots_.size(); ++k) {
        const QRgb colour = seriesColour(k).rgb();
        for (const QPointF dot : dots_[k]) {
            const QPoint corner =
                ((place(dot) - scene_.area.topLeft() - QPointF(1, 1)) * scene_.sharpness).toPoint();
            const QRect patch = QRect(corner, QSize(side, side)) & image_.rect();
            for (int y = patch.top(); y <= patch.bottom(); ++y)
                std::fill_n(reinterpret_cast<QRgb*>(image_.scanLine(y)) + patch.left(), patch.width(),
                            colour);
        }
    }
    dots_.clear();
}

void Overlay::paintBars(QPainter& painter, const PlotSeries& series) const
{
    for (qsizetype k = 0; k < series.points.size(); ++k) {
        const QPointF top = series.points[k];
        const double foot = series.spans.value(k).first;
        QRectF bar(place(top - QPointF(series.barWidth / 2, 0)),
                   place({top.x() + series.barWidth / 2, foot}));
        const double inset = bar.width() > 4 ? 0.5 : -0.25; // thin bars overlap, so that no seams show
        bar.adjust(inset, top.y() > foot && bar.height() < 1 ? -1 : 0, -inset, 0);
        if (bar.intersects(scene_.area))
            painter.drawRect(bar & scene_.area);
    }
}

// Cut to the area here, since an SVG file would lose a clip.
void Overlay::paintBand(QPainter& painter, const PlotSeries& series) const
{
    QPolygonF band;
    for (qsizetype k = 0; k < series.spans.size(); ++k)
        if (const auto [low, high] = series.spans[k]; isFinite({low, high})) {
            band.append(place({series.points[k].x(), low}));
            band.prepend(place({series.points[k].x(), high}));
        }
    if (band.isEmpty())
        return;
    QColor faint = painter.brush().color();
    faint.setAlpha(28);
    painter.setBrush(faint);
    painter.drawPolygon(band.intersected(scene_.area));
}

void Overlay::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*)
{
    if (!image_.isNull())
        painter->drawImage(scene_.area, image_);
    painter->setPen(Qt::NoPen);
    for (std::size_t k = 0; k < scene_.data.series.size(); ++k) {
        painter->setBrush(seriesColour(scene_.data.series[k].colour.value_or(k)));
        if (scene_.data.series[k].isLine())
            paintBand(*painter, scene_.data.series[k]);
        if (scene_.data.series[k].style == PlotSeries::Style::Bars)
            paintBars(*painter, scene_.data.series[k]);
        if (k < dots_.size()) {
            const double radius = dots_[k].size() > 300 ? 2 : 3.5;
            for (const QPointF dot : dots_[k])
                painter->drawEllipse(place(dot), radius, radius);
        }
    }
    if (const auto& raster = scene_.data.raster; raster && !raster->inColour()) {
        painter->setPen(scene_.text);
        painter->setFont(scene_.font);
        paintColourBar(*painter, scene_.area.translated(scene_.area.width() + gap, 0), raster->scale);
    }
}

} // namespace tessera::ui
