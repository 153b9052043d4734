#pragma once

#include "core/mesh/figure.h"

/// A sheet is a set of triangles that is proved not to overlap itself, without comparing any two of them.
/// Most of an ordinary mesh lies in a few sheets, so only their borders need a search.
namespace tessera::mesh {

/// For each side of each triangle, numbered as facetsOf() numbers them, the triangle beyond it. That is
/// `none` unless the edge has just the two, and they run along it in opposite directions.
std::vector<std::uint32_t> neighboursOf(const Figure& triangles, const Progress& progress);

/// Whether a closed shell covers each direction from its middle exactly once, as a convex one does.
bool starShaped(const Figure& triangles, Indices shell);

/// Gives a sheet, named after one of its members, to as many as it can of the triangles that have `none`.
void findSheets(const Figure& triangles, Indices neighbours, std::vector<std::uint32_t>& sheets,
                const Progress& progress);

} // namespace tessera::mesh
