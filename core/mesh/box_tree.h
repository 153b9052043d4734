#pragma once

#include "core/base/progress.h"
#include "core/mesh/space.h"

namespace tessera::mesh {

/// Finds which of many boxes meet another.
class BoxTree {
public:
    BoxTree(const std::vector<Box>& boxes, const Progress& progress);

    /// Visits the position of each box that meets `box`.
    void forEachMeeting(const Box& box, const std::function<void(std::uint32_t)>& visit) const;

private:
    struct Item {
        Box box;
        std::uint32_t position;
    };

    // Node k holds a range of the items, whose halves belong to nodes 2k + 1 and 2k + 2.
    void build(std::size_t node, std::size_t begin, std::size_t end, const Progress& progress);
    void search(std::size_t node, std::size_t begin, std::size_t end, const Box& box,
                const std::function<void(std::uint32_t)>& visit) const;

    std::vector<Item> items_;
    std::vector<Box> nodes_;
};

} // namespace tessera::mesh
