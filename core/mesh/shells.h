#pragma once

#include "core/mesh/body.h"
#include "core/mesh/measures.h"

namespace tessera::mesh {

/// The copies that a mesh has of one simplex.
struct Copies {
    std::uint32_t first = Body::noSource;
    bool even = false;     // their number is
    bool twoSided = false; // triangles of both windings are among them
};

/// Welded triangles in space, each listed once and none collapsed.
struct Skin {
    Mesh mesh;
    std::vector<Copies> copies{};
};

/// If the triangles enclose some volume, makes `body` that solid and returns true. Otherwise it gives the
/// body its open edges and says why. Triangles that are not closed are capped if `capHoles` says so.
/// Throws OrientationError.
bool enclose(Skin skin, const Extent& extent, bool capHoles, Body& body, const Progress& progress);

/// The edges of an odd number of triangles, as segments.
Mesh openEdgesOf(Mesh triangles, const Progress& progress);

} // namespace tessera::mesh
