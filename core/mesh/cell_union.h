#pragma once

#include "core/mesh/skin.h"

namespace tessera::mesh {

/// For a body whose pieces are the simplices of `cells`: adds pieces of negative content for what those cover
/// more than once, and sets its overlap. Throws InputError, which names two that overlap, if there are too
/// many.
void uniteCells(const Skin& cells, const Extent& extent, Body& body, const Progress& progress);

/// The same for solid cells that are given by their boundary, on which each triangle has a weight. Throws
/// LimitError if that is too tangled.
void uniteWithin(Mesh triangles, std::vector<int> weights, const Extent& extent, Body& body,
                 const Progress& progress);

/// Throws InputError, which names two simplices and gives `consequence`, if any overlap.
void refuseOverlaps(const Skin& cells, const Extent& extent, std::string_view consequence,
                    const Progress& progress);

} // namespace tessera::mesh
