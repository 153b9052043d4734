#pragma once

#include "ui/common/plot_data.h"

#include <QChart>

class QValueAxis;

namespace tessera::ui {

class LabelledAxis;
class Overlay;

/// Draws PlotData, on the screen and in exports.
class Chart : public QChart {
public:
    Chart();

    /// Takes this size and shows a view of the data, with as much detail as that holds. Images get
    /// `sharpness` pixels to each unit of length.
    void display(const PlotData& data, const QRectF& view, QSizeF pixels, double sharpness);

    void applyPalette(const QPalette& colours);
    void applyFont(const QFont& plain);

private:
    void labelAxes(const PlotData& data, const QRectF& view);
    void arrange(const PlotData& data, const QRectF& view);
    void addRun(const PlotSeries& series, const QList<QPointF>& points, const QColor& colour, bool inLegend);

    QValueAxis* x_;
    QValueAxis* y_;
    Overlay* overlay_;
    LabelledAxis* labelledX_ = nullptr;
    LabelledAxis* labelledY_ = nullptr;
    QColor text_ = Qt::black;
    QColor background_ = Qt::white;
};

} // namespace tessera::ui
