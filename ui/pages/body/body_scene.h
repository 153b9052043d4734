#pragma once

#include "core/mesh/space.h"
#include "ui/pages/body/body_inputs.h"

#include <QVector4D>

namespace tessera::ui {

struct Facet {
    std::array<QVector3D, 3> corners;
    std::uint32_t simplex;
    std::uint8_t innerSides = 0; // bit k: the side opposite corner k is no edge
    std::uint8_t creases = 0;    // bit k: the surface bends sharply there, or ends
};

struct Stroke {
    std::array<QVector3D, 2> ends;
    std::uint32_t simplex;
};

/// What there is to draw of a body, in its first three coordinates, scaled to fit a ball of radius 1.
class BodyScene {
public:
    /// One level of detail.
    struct Shapes {
        std::vector<Facet> facets; // a solid's are wound outwards
        std::vector<Stroke> strokes;
    };

    BodyScene(const mesh::Mesh& mesh, const mesh::Body& body, const Progress& progress);

    QVector3D place(const mesh::Vector& point) const;
    float placeLength(double length) const { return static_cast<float>(length / radius_); }

    /// A cut takes away the points p whose product with (p, 1) is positive.
    QVector4D plane(const Cut& cut) const;

    /// Where the plane lies, in the body's own coordinates.
    double coordinateOf(const Cut& cut) const;

    /// Where a cut goes through tetrahedra.
    std::vector<Facet> section(const Cut& cut) const;

    /// The simplex that is seen at a position in `area`.
    std::optional<std::uint32_t> pick(const Orbit& orbit, const Cut& cut, const QRectF& area,
                                      QPointF position) const;

    Orbit home;
    bool solid = false;
    float bottom = 0; // the lowest z
    float top = 0;
    Shapes fine;
    std::optional<Shapes> coarse; // of a large body, to show while it moves
    std::vector<Stroke> openEdges;
    std::vector<Stroke> flatEdges;
    bool thinned = false; // there was too much overlap to draw it all

private:
    struct Tetrahedron {
        std::array<QVector3D, 4> corners;
        std::uint32_t simplex;
    };

    void addPieces(const mesh::Body& body, const Progress& progress);
    void markCreases(const mesh::Mesh& triangles, const Progress& progress);
    void addEdges(const mesh::Mesh& mesh, std::size_t cell, std::uint32_t simplex,
                  std::vector<Stroke>& strokes) const;

    mesh::Box box_;
    double radius_ = 1;
    std::vector<Tetrahedron> tetrahedra_;
};

/// What a cut's plane leaves of a stroke.
std::optional<Stroke> clipped(Stroke stroke, const QVector4D& plane);

inline float heightOver(const QVector4D& plane, const QVector3D& p)
{
    return plane.x() * p.x() + plane.y() * p.y() + plane.z() * p.z() + plane.w();
}

} // namespace tessera::ui
