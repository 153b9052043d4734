#include "core/mesh/box_tree.h"

#include <bit>

namespace tessera::mesh {
namespace {

constexpr std::size_t boxesInLeaf = 32;

} // namespace

BoxTree::BoxTree(const std::vector<Box>& boxes, const Progress& progress)
    : nodes_(2 * std::bit_ceil(boxes.size() / boxesInLeaf + 1))
{
    items_.reserve(boxes.size());
    for (const Box& box : boxes) {
        if (items_.size() % 4096 == 0)
            progress.check();
        items_.push_back({box, static_cast<std::uint32_t>(items_.size())});
    }
    build(0, 0, items_.size(), progress);
}

void BoxTree::build(std::size_t node, std::size_t begin, std::size_t end, const Progress& progress)
{
    progress.check();
    if (end - begin <= boxesInLeaf) {
        for (std::size_t k = begin; k < end; ++k)
            nodes_[node].add(items_[k].box);
        return;
    }
    Box sample;
    for (std::size_t k = begin; k < end; k += (end - begin) / 16)
        sample.add(items_[k].box.centre());
    const Vector size = sample.high - sample.low;
    const auto axis = size.x >= std::max(size.y, size.z) ? &Vector::x
                      : size.y >= size.z                 ? &Vector::y
                                                         : &Vector::z;
    const std::size_t middle = (begin + end) / 2;
    std::nth_element(items_.data() + begin, items_.data() + middle, items_.data() + end,
                     [axis](const Item& a, const Item& b) {
                         return a.box.low.*axis + a.box.high.*axis < b.box.low.*axis + b.box.high.*axis;
                     });
    build(2 * node + 1, begin, middle, progress);
    build(2 * node + 2, middle, end, progress);
    nodes_[node] = nodes_[2 * node + 1];
    nodes_[node].add(nodes_[2 * node + 2]);
}

void BoxTree::forEachMeeting(const Box& box, const std::function<void(std::uint32_t)>& visit) const
{
    search(0, 0, items_.size(), box, visit);
}

void BoxTree::search(std::size_t node, std::size_t begin, std::size_t end, const Box& box,
                     const std::function<void(std::uint32_t)>& visit) const
{
    if (!nodes_[node].meets(box))
        return;
    if (end - begin > boxesInLeaf) {
        search(2 * node + 1, begin, (begin + end) / 2, box, visit);
        search(2 * node + 2, (begin + end) / 2, end, box, visit);
        return;
    }
    for (std::size_t k = begin; k < end; ++k)
        if (items_[k].box.meets(box))
            visit(items_[k].position);
}

} // namespace tessera::mesh
