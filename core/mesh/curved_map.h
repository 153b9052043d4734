#pragma once

#include "core/mesh/space.h"

#include <map>
#include <span>

namespace tessera::mesh {

/// A quadrature rule on a part of [0, 1], with the Lagrange polynomials of an even grid at its points.
struct AxisRule {
    struct Point {
        double weight = 1;
        std::array<double, 4> value{1};
        std::array<double, 4> slope{};
    };

    AxisRule(int count, int mapDegree, double from = 0, double to = 1);

    std::vector<Point> points;
};

/// Keeps the Gauss rules on all of [0, 1] that have been asked for.
class AxisRules {
public:
    const AxisRule& operator()(int count, int degree);

private:
    std::map<std::pair<int, int>, AxisRule> rules_;
};

/// A quadrature point of a map.
struct MapSample {
    Vector place;

    /// The measure that the point stands for, with its direction: a tangent, a normal, or a volume along x.
    Vector element;
};

/// For each simplex of a mesh, whether it only stands in for a curved cell.
std::vector<bool> standInsOf(const Mesh& mesh);

/// The polynomial map of a curved cell. Its values are (x - origin) * scale, so that they keep their digits
/// far from zero, and their products stay in range.
class CurvedMap {
public:
    CurvedMap(const Mesh& mesh, const CurvedCells& cells, std::size_t cell, double scale);

    int dimension() const { return dimension_; }
    int degree() const { return degree_; }
    const Vector& origin() const { return origin_; }

    /// Of a solid: the face where the axis `side / 2` has the value `side % 2`.
    CurvedMap face(int side) const;

    /// Of a face: the solid between it and a point. Its volume is positive if the normal points away.
    CurvedMap coneTo(const Vector& apex) const;

    /// Of a face: how far a point of the mesh is from the nearest of its corners, or from their mean.
    double distanceToLandmark(const Vector& point) const;

    /// Gauss's rule with this many points along each axis is exact for the signed moments up to `order`.
    int pointsForOrder(int order) const { return (degree_ * (order + dimension_) + 1) / 2; }

    /// At one point of the unit segment, square or cube, with the weight 1.
    MapSample at(const Vector& parameters) const;

    /// Appends the samples of a product rule. `second` serves the axes after the first.
    void sample(const AxisRule& first, const AxisRule& second, std::vector<MapSample>& samples) const;

private:
    template <class Visit>
    void forEachSample(const std::array<std::span<const AxisRule::Point>, 3>& points, Visit visit) const;

    Vector local(const Vector& point) const { return (point - origin_) * scale_; }

    int dimension_;
    int degree_;
    Vector origin_;
    double scale_;
    std::array<Vector, 64> grid_{};
};

} // namespace tessera::mesh
