#pragma once

#include "core/mesh/figure.h"

namespace tessera::mesh {

/// A point of a figure, in whole units of 2^-104.
using ExactPoint = std::array<__int128_t, 3>;

/// A figure's points, each moved at random by far less than a double can show. No four of them then lie in
/// a plane, so faces that touch or coincide need no rules of their own: they miss each other or they cross.
/// Moments are continuous in the points, and do not notice.
class NudgedPoints {
public:
    /// The points of one shell move mostly together, so that few of its flat faces become wavy enough to cut
    /// another shell's. `shellOf` has a number for each triangle.
    NudgedPoints(const Figure& triangles, Indices shellOf);

    ExactPoint operator[](std::uint32_t point) const;

private:
    const Figure& figure_;
    std::vector<std::uint32_t> shells_; // one for each point
};

ExactPoint exactly(const Vector& point);
Vector rounded(const ExactPoint& point);

/// a + u (b - a) + v (c - a), to within a few units, for u and v between 0 and 1.
ExactPoint pointWithin(const ExactPoint& a, const ExactPoint& b, const ExactPoint& c, double u, double v);

/// The plane through three exact points.
class ExactPlane {
public:
    ExactPlane(const ExactPoint& a, const ExactPoint& b, const ExactPoint& c);

    /// In proportion to the point's height over the plane, and right to rounding however small it is.
    double heightOf(const ExactPoint& point) const;

    /// A whole number in two's complement, with its lowest 64 bits first.
    using Wide = std::array<std::uint64_t, 5>;

private:
    ExactPoint origin_;
    std::array<Wide, 3> normal_;
};

} // namespace tessera::mesh
