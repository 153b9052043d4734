#pragma once

#include "core/script/drawing.h"
#include "ui/common/plot_data.h"

namespace tessera::ui {

/// What a script drew, with a plot for each panel. It belongs on a worker thread, and throws InputError for a
/// colour or a colour map that is unknown.
std::vector<PlotData> plotsOf(const std::vector<array::Panel>& panels, const Progress& progress = {});

} // namespace tessera::ui
