#include "core/mesh/incidence.h"

#include <algorithm>
#include <numeric>

namespace tessera::mesh {

void forEachEqualSet(std::vector<std::uint32_t> rows, int width, std::size_t points,
                     const std::function<void(Indices)>& visit, const Progress& progress)
{
    const std::size_t count = rows.size() / width;
    const auto row = [&](std::size_t index) { return rows.data() + index * width; };

    // A counting sort by the lowest point leaves a few rows in each bucket.
    std::vector<std::uint32_t> ends(points + 1);
    for (std::size_t k = 0; k < count; ++k) {
        if (k % 4096 == 0)
            progress.check();
        std::uint32_t* v = row(k);
        for (int i = 1; i < width; ++i)
            for (int j = i; j > 0 && v[j] < v[j - 1]; --j)
                std::swap(v[j], v[j - 1]);
        ++ends[v[0] + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::uint32_t> order(count);
    for (std::uint32_t k = 0; k < count; ++k) {
        if (k % 4096 == 0)
            progress.check();
        order[ends[*row(k)]++] = k;
    }

    const auto compare = [&](std::uint32_t a, std::uint32_t b) {
        return std::lexicographical_compare_three_way(row(a) + 1, row(a) + width, row(b) + 1, row(b) + width);
    };
    auto begin = order.begin();
    for (std::size_t point = 0; point < points; ++point) {
        if (point % 4096 == 0)
            progress.check();
        const auto end = order.begin() + ends[point];
        std::sort(begin, end, [&](std::uint32_t a, std::uint32_t b) {
            const auto sign = compare(a, b);
            return std::is_eq(sign) ? a < b : std::is_lt(sign);
        });
        while (begin != end) {
            const auto next = std::find_if(begin + 1, end,
                                           [&](std::uint32_t k) { return std::is_neq(compare(*begin, k)); });
            visit({begin, next});
            begin = next;
        }
    }
}

void forEachGroup(Indices keys, std::size_t end, const std::function<void(Indices)>& visit,
                  const Progress& progress)
{
    std::vector<std::uint32_t> ends(end + 1);
    for (const std::uint32_t key : keys)
        ++ends[key + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::uint32_t> order(keys.size());
    for (std::uint32_t k = 0; k < keys.size(); ++k)
        order[ends[keys[k]]++] = k;
    for (std::size_t key = 0, begin = 0; key < end; begin = ends[key++]) {
        if (key % 4096 == 0)
            progress.check();
        if (begin < ends[key])
            visit({&order[begin], ends[key] - begin});
    }
}

std::vector<std::uint32_t> numbersBelow(std::size_t end)
{
    std::vector<std::uint32_t> numbers(end);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

std::vector<std::uint32_t> facetsOf(const Mesh& mesh)
{
    const std::size_t n = mesh.shape.vertices;
    std::vector<std::uint32_t> facets(mesh.cells.size() * (n - 1));
    auto next = facets.begin();
    for (std::size_t first = 0; first < mesh.cells.size(); first += n)
        for (std::size_t without = 0; without < n; ++without)
            for (std::size_t k = without + 1; k < without + n; ++k)
                *next++ = mesh.cells[first + (k < n ? k : k - n)];
    return facets;
}

bool collapsed(const Mesh& mesh, std::size_t simplex)
{
    const std::uint32_t* v = &mesh.cells[simplex * mesh.shape.vertices];
    for (int i = 1; i < mesh.shape.vertices; ++i)
        if (std::find(v, v + i, v[i]) != v + i)
            return true;
    return false;
}

SignedSets::SignedSets(std::size_t members) : parents_(members)
{
    for (std::uint32_t k = 0; k < members; ++k)
        parents_[k] = {k, false};
}

SignedSets::Root SignedSets::find(std::uint32_t member)
{
    bool opposite = false;
    while (parents_[member].index != member) {
        Root& link = parents_[member];
        const Root above = parents_[link.index];
        link = {above.index, link.opposite != above.opposite};
        opposite = opposite != link.opposite;
        member = link.index;
    }
    return {member, opposite};
}

bool SignedSets::join(std::uint32_t a, std::uint32_t b, bool opposite)
{
    const Root p = find(a);
    const Root q = find(b);
    const bool rootsOpposite = (p.opposite != q.opposite) != opposite;
    if (p.index == q.index)
        return !rootsOpposite;
    parents_[std::max(p.index, q.index)] = {std::min(p.index, q.index), rootsOpposite};
    return true;
}

} // namespace tessera::mesh
