#pragma once

#include "ui/models/plot_data.h"

#include <QChart>

class QValueAxis;

namespace tessera::ui {

/// Draws PlotData, on the screen and in exports.
class Chart : public QChart {
public:
    Chart();

    /// Shows a view of the data, with as much detail as so many pixels can hold.
    void display(const PlotData& data, const QRectF& view, QSizeF pixels);

    void applyPalette(const QPalette& colours);

private:
    void addRun(const PlotSeries& series, const QList<QPointF>& points, const QColor& colour, bool inLegend);

    QValueAxis* x_;
    QValueAxis* y_;
    QColor background_ = Qt::white;
};

} // namespace tessera::ui
