#pragma once

#include "core/base/progress.h"
#include "core/mesh/measures.h"
#include "core/mesh/space.h"

namespace tessera::mesh {

/// Triangles that are closed by themselves.
struct Shell {
    std::vector<std::uint32_t> triangles{};
    Box box{};
};

struct Nesting {
    std::vector<std::vector<std::uint32_t>> containers; // for each shell, those that it lies inside
    bool crossing = false;                              // some shell was seen to pass through another
};

/// Decides by rays from a sample of each shell's triangles. Shells may touch, and windings do not matter.
Nesting nest(const Mesh& triangles, const std::vector<Shell>& shells, const Extent& extent,
             const Progress& progress);

} // namespace tessera::mesh
