#pragma once

#include "core/mesh/box_tree.h"

namespace tessera::mesh {

/// The facets that are left when simplices that fill their space are wound alike and their shared facets
/// cancel. The winding number of these is the number of simplices over a point.
struct LooseFacet {
    std::uint32_t facet; // as facetsOf() numbers them
    int weight;          // positive if its simplex is on the side that has more of them
};

/// `senses` has 1 or -1 for each simplex: the sign of its determinant.
std::vector<LooseFacet> looseFacetsOf(const Mesh& cells, std::span<const int> senses,
                                      const Progress& progress);

/// The sign of each simplex's determinant, for simplices that fill their space.
std::vector<int> sensesOf(const Mesh& cells, double scale, const Progress& progress);

/// Visits each pair of a welded mesh's simplices that may overlap, and few others.
void forEachSuspectPair(const Mesh& cells, const Extent& extent, const PairVisitor& visit,
                        const Progress& progress);

} // namespace tessera::mesh
