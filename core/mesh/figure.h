#pragma once

#include "core/mesh/incidence.h"
#include "core/mesh/measures.h"
#include "core/mesh/space.h"

namespace tessera::mesh {

/// Simplices as the searches for overlaps see them: in three dimensions, less than 2 across and within 8
/// of zero, so that one fixed margin covers the rounding of any of them.
struct Figure {
    std::size_t vertices = 3; // of a cell
    std::vector<Vector> points{};
    std::vector<std::uint32_t> cells{};

    std::size_t size() const { return cells.size() / vertices; }
    Indices cell(std::size_t index) const { return {&cells[index * vertices], vertices}; }

    /// Of a triangle.
    std::array<Vector, 3> corners(std::size_t index) const
    {
        const std::uint32_t* v = &cells[3 * index];
        return {points[v[0]], points[v[1]], points[v[2]]};
    }
};

/// How far a length in a figure may be from the true one, generously.
constexpr double figureMargin = 0x1p-46;

/// Stands for no cell, point, shell or label.
constexpr std::uint32_t none = UINT32_MAX;

/// Moves and scales a mesh of up to three dimensions without rounding. Of more, it gives a shadow: cells
/// that are apart there are apart in the mesh.
Figure figureOf(const Mesh& mesh, const Extent& extent);

/// The plane through three points of a figure. Its front is where they are seen to run anticlockwise.
class Plane {
public:
    Plane(const Vector& a, const Vector& b, const Vector& c) : origin_(a), normal_(cross(b - a, c - a))
    {
        const double first = sizeOf(b - a);
        const double second = sizeOf(c - a);
        doubt_ = figureMargin * first * second;
        doubtPerLength_ = figureMargin * (first + second);
    }

    const Vector& normal() const { return normal_; }

    /// 1 in front, -1 behind, and 0 if the point is so near that rounding might decide.
    int sideOf(const Vector& point) const
    {
        const Vector step = point - origin_;
        const double volume = dot(normal_, step);
        const double doubt = doubt_ + doubtPerLength_ * sizeOf(step);
        return (volume > doubt) - (volume < -doubt);
    }

private:
    static double sizeOf(const Vector& v)
    {
        return std::fabs(v.x) + std::fabs(v.y) + std::fabs(v.z) + figureMargin;
    }

    Vector origin_;
    Vector normal_;
    double doubt_;
    double doubtPerLength_;
};

} // namespace tessera::mesh
