#pragma once

#include <QColor>
#include <QMatrix4x4>

/// How a body's surface is lit, and seen through its ellipsoid. The shaders in body_renderer.cpp do the same.
namespace tessera::ui {

/// The lights go with the viewer: a key from the upper left, a weak fill from the right, and the sky.
/// `normal` is a unit vector in the viewer's frame, with z towards the viewer, and may point either way.
inline QVector3D litColour(QVector3D colour, QVector3D normal)
{
    const QVector3D n = normal.z() < 0 ? -normal : normal;
    const float key = std::max(0.0F, QVector3D::dotProduct(n, {-0.55F, 0.45F, 0.7F}));
    const float fill = std::max(0.0F, QVector3D::dotProduct(n, {0.8F, -0.1F, 0.59F}));
    const float gloss = std::pow(std::max(0.0F, QVector3D::dotProduct(n, {-0.3F, 0.24F, 0.923F})), 24.0F);
    return colour * (0.46F + 0.06F * n.y() + 0.55F * key + 0.16F * fill) +
           QVector3D(0.12F, 0.12F, 0.12F) * gloss;
}

/// The equivalent ellipsoid as a skin of tinted glass.
struct Glass {
    QMatrix4x4 toBall; // from the scene to where the ellipsoid is the unit ball
    QVector3D outward; // the unit vector towards the viewer, there

    /// For a ray that passes the ball's centre at a distance whose square is given. Glass seen edge-on is
    /// denser.
    static float opacityAt(float distanceSquared)
    {
        const float slant = 1 - std::sqrt(std::max(0.0F, 1 - distanceSquared));
        return 0.12F + 0.4F * slant * slant;
    }

    /// Of what lies between the viewer and a point, which is given where the ellipsoid is the ball.
    float opacityBefore(const QVector3D& point) const
    {
        const float along = QVector3D::dotProduct(point, outward);
        const float distanceSquared = point.lengthSquared() - along * along;
        return distanceSquared < 1 && along < std::sqrt(1 - distanceSquared) ? opacityAt(distanceSquared) : 0;
    }
};

} // namespace tessera::ui
