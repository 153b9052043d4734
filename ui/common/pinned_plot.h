#pragma once

#include "ui/common/plot_data.h"

#include <QJsonObject>

namespace tessera::ui {

/// A plot's series and raster, as a workspace holds them. A series of more than 50,000 points is thinned to
/// what can be seen of it, and a raster to 400 rows and columns.
QJsonObject pinOf(const PlotData& plot);

/// What is damaged is left out.
PlotData pinnedPlot(const QJsonObject& pin);

} // namespace tessera::ui
