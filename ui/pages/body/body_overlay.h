#pragma once

#include "ui/pages/body/body_frame.h"

class QPainter;

namespace tessera::ui {

/// What the title, the legend and the colour bar leave of an area for the body.
QRectF bodyArea(const QRectF& area, const BodyResult& result, const QFont& font);

/// Paints a frame's picture in bodyArea(), and over it the centroid, the axes, the ellipsoid's lines, the
/// picked simplex and all the text.
void paintBody(QPainter& painter, const QRectF& area, const BodyFrame& frame, const QImage& picture,
               std::optional<std::uint32_t> picked, const std::optional<QString>& ownTitle);

} // namespace tessera::ui
