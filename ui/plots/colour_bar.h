#pragma once

#include "ui/common/colour_map.h"

class QFont;
class QPainter;
class QRectF;

namespace tessera::ui {

/// The room that a colour bar of this height takes, with its labels.
double colourBarWidth(const ColourScale& scale, double height, const QFont& font);

/// Paints a scale upright at the left of `area`, with labels in the painter's pen and font.
void paintColourBar(QPainter& painter, const QRectF& area, const ColourScale& scale);

} // namespace tessera::ui
