#pragma once

#include "core/mesh/skin.h"

namespace tessera::mesh {

/// The simplices of a skin that stand in for no curved cell of its mesh.
Skin straightPartOf(const Skin& skin, const Mesh& mesh);

/// Curved cells cannot be cut exactly, so this throws InputError if some overlap each other or straight ones,
/// and the union is asked for. It also throws if the body's shells nest otherwise than the curved ones.
void checkCurvedCells(const Mesh& mesh, const std::vector<bool>& repeats, const Extent& extent,
                      Overlaps overlaps, Body& body, const Progress& progress);

} // namespace tessera::mesh
