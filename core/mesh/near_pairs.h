#pragma once

#include "core/mesh/box_tree.h"

#include <optional>

namespace tessera::mesh {

/// The search for cells of a figure that may have more in common than the points that both name.
class NearPairs {
public:
    /// `sheets` has a number or `none` for each cell. Cells of one sheet are known not to overlap.
    /// Only `cells` are searched, which must be one or more. Both lists must outlive this.
    NearPairs(const Figure& figure, Indices cells, Indices sheets, const Progress& progress);

    /// Visits each such pair at least once, and seldom more.
    void forEach(const PairVisitor& visit);

    /// Of all the cells. It is built when first needed.
    BoxTree& tree();

private:
    void searchCrowd(std::vector<std::uint32_t> cells, const PairVisitor& visit);

    const Figure& figure_;
    Indices cells_;
    Indices sheets_;
    const Progress& progress_;
    std::vector<CellLabel> labels_;
    std::vector<CellLabel> labelsWithoutHubs_;
    std::optional<BoxTree> tree_;
};

} // namespace tessera::mesh
