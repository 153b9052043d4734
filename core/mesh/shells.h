#pragma once

#include "core/mesh/skin.h"

namespace tessera::mesh {

/// If the triangles enclose some volume, makes `body` that solid and returns true. Otherwise it gives the
/// body its open edges and says why. Triangles that are not closed are capped if `capHoles` says so.
/// Throws OrientationError or LimitError. The skin may lose slivers and walls, and gain caps.
bool enclose(Skin& skin, const Extent& extent, bool capHoles, Overlaps overlaps, Body& body,
             const Progress& progress);

/// The edges of an odd number of triangles, as segments.
Mesh openEdgesOf(const Mesh& triangles, const Progress& progress);

} // namespace tessera::mesh
