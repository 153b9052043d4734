#pragma once

#include "ui/common/plot_data.h"

#include <QPen>

class QPainter;

namespace tessera::ui {

/// The colours that a plot stands on and is lettered in.
struct Paper {
    QColor text = Qt::black;
    QColor ground = Qt::white;

    /// The text's colour, so much of the way from the ground to it.
    QColor tint(double share) const;
};

/// Where a view of the data lies on the paper.
struct Placement {
    QRectF view; // top() is the lowest y
    QRectF area;
    bool xRunsLeft = false;
    bool yRunsDown = false;

    QPointF positionOf(QPointF value) const;
    QPointF valueAt(QPointF position) const;
};

/// Paints what lies inside a plot's axes. It cuts each shape to them, since an SVG file would lose a clip.
class Marks {
public:
    /// Lines and markers are in proportion to `em`, the size of the type.
    Marks(QPainter& painter, const PlotData& data, const Placement& placement, const Paper& paper, double em);

    void paintRaster();
    void paintStrips();
    void paintSeries();
    void paintHandle();

    /// What stands for a series or a strip in the legend.
    void paintSample(std::size_t series, const QRectF& box);
    void paintSample(const Strip& strip, const QRectF& box);

private:
    QColor inkOf(std::size_t series) const;
    QPen penOf(std::size_t series) const;
    void paintLine(std::size_t index);
    void paintBand(std::size_t index);
    void paintBars(std::size_t index);
    void paintMarkers(std::size_t index);
    void paintSpecks(std::size_t index, const QList<qsizetype>& kept);
    void paintMarker(const PlotSeries& series, QPointF at, double radius, const QColor& ink);

    QPainter& painter_;
    const PlotData& data_;
    Placement placement_;
    Paper paper_;
    double unit_;      // 1 beside type of 12 pixels
    double sharpness_; // the pixels of an image to each unit of length
};

} // namespace tessera::ui
