#pragma once

#include "core/mesh/mesh.h"

#include <algorithm>
#include <array>
#include <cmath>

/// Points and boxes in three dimensions.
namespace tessera::mesh {

struct Vector {
    double x = 0;
    double y = 0;
    double z = 0;

    double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    Vector operator+(const Vector& b) const { return {x + b.x, y + b.y, z + b.z}; }
    Vector operator-(const Vector& b) const { return {x - b.x, y - b.y, z - b.z}; }
    Vector operator*(double s) const { return {x * s, y * s, z * s}; }
};

inline double dot(const Vector& a, const Vector& b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vector cross(const Vector& a, const Vector& b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double length(const Vector& a)
{
    return std::sqrt(dot(a, a));
}

/// The first three coordinates, with zeros for those that the mesh lacks.
inline Vector pointOf(const Mesh& mesh, std::size_t point)
{
    const int d = mesh.shape.dimension;
    const double* p = &mesh.points[point * d];
    return {p[0], d > 1 ? p[1] : 0, d > 2 ? p[2] : 0};
}

inline std::array<Vector, 3> cornersOf(const Mesh& triangles, std::size_t index)
{
    const std::uint32_t* v = &triangles.cells[3 * index];
    return {pointOf(triangles, v[0]), pointOf(triangles, v[1]), pointOf(triangles, v[2])};
}

/// Starts empty.
struct Box {
    Vector low{INFINITY, INFINITY, INFINITY};
    Vector high{-INFINITY, -INFINITY, -INFINITY};

    void add(const Vector& p) { add(Box{p, p}); }
    void add(const Box& b)
    {
        low = {std::min(low.x, b.low.x), std::min(low.y, b.low.y), std::min(low.z, b.low.z)};
        high = {std::max(high.x, b.high.x), std::max(high.y, b.high.y), std::max(high.z, b.high.z)};
    }

    Vector centre() const { return low * 0.5 + high * 0.5; }
    Box grown(double by) const { return {low - Vector{by, by, by}, high + Vector{by, by, by}}; }

    bool meets(const Box& b) const
    {
        return low.x <= b.high.x && low.y <= b.high.y && low.z <= b.high.z && b.low.x <= high.x &&
               b.low.y <= high.y && b.low.z <= high.z;
    }
};

} // namespace tessera::mesh
