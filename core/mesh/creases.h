#pragma once

#include "core/base/progress.h"
#include "core/mesh/mesh.h"

namespace tessera::mesh {

/// For each triangle, bit k says whether the surface bends by more than `degrees`, or branches, at the side
/// opposite corner k. With `borders`, so does a side where the surface ends. The triangles need be neither
/// welded nor wound alike, and only their first three coordinates count.
std::vector<std::uint8_t> creasesOf(const Mesh& triangles, double degrees, bool borders,
                                    const Progress& progress = {});

} // namespace tessera::mesh
