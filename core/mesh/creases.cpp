#include "core/mesh/creases.h"

#include "core/mesh/incidence.h"
#include "core/mesh/space.h"
#include "core/mesh/weld.h"

#include <cmath>
#include <numbers>

namespace tessera::mesh {
namespace {

// The unit vector in a triangle's plane that points into it from one side, at a right angle. It is NaN if
// the triangle is flat.
Vector wingOfSide(const Mesh& mesh, std::uint32_t side, double scale)
{
    const auto corner = [&](std::uint32_t k) {
        return pointOf(mesh, mesh.cells[side / 3 * 3 + (side + k) % 3]);
    };
    const Vector along = (corner(2) - corner(1)) * scale;
    const Vector across = (corner(0) - corner(1)) * scale;
    const Vector wing = across - along * (dot(across, along) / dot(along, along));
    return wing * (1 / std::sqrt(dot(wing, wing)));
}

} // namespace

std::vector<std::uint8_t> creasesOf(const Mesh& triangles, double degrees, bool borders,
                                    const Progress& progress)
{
    std::vector<std::uint8_t> creases(triangles.size());
    if (creases.empty())
        return creases;
    const Extent extent(triangles);
    const Mesh welded = weld(triangles, extent, progress);

    // Where the surface is flat, the two wings of an edge are opposite.
    const double flattest = -std::cos(degrees * std::numbers::pi / 180);
    std::vector<std::uint32_t> sides;
    const auto judge = [&](Indices same) {
        sides.clear();
        for (const std::uint32_t side : same)
            if (!collapsed(welded, side / 3))
                sides.push_back(side);
        bool crease = borders || sides.size() > 2;
        if (sides.size() == 2)
            crease = dot(wingOfSide(welded, sides[0], extent.scale),
                         wingOfSide(welded, sides[1], extent.scale)) > flattest;
        if (crease)
            for (const std::uint32_t side : sides)
                creases[side / 3] |= 1 << side % 3;
    };
    forEachEqualSet(facetsOf(welded), 2, welded.pointCount(), judge, progress);
    return creases;
}

} // namespace tessera::mesh
