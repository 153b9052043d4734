#pragma once

#include "ui/models/plot_data.h"

namespace tessera::ui {

/// Throws InputError unless the name ends in .png, .svg, .pdf or .csv.
void checkPlotExtension(const QString& path);

/// Saves a view of the plot, dark on white, or for .csv all of its data. The file appears whole or not at
/// all.
void exportPlot(const PlotData& data, const QRectF& view, const QString& path);

} // namespace tessera::ui
