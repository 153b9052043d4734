#pragma once

#include "ui/common/plot_data.h"

#include <QColor>
#include <QFont>
#include <QGraphicsItem>
#include <QImage>

namespace tessera::ui {

QColor seriesColour(std::size_t index);

/// Paints on a chart what Qt Charts cannot, or not in such numbers: dots, bars, bands and a raster.
class Overlay : public QGraphicsItem {
public:
    /// Between the plot area and the colour bar.
    static constexpr double gap = 14;

    /// What to paint, and how.
    struct Scene {
        PlotData data;
        QRectF view;
        QRectF area;          // where the view lies on the chart
        double sharpness = 1; // the pixels of an image to each unit of length
        QColor text;
        QFont font;
    };

    explicit Overlay(QGraphicsItem* chart);

    void setScene(const Scene& scene);

    QRectF boundingRect() const override { return bounds_; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) override;

private:
    QPointF place(QPointF value) const;
    void prepareDots();
    void paintBand(QPainter& painter, const PlotSeries& series) const;
    void paintBars(QPainter& painter, const PlotSeries& series) const;

    Scene scene_;
    QRectF bounds_;
    QImage image_;                     // the raster, or dots that are too many to paint one by one
    std::vector<QList<QPointF>> dots_; // of each series
};

} // namespace tessera::ui
