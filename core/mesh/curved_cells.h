#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tessera::mesh {

/// Cells of one kind that are not straight: warped hexahedra, say, or second-order triangles. Each is the
/// image of the unit segment, square or cube under a polynomial map, which collapses sides where the cell
/// has fewer. The map is given by its values on an even grid, whose first axis runs fastest.
struct CurvedCells {
    /// The straight simplices of the mesh that stand in for a cell, wherever only its rough shape matters.
    struct StandIns {
        std::uint32_t first;
        std::uint32_t end;
    };

    int dimension = 0;
    int degree = 0; // along each axis, from 1 to 3
    std::size_t nodesPerCell = 0;
    std::vector<double> weights{};      // [grid point][node]: each grid point as a mean of the nodes
    std::vector<std::uint32_t> nodes{}; // [cell][node], as points of the mesh
    std::vector<StandIns> standIns{};   // [cell]

    /// The stand-ins make the same body, but for the rounding of a file of floats.
    bool slight = false;
};

} // namespace tessera::mesh
