#pragma once

#include <QList>
#include <QPointF>

#include <functional>
#include <span>

namespace tessera::ui {

/// Where heights on a grid cross a level: whole curves, with a NaN point after each. The heights go by rows,
/// and `place` gives the coordinates of each. A cell with a corner that is not finite has no line.
QList<QPointF> contourLines(std::span<const double> heights, std::int64_t columns, double level,
                            const std::function<QPointF(std::int64_t index)>& place);

} // namespace tessera::ui
