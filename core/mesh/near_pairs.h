#pragma once

#include "core/mesh/box_tree.h"

namespace tessera::mesh {

/// The search for cells of a figure that may have more in common than the points that both name.
class NearPairs {
public:
    /// `sheets` has a number or `none` for each cell. Cells of one sheet are known not to overlap.
    /// Only `cells` are searched, which must be one or more.
    NearPairs(const Figure& figure, Indices cells, Indices sheets, const Progress& progress);

    /// Visits each such pair at least once, and seldom more.
    void forEach(const PairVisitor& visit);

    BoxTree& tree() { return tree_; }

private:
    void searchCrowd(std::vector<std::uint32_t> cells, const PairVisitor& visit);

    const Figure& figure_;
    const Progress& progress_;
    std::vector<CellLabel> labels_;
    std::vector<CellLabel> labelsWithoutHubs_;
    BoxTree tree_;
};

} // namespace tessera::mesh
