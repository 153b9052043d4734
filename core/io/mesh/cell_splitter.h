#pragma once

#include "core/io/mesh/curving.h"
#include "core/io/mesh/meshes.h"

namespace tessera::io::meshfile {

/// Cells of one dimension, in the order of their file.
struct CellList {
    struct Run { // of cells that are alike
        CellKind kind;
        std::size_t nodes;
        std::size_t count;
    };

    std::vector<Run> runs{};
    std::vector<std::uint32_t> nodes{};
    std::vector<std::uint32_t> records{}; // of each cell, or none if the file has no data for its cells

    void append(CellKind kind, Corners cell);

    /// Calls visit(kind, nodes) for each cell.
    template <class Visit>
    void forEach(const Progress& progress, Visit visit) const
    {
        const std::uint32_t* next = nodes.data();
        std::size_t done = 0;
        for (const Run& run : runs)
            for (std::size_t k = 0; k < run.count; ++k, next += run.nodes) {
                if (done++ % 16384 == 0)
                    progress.check();
                visit(run.kind, Corners(next, run.nodes));
            }
    }
};

/// Adds the cells' simplices to a mesh that has their points, and lists the cells that those only stand in
/// for, and each simplex's record.
void splitCells(CellList cells, LoadedMesh& loaded, const Progress& progress);

} // namespace tessera::io::meshfile
