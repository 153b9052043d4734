#pragma once

#include "core/io/mesh/builder.h"
#include "core/io/mesh/grids.h"

namespace tessera::io::meshfile {

/// The cells of a VTK file, legacy or XML. Its errors are placed where the scanner is.
class VtkCells {
public:
    VtkCells(const Scanner& in, Builder& builder) : in_(in), builder_(builder) {}

    /// For a file from before VTK 9, which numbered two edges of a Lagrange hexahedron the other way round.
    void useOldLagrangeOrder() { oldLagrange_ = true; }

    /// Starts a piece, whose arrays `vtkGhostType` may be empty. They mark the cells that another piece owns,
    /// and what is blanked in a grid.
    void beginPiece(std::vector<double> cellGhosts, std::vector<double> pointGhosts);

    /// A cell of an unstructured grid, by the number of its type. The nodes may be reordered.
    void add(std::int64_t type, std::span<std::uint32_t> nodes);

    /// A cell from one of the lists of polygonal data.
    void addListed(Cell cell, Corners corners);

    /// All the cells of a grid, whose points are the builder's last.
    void addGrid(const GridSize& size);

    /// The record of the piece's first cell. Those of its others follow, ghosts included.
    std::size_t firstRecord() const { return first_; }

    /// How many cells the piece has so far, ghosts included.
    std::size_t count() const { return next_; }

    LoadedMesh finish();

private:
    bool admitNext();

    const Scanner& in_;
    Builder& builder_;
    bool oldLagrange_ = false;
    std::vector<double> cellGhosts_;
    std::vector<double> pointGhosts_;
    std::size_t first_ = 0;
    std::size_t next_ = 0; // cell of the piece
    std::size_t ghosts_ = 0;
};

} // namespace tessera::io::meshfile
