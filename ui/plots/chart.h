#pragma once

#include "ui/common/ticks.h"
#include "ui/plots/legend_box.h"

namespace tessera::ui {

/// A view of a plot, laid out in an area so that no text is cut. It serves the screen and exports alike.
class Chart {
public:
    /// The data must outlive it. `whole` is the view before any zoom, whose shape the axes keep if their
    /// units are equal.
    Chart(const PlotData& data, const QRectF& view, const QRectF& whole, const QRectF& area,
          const QFont& font);

    const Placement& placement() const { return placement_; }

    /// The titles have their places also where they are empty.
    std::vector<LabelPlace> labels() const;

    void paint(QPainter& painter, const Paper& paper) const;

private:
    struct Axis {
        Typeset title{};
        std::vector<double> values{};
        std::vector<Typeset> labels{};
        QSizeF largest{0, 0}; // of the labels
    };

    Axis axisOf(bool alongX, double length) const;
    Axis fittingXAxis(double length) const;
    void keepShape(const QRectF& whole);
    void placeLegend();
    void paintGrid(QPainter& painter, const Paper& paper) const;
    void paintAxes(QPainter& painter, const Paper& paper) const;

    const PlotData& data_;
    QRectF outer_;
    QFont font_;
    double em_;
    Placement placement_;
    Typeset title_;
    LegendBox legend_;
    Axis x_;
    Axis y_;
    double barWidth_ = 0; // of the colour bar, with its gap
    QRectF titleBox_;
    QRectF xTitleBox_;
    QRectF yTitleBox_;
};

} // namespace tessera::ui
