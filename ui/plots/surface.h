#pragma once

#include "ui/plots/legend_box.h"

#include <QMatrix4x4>

class QPainter;

namespace tessera::ui {

/// Looks at the origin from far away, with z upwards. Angles are in degrees.
struct Camera {
    float yaw = -30;
    float pitch = 32; // above the horizon, so that the floor never hides the surface
    float zoom = 1;

    /// To pixels in `area`, and a depth between -1 (near) and 1. It leaves room for labels in type of size
    /// `em`.
    QMatrix4x4 projection(const QRectF& area, double em) const;

    bool operator==(const Camera&) const = default;
};

/// A plot's raster as a lit height field in a box about the origin, with its first row at the back. A second
/// surface follows it in the vertices, as further rows.
struct Surface {
    static constexpr float halfHeight = 0.5F;

    struct Vertex {
        QVector3D position; // z is NaN at a hole
        QVector3D colour;
    };

    /// Takes at most `most` evenly spread rows and columns.
    Surface(const PlotData& plot, int most);

    const Vertex& at(int row, int column) const { return vertices[row * columns + column]; }

    /// The vertices round the cell that starts at a row and a column; nothing if one is a hole. They may lie
    /// above or below the box, which is to cut them.
    std::optional<std::array<unsigned, 4>> cell(int row, int column) const;

    int rows;
    int columns;
    int sheets;
    QPointF half; // the box's reach in x and in y
    std::vector<Vertex> vertices;
};

/// A surface with its title, axes and colour bar, laid out in an area. The plot must outlive it.
class SurfaceChart {
public:
    SurfaceChart(const PlotData& plot, const Camera& camera, const QRectF& area, const QFont& font);

    /// What the title and the colour bar leave.
    QRectF inner() const { return inner_; }

    /// `picture` is the surface alone, drawn through inner(); if it is null, the surface is painted as
    /// polygons. Gives the places of the texts.
    std::vector<LabelPlace> paint(QPainter& painter, const Surface& surface, const Paper& paper,
                                  const QImage& picture) const;

private:
    const PlotData& plot_;
    Camera camera_;
    QFont font_;
    Typeset title_;
    Typeset second_; // the name of the second surface
    QRectF titleBox_;
    QRectF inner_;
};

} // namespace tessera::ui
