#pragma once

#include "core/mesh/seams.h"
#include "core/mesh/skin.h"

namespace tessera::mesh {

/// Triangles whose patches have been joined until each is a closed shell.
struct ClosedSkin {
    const Skin& skin;
    Seams& seams;
    std::span<const int> weights; // how often each triangle counts
    std::size_t sharedWalls;      // triangles that two parts both list
};

/// Gives the body the solid that the shells bound, or returns false if they bound none.
bool makeSolid(const ClosedSkin& closed, const Extent& extent, Overlaps overlaps, Body& body,
               const Progress& progress);

} // namespace tessera::mesh
