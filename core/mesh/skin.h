#pragma once

#include "core/mesh/body.h"
#include "core/mesh/measures.h"

namespace tessera::mesh {

/// The copies that a mesh has of one simplex.
struct Copies {
    std::uint32_t first = Body::noSource;
    int net = 1;           // triangles that are wound like the first, less the others
    bool even = false;     // their number is
    bool twoSided = false; // triangles of both windings are among them
    bool merged = false; // the triangle is of a part that has to be joined to others round their shared edges
};

/// Welded simplices, each listed once and none collapsed.
struct Skin {
    Mesh mesh;
    std::vector<Copies> copies{};
    bool bent = false; // some stand in for curved cells, so it means nothing if they cross
};

} // namespace tessera::mesh
