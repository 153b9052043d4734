#pragma once

#include "ui/common/plot_data.h"
#include "ui/plots/figure.h"

#include <QImage>

namespace tessera::ui {

/// A view of a plot, with all of its data.
Figure figureOf(const PlotData& data, const QRectF& view);

/// What a PNG export holds.
QImage imageOf(const Figure& figure);

/// Throws InputError unless the name ends in .png, .svg, .pdf or .csv.
void checkPlotExtension(const QString& path);

/// Saves the picture, or for .csv the data. The file appears whole or not at all.
void exportFigure(const Figure& figure, const QString& path);

} // namespace tessera::ui
