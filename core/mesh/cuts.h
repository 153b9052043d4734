#pragma once

#include "core/mesh/exact.h"

#include <optional>

/// Where triangles cross, and the pieces that this leaves of each. All of it is in a triangle's own
/// coordinates, in which a cut is as well defined for faces that nearly coincide as for any others.
namespace tessera::mesh {

/// The point a + u (b - a) + v (c - a) of the triangle abc.
struct Spot {
    double u = 0;
    double v = 0;
};

/// A line across a triangle, as the zeros of a function whose slope is about 1.
struct CutLine {
    double atZero = 0;
    double perU = 0;
    double perV = 0;

    double at(const Spot& spot) const { return atZero + perU * spot.u + perV * spot.v; }
};

/// The stretch of a line along which another triangle passes through this one. It may be a little too long.
struct TriangleCut {
    CutLine line;
    std::array<Spot, 2> ends;
    std::uint32_t by = none; // the other triangle
};

/// The cut in each of two triangles, if they cross.
std::optional<std::array<TriangleCut, 2>> crossingOf(const Figure& triangles, const NudgedPoints& points,
                                                     std::uint32_t first, std::uint32_t second);

/// A convex part of a triangle that no cut passes through.
struct TrianglePiece {
    std::span<const Spot> corners; // anticlockwise
    Spot middle;

    /// All triangles that may lie between its middle and that of the piece before, unless either is too thin
    /// to say.
    std::optional<Indices> between;
};

/// Visits the pieces of a triangle, but for slivers as thin as its rounding.
void forEachPiece(std::vector<TriangleCut> cuts, const std::function<void(const TrianglePiece&)>& visit);

/// How much of its triangle a polygon covers.
double shareOf(std::span<const Spot> polygon);

} // namespace tessera::mesh
