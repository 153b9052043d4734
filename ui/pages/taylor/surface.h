#pragma once

#include "ui/common/plot_data.h"

#include <QMatrix4x4>

class QColor;
class QPainter;

namespace tessera::ui {

/// Looks at the origin from far away, with z upwards. Angles are in degrees.
struct Camera {
    float yaw = -30;
    float pitch = 32; // above the horizon, so that the floor never hides the surface
    float zoom = 1;

    /// To pixels in `area`, and a depth between -1 (near) and 1.
    QMatrix4x4 projection(const QRectF& area) const;

    bool operator==(const Camera&) const = default;
};

/// A raster as a lit height field in a box about the origin. Its first row is at the back.
struct Surface {
    static constexpr float halfHeight = 0.5F;

    struct Vertex {
        QVector3D position; // z is NaN at a hole
        QVector3D colour;
    };

    /// Takes at most `most` evenly spread rows and columns.
    Surface(const Raster& raster, int most);

    const Vertex& at(int row, int column) const { return vertices[row * columns + column]; }

    /// The vertices round the cell that starts at a row and a column; nothing if one is a hole.
    std::optional<std::array<unsigned, 4>> cell(int row, int column) const;

    int rows;
    int columns;
    QPointF half; // the box's reach in x and in y
    std::vector<Vertex> vertices;
};

/// Paints a plot's raster as a surface with its title, axes and colour bar. `picture` is the surface
/// alone, drawn through surfaceArea(); if it is null, the surface is painted as polygons.
void paintSurface(QPainter& painter, const QRectF& area, const PlotData& plot, const Surface& surface,
                  const Camera& camera, const QColor& ink, const QImage& picture);

/// What the title and the colour bar leave of an area.
QRectF surfaceArea(const QRectF& area);

} // namespace tessera::ui
