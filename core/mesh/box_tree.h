#pragma once

#include "core/base/progress.h"
#include "core/mesh/figure.h"

#include <deque>

namespace tessera::mesh {

using PairVisitor = std::function<void(std::uint32_t, std::uint32_t)>;

/// Why two cells need not be compared: they have the same sheet, or the same hub. Either may be `none`.
struct CellLabel {
    std::uint32_t sheet = none;
    std::uint32_t hub = none; // a point near the cell, which others crowd round too

    bool excuses(const CellLabel& other) const
    {
        return (sheet != none && sheet == other.sheet) || (hub != none && hub == other.hub);
    }
};

/// Finds the cells of a figure that lie near each other, or near a segment. Each box is turned to fit its
/// cells, so that long or flat ones cost no more at a slant. A box is split only when a search needs it.
class BoxTree {
public:
    /// `labels` is empty or has an entry for each cell of the figure. `cells` says which to take, at least
    /// one.
    BoxTree(const Figure& figure, std::span<const CellLabel> labels, Indices cells, const Progress& progress);

    /// Visits once each pair that may meet and that its labels do not excuse.
    void forEachPair(const PairVisitor& visit);

    /// Visits each cell that may meet a segment.
    void forEachAlong(const Vector& from, const Vector& to, const std::function<void(std::uint32_t)>& visit);

    /// The cells, with those of each box side by side.
    std::vector<std::uint32_t> order();

    using Axes = std::array<Vector, 3>;

    struct TurnedBox {
        Axes axes;
        Vector centre{};
        std::array<double, 3> reach{}; // from the centre along each axis
    };

private:
    // A cell with a ball round it, which stands in for it in boxes that are much larger.
    struct Item {
        Vector centre;
        float radius;
        std::uint32_t cell;
        CellLabel label;
    };

    struct Node {
        TurnedBox box;
        std::span<Item> items;
        CellLabel label{};    // what all of its cells have in common
        bool hubs = false;    // some cell has one
        bool stacked = false; // its cells are about as large as itself
        std::array<Node*, 2> halves{};
    };

    Node* addNode(std::span<Item> items, const Axes& inherited);
    std::span<const Item> sampleOf(const Node& node);
    Box boundsOf(std::span<const Item> items, const Axes& axes, double largestBall = 0) const;
    std::size_t divide(const Node& node);
    const std::array<Node*, 2>& halvesOf(Node& node);
    bool besideStack(const Node& stack, const Node& other) const;
    void pairsWithin(Node& node, const PairVisitor& visit);
    void pairsBetween(Node& a, Node& b, const PairVisitor& visit);
    static void offer(const Item& a, const Item& b, const PairVisitor& visit);

    const Figure& figure_;
    const Progress& progress_;
    std::vector<Item> items_;
    std::deque<Node> nodes_;
    std::vector<Item> sample_;
    std::vector<Node*> pending_;
    std::size_t steps_ = 0;
};

} // namespace tessera::mesh
