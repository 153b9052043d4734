#pragma once

#include "core/base/progress.h"
#include "core/mesh/mesh.h"

namespace tessera::mesh {

struct Body;

/// The curved parts of a body. Its moments are theirs, and those of the pieces that they do not replace.
struct Bends {
    /// A curved cell, a face of one, or the cone from a solid's apex to one.
    struct Patch {
        std::uint32_t kind; // in `source.curved`
        std::uint32_t cell;
        int side = -1;          // of the cell, if only that face is meant
        std::uint32_t apex = 0; // of a cone, among the points of the body's pieces
        bool inward = false;    // whether a cone's cell is wound against the solid
    };

    Mesh source{}; // the mesh's points and curved cells, without its simplices
    std::vector<Patch> patches{};
    std::vector<bool> replaced{}; // for each piece; empty if nothing is curved
};

/// Puts the mesh's curved cells in the place of the body's pieces that stand in for them. Throws InputError
/// if a cell folds over itself, or if the body was repaired in a way that holds only for straight cells.
/// Cells that are curved by no more than rounding stay straight if they overlap, and so have their union.
void bendPieces(const Mesh& mesh, Body& body, const Progress& progress);

} // namespace tessera::mesh
