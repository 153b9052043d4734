#pragma once

#include "ui/pages/body/body_frame.h"

#include <QTransform>

namespace tessera::ui {

/// Takes the unit circle to the outline of the ellipsoid in `area`. Nothing if that has no width.
std::optional<QTransform> outlineOfEllipsoid(const BodyFrame& frame, const QRectF& area);

/// Puts behind the facets of a picture the ellipsoid's glass, and behind that the shadow on the ground.
void paintBackdrop(QImage& image, const BodyFrame& frame, const Progress& progress);

} // namespace tessera::ui
