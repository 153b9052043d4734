#include "core/mesh/box_tree.h"

namespace tessera::mesh {
namespace {

using Axes = BoxTree::Axes;
using TurnedBox = BoxTree::TurnedBox;

constexpr std::size_t cellsInLeaf = 8;

Vector inAxes(const Axes& axes, const Vector& p)
{
    return {dot(axes[0], p), dot(axes[1], p), dot(axes[2], p)};
}

// The first lies along a cell's longest edge, and the second towards its point farthest from that.
Axes axesOfCell(const Figure& figure, std::uint32_t cell)
{
    const Indices points = figure.cell(cell);
    Vector start;
    Vector along;
    for (std::size_t i = 0; i < points.size(); ++i)
        for (std::size_t j = 0; j < i; ++j)
            if (const Vector edge = figure.points[points[j]] - figure.points[points[i]];
                dot(edge, edge) > dot(along, along)) {
                start = figure.points[points[i]];
                along = edge;
            }
    along = length(along) > figureMargin ? along * (1 / length(along)) : Vector{1, 0, 0};
    Vector normal;
    for (const std::uint32_t point : points)
        if (const Vector n = cross(along, figure.points[point] - start); dot(n, n) > dot(normal, normal))
            normal = n;
    if (length(normal) <= figureMargin)
        normal = std::fabs(along.x) < 0.7 ? Vector{1, 0, 0} : Vector{0, 1, 0};
    Vector across = cross(normal, along);
    across = across * (1 / length(across));
    return {along, across, cross(along, across)};
}

double skinOfBox(const Box& box)
{
    const Vector size = box.grown(figureMargin).high - box.low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

// Two boxes are apart if their shadows are, on an axis of either or across an edge of each.
bool boxesMeet(const TurnedBox& a, const TurnedBox& b)
{
    double turn[3][3];
    double size[3][3];
    double step[3];
    const Vector between = b.centre - a.centre;
    for (int i = 2; i >= 0; --i) {
        step[i] = dot(between, a.axes[i]);
        double reach = a.reach[i];
        for (int j = 0; j < 3; ++j) {
            turn[i][j] = dot(a.axes[i], b.axes[j]);
            size[i][j] = std::fabs(turn[i][j]) + figureMargin;
            reach += b.reach[j] * size[i][j];
        }
        if (std::fabs(step[i]) > reach)
            return false;
    }
    for (int j = 2; j >= 0; --j)
        if (std::fabs(dot(between, b.axes[j])) >
            b.reach[j] + a.reach[0] * size[0][j] + a.reach[1] * size[1][j] + a.reach[2] * size[2][j])
            return false;
    // Of the nine pairs of edges, the first matters for long cells. The others seldom repay their cost.
    return std::fabs(step[2] * turn[1][0] - step[1] * turn[2][0]) <=
           a.reach[1] * size[2][0] + a.reach[2] * size[1][0] + b.reach[1] * size[0][2] +
               b.reach[2] * size[0][1] + figureMargin;
}

bool segmentMeets(const TurnedBox& box, const Vector& from, const Vector& step)
{
    double first = 0;
    double last = 1;
    for (int j = 2; j >= 0 && first <= last; --j) {
        const double start = dot(from - box.centre, box.axes[j]);
        const double speed = dot(step, box.axes[j]);
        if (speed == 0) {
            if (std::fabs(start) > box.reach[j])
                return false;
            continue;
        }
        const double reach = std::copysign(box.reach[j], speed);
        first = std::max(first, (-reach - start) / speed);
        last = std::min(last, (reach - start) / speed);
    }
    return first <= last;
}

} // namespace

BoxTree::BoxTree(const Figure& figure, std::span<const CellLabel> labels, Indices cells,
                 const Progress& progress)
    : figure_(figure), progress_(progress)
{
    items_.reserve(cells.size());
    const double weight = 1.0 / static_cast<double>(figure.vertices);
    for (const std::uint32_t cell : cells) {
        Vector centre;
        for (const std::uint32_t point : figure.cell(cell))
            centre = centre + figure.points[point] * weight;
        double square = 0;
        for (const std::uint32_t point : figure.cell(cell))
            square = std::max(square, dot(figure.points[point] - centre, figure.points[point] - centre));
        const auto radius = static_cast<float>(1.000001 * std::sqrt(square) + figureMargin);
        items_.push_back({centre, radius, cell, labels.empty() ? CellLabel{} : labels[cell]});
    }
    addNode(items_, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
}

std::vector<std::uint32_t> BoxTree::order()
{
    for (std::size_t next = 0; next < nodes_.size();)
        if (Node& node = nodes_[next++]; node.items.size() > cellsInLeaf)
            halvesOf(node);
    std::vector<std::uint32_t> cells(items_.size());
    std::ranges::transform(items_, cells.begin(), &Item::cell);
    return cells;
}

// Steps of the golden ratio fall in with no pattern of a file, as even steps would with its parts.
std::span<const BoxTree::Item> BoxTree::sampleOf(const Node& node)
{
    const std::size_t count = node.items.size() > 1024 ? 48 : 8;
    if (node.items.size() <= count)
        return node.items;
    sample_.resize(count);
    for (std::uint32_t k = 0; k < count; ++k) {
        const std::uint32_t fraction = (k + 1) * 0x9E3779B9U;
        sample_[k] = node.items[fraction * node.items.size() >> 32];
    }
    return sample_;
}

Box BoxTree::boundsOf(std::span<const Item> items, const Axes& axes, double largestBall) const
{
    Box corners;
    Box centres;
    float radius = 0;
    for (const Item& item : items) {
        if (item.radius <= largestBall) {
            centres.add(inAxes(axes, item.centre));
            radius = std::max(radius, item.radius);
            continue;
        }
        for (const std::uint32_t point : figure_.cell(item.cell))
            corners.add(inAxes(axes, figure_.points[point]));
    }
    corners.add(centres.grown(radius));
    return corners;
}

BoxTree::Node* BoxTree::addNode(std::span<Item> items, const Axes& inherited)
{
    progress_.check();
    CellLabel common = items[0].label;
    bool hubs = false;
    for (const Item& item : items) {
        common.sheet = item.label.sheet == common.sheet ? common.sheet : none;
        common.hub = item.label.hub == common.hub ? common.hub : none;
        hubs |= item.label.hub != none;
    }
    Node& node = nodes_.emplace_back(Node{{inherited}, items, common, hubs});

    // The axes are the parent's or those of one of a few cells, whichever fit a sample best.
    const std::span<const Item> sample = sampleOf(node);
    Box bounds = boundsOf(sample, inherited);
    for (std::size_t k = 0; k < sample.size(); k += 8) {
        const Axes axes = axesOfCell(figure_, sample[k].cell);
        if (const Box other = boundsOf(sample, axes); skinOfBox(other) < skinOfBox(bounds)) {
            bounds = other;
            node.box.axes = axes;
        }
    }
    const double diagonal = length(bounds.high - bounds.low);
    node.stacked = sample[0].radius > diagonal / 6;
    if (sample.size() < items.size())
        bounds = boundsOf(items, node.box.axes, diagonal / 8);
    for (int j = 0; j < 3; ++j) {
        node.box.centre = node.box.centre + node.box.axes[j] * bounds.centre()[j];
        node.box.reach[j] = (bounds.high[j] - bounds.low[j]) / 2 + 2 * figureMargin;
    }
    return &node;
}

// Sorts a node's cells into two halves, and returns the size of the first.
std::size_t BoxTree::divide(const Node& node)
{
    const std::span<Item> items = node.items;
    const auto putFirst = [&](const auto& belongs) {
        return static_cast<std::size_t>(std::partition(items.begin(), items.end(), belongs) - items.begin());
    };

    // The cells of one hub must stay together until they are alone, as no box could tell them apart.
    const bool byHub = node.hubs && node.label.hub == none;
    if (byHub)
        if (const std::size_t others = putFirst([](const Item& item) { return item.label.hub == none; });
            others > 0)
            return others;
    const auto placeOf = [&](const Item& item) -> const Vector& {
        return byHub ? figure_.points[item.label.hub] : item.centre;
    };

    Box centres;
    Vector widths;
    const std::span<const Item> sample = sampleOf(node);
    for (const Item& item : sample) {
        centres.add(inAxes(node.box.axes, placeOf(item)));
        if (!byHub) {
            const Box box = boundsOf({&item, 1}, node.box.axes);
            widths = widths + (box.high - box.low) * (1.0 / static_cast<double>(sample.size()));
        }
    }

    // The longest axis is best, unless the cells are themselves so long that both halves would span it.
    int axis = 0;
    double bestScore = 0;
    for (int j = 0; j < 3; ++j) {
        const double spread = centres.high[j] - centres.low[j];
        const double clear = spread / (spread + widths[j] + figureMargin);
        const double square = clear * clear;
        if (const double score = spread * square * square * square * square; score > bestScore) {
            axis = j;
            bestScore = score;
        }
    }

    // The middle of the range tends to fall in a gap. The median keeps the tree shallow where it does not.
    const Vector direction = node.box.axes[axis];
    const double pivot = centres.centre()[axis];
    const std::size_t first =
        putFirst([&](const Item& item) { return dot(placeOf(item), direction) < pivot; });
    if (std::min(first, items.size() - first) > items.size() / 32)
        return first;
    std::nth_element(items.data(), items.data() + items.size() / 2, items.data() + items.size(),
                     [&](const Item& a, const Item& b) {
                         return dot(placeOf(a), direction) < dot(placeOf(b), direction);
                     });
    return items.size() / 2;
}

const std::array<BoxTree::Node*, 2>& BoxTree::halvesOf(Node& node)
{
    if (!node.halves[0]) {
        const std::size_t first = divide(node);
        node.halves = {addNode(node.items.first(first), node.box.axes),
                       addNode(node.items.subspan(first), node.box.axes)};
    }
    return node.halves;
}

void BoxTree::forEachPair(const PairVisitor& visit)
{
    pairsWithin(nodes_[0], visit);
}

void BoxTree::offer(const Item& a, const Item& b, const PairVisitor& visit)
{
    const Vector step = a.centre - b.centre;
    const double reach = static_cast<double>(a.radius) + b.radius;
    if (dot(step, step) <= reach * reach && !a.label.excuses(b.label))
        visit(a.cell, b.cell);
}

void BoxTree::pairsWithin(Node& node, const PairVisitor& visit)
{
    if (node.label.excuses(node.label))
        return;
    if (node.items.size() > cellsInLeaf) {
        const auto [first, second] = halvesOf(node);
        pairsWithin(*first, visit);
        pairsWithin(*second, visit);
        return pairsBetween(*first, *second, visit);
    }
    for (std::size_t i = 0; i < node.items.size(); ++i)
        for (const Item& other : node.items.first(i))
            offer(node.items[i], other, visit);
}

// Whether one node's cells all lie on one side of another's flat box. A box juts out beyond its triangles, so
// with shells nested in thousands, that of an inner face would meet those of most outer ones.
bool BoxTree::besideStack(const Node& stack, const Node& other) const
{
    if (!stack.stacked || !other.stacked)
        return false;
    const auto axis = std::ranges::min_element(stack.box.reach) - stack.box.reach.begin();
    const Vector normal = stack.box.axes[axis];
    const double middle = dot(stack.box.centre, normal);
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (const Item& item : other.items) {
        for (const std::uint32_t point : figure_.cell(item.cell)) {
            const double height = dot(figure_.points[point], normal) - middle;
            lowest = std::min(lowest, height);
            highest = std::max(highest, height);
        }
        if (lowest <= stack.box.reach[axis] && highest >= -stack.box.reach[axis])
            return false;
    }
    return true;
}

void BoxTree::pairsBetween(Node& a, Node& b, const PairVisitor& visit)
{
    if (++steps_ % 4096 == 0)
        progress_.check();
    if (a.label.excuses(b.label) || !boxesMeet(a.box, b.box) || besideStack(a, b) || besideStack(b, a))
        return;
    if (a.items.size() > cellsInLeaf || b.items.size() > cellsInLeaf) {
        const bool splitA = a.items.size() > b.items.size();
        for (Node* half : halvesOf(splitA ? a : b))
            pairsBetween(*half, splitA ? b : a, visit);
        return;
    }
    for (const Item& first : a.items)
        for (const Item& second : b.items)
            offer(first, second, visit);
}

void BoxTree::forEachAlong(const Vector& from, const Vector& to,
                           const std::function<void(std::uint32_t)>& visit)
{
    pending_.assign(1, &nodes_[0]);
    while (!pending_.empty()) {
        Node& node = *pending_.back();
        pending_.pop_back();
        if (!segmentMeets(node.box, from, to - from))
            continue;
        if (node.items.size() > cellsInLeaf)
            for (Node* half : halvesOf(node))
                pending_.push_back(half);
        else
            for (const Item& item : node.items)
                visit(item.cell);
    }
}

} // namespace tessera::mesh
