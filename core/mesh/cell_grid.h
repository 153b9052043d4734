#pragma once

#include "core/mesh/box_tree.h"

namespace tessera::mesh {

/// Visits each pair of `cells` whose boxes meet, unless both have the same sheet, at least once and seldom
/// more. This is much quicker than a tree, but only for cells of like size that are not crowded. For others
/// it returns false, and has visited nothing.
bool forEachPairInGrid(const Figure& figure, Indices cells, Indices sheets, const PairVisitor& visit,
                       const Progress& progress);

} // namespace tessera::mesh
