#pragma once

#include "core/base/progress.h"
#include "core/mesh/body.h"

namespace tessera::mesh {

/// Puts the mesh's curved cells in the place of the body's pieces that stand in for them. Throws InputError
/// if a cell folds over itself, or if the body was repaired in a way that holds only for straight cells.
/// Cells that are curved by no more than rounding stay straight if they overlap, and so have their union.
void bendPieces(const Mesh& mesh, Body& body, const Progress& progress);

} // namespace tessera::mesh
