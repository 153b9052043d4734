// Every cell is a unit cube with some corners merged. A corner's share of a point is the sum of the trilinear
// functions of those merged into it. The first-order map is the mean of the corners by their shares, and each
// further node adds a bubble: a product of shares that is zero on every face away from that node.

#include "core/io/mesh/curving.h"

#include "core/io/text/text_input.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tessera::io::meshfile {
namespace {

// Which corner of the cell lies at each corner of the cube, whose first axis runs fastest.
std::array<int, 8> cornersOnCube(Cell cell, std::size_t corners)
{
    switch (cell) {
    case Cell::Line: return {0, 1};
    case Cell::Polygon: return {0, 1, corners == 4 ? 3 : 2, 2};
    case Cell::Tetrahedron: return {0, 1, 2, 2, 3, 3, 3, 3};
    case Cell::Pyramid: return {0, 1, 3, 2, 4, 4, 4, 4};
    case Cell::Prism: return {0, 1, 2, 2, 3, 4, 5, 5};
    default: return {0, 1, 3, 2, 4, 5, 7, 6};
    }
}

void addScaled(std::vector<double>& sum, double factor, const std::vector<double>& term)
{
    for (std::size_t k = 0; k < sum.size(); ++k)
        sum[k] += factor * term[k];
}

double largestPart(const Point& point)
{
    return std::max({std::fabs(point[0]), std::fabs(point[1]), std::fabs(point[2])});
}

} // namespace

std::size_t CellKind::middleCount() const
{
    return middles.empty() ? 0 : 1 + std::ranges::count(middles, ' ');
}

std::vector<unsigned> cornerSetsOf(std::string_view middles)
{
    std::vector<unsigned> sets;
    for (std::string_view word = takeWord(middles); !word.empty(); word = takeWord(middles)) {
        sets.push_back(0);
        for (const char digit : word)
            sets.back() |= 1U << (digit - '0');
    }
    return sets;
}

double roundingAt(const Point& point)
{
    return 4 * std::numeric_limits<double>::epsilon() * largestPart(point);
}

double warpOf(const Point& a, const Point& b, const Point& c, const Point& d)
{
    Point first = minus(c, a);
    Point second = minus(d, b);
    const double size = std::max(largestPart(first), largestPart(second));
    for (int axis = 0; axis < 3 && size > 0; ++axis) { // so that their product stays in range
        first[axis] /= size;
        second[axis] /= size;
    }
    const Point normal = normalOf({}, first, second);
    const double area = std::sqrt(dot(normal, normal));
    const double volume = std::fabs(dot(normal, minus(b, a)));
    const double rounding = std::max({roundingAt(a), roundingAt(b), roundingAt(c), roundingAt(d)});
    return volume > rounding * area && area > 0 ? volume / area : 0;
}

Curving::Curving(CellKind kind, std::size_t nodes)
    : cell_(kind.cell), nodes_(nodes), corners_(nodes - kind.middleCount()), sets_(cornerSetsOf(kind.middles))
{
}

double Curving::bulgeOf(Corners nodes, const mesh::Mesh& mesh) const
{
    double bulge = 0;
    for (std::size_t k = 0; k < sets_.size(); ++k) {
        const bool inner = dimensionOf(cell_) == 3 && std::popcount(sets_[k]) == static_cast<int>(corners_);
        if (inner) // it moves no face
            continue;
        const Point node = pointOf(mesh, nodes[corners_ + k]);
        Point sum{};
        double rounding = 0;
        for (unsigned left = sets_[k]; left != 0; left &= left - 1) {
            const Point corner = pointOf(mesh, nodes[std::countr_zero(left)]);
            rounding = std::max(rounding, roundingAt(corner));
            for (int axis = 0; axis < 3; ++axis)
                sum[axis] += corner[axis] - node[axis];
        }
        if (const double distance = largestPart(sum) / std::popcount(sets_[k]); distance > rounding)
            bulge = std::max(bulge, distance);
    }
    return bulge;
}

std::array<double, 8> Curving::sharesAt(const Point& parameters) const
{
    const std::array<int, 8> onCube = cornersOnCube(cell_, corners_);
    const int dimension = dimensionOf(cell_);
    std::array<double, 8> shares{};
    for (int k = 0; k < 1 << dimension; ++k) {
        double share = 1;
        for (int axis = 0; axis < dimension; ++axis)
            share *= k >> axis & 1 ? parameters[axis] : 1 - parameters[axis];
        shares[onCube[k]] += share;
    }
    return shares;
}

std::array<double, 8> Curving::sharesAmid(unsigned set) const
{
    std::array<double, 8> shares{};
    for (std::size_t k = 0; k < corners_; ++k)
        shares[k] = (set >> k & 1) / static_cast<double>(std::popcount(set));
    return shares;
}

// The corners of each face that has four.
std::vector<unsigned> Curving::quadrangles() const
{
    if (cell_ == Cell::Hexahedron)
        return cornerSetsOf("0123 4567 0145 1256 2367 0347");
    if (cell_ == Cell::Prism)
        return cornerSetsOf("0134 1245 0235");
    return cornerSetsOf(cell_ == Cell::Pyramid || (cell_ == Cell::Polygon && corners_ == 4) ? "0123" : "");
}

// It is 1 amid the corners of the set. On a quadrangle, the product of opposite shares is u(1-u) v(1-v).
double Curving::bubble(unsigned set, const std::array<double, 8>& shares) const
{
    double product = 1;
    for (unsigned left = set; left != 0; left &= left - 1)
        product *= shares[std::countr_zero(left)];
    switch (std::popcount(set)) {
    case 2: return 4 * product;
    case 3: return 27 * product;
    case 4: return 16 * std::sqrt(product); // both pairs of opposite corners give the same
    default: return 64 * shares[0] * shares[6];
    }
}

Curving::Weights Curving::weightsAt(const std::array<double, 8>& shares) const
{
    // How far each node lies from the map so far.
    struct Step {
        unsigned set;
        Weights offset;
    };
    std::vector<Step> steps;
    const auto mapAt = [&](const std::array<double, 8>& at) {
        Weights weights(nodes_);
        std::copy_n(at.begin(), corners_, weights.begin());
        for (const Step& step : steps)
            addScaled(weights, bubble(step.set, at), step.offset);
        return weights;
    };
    const auto reach = [&](unsigned set) {
        const auto found = std::ranges::find(sets_, set);
        if (found == sets_.end())
            return false;
        Weights offset(nodes_);
        offset[corners_ + (found - sets_.begin())] = 1;
        addScaled(offset, -1, mapAt(sharesAmid(set)));
        steps.push_back({set, std::move(offset)});
        return true;
    };
    // Without a node of its own, a centre is where the serendipity element has it.
    const auto complete = [&](unsigned set, double shareOfEdges) {
        Weights offset(nodes_);
        for (const Step& step : steps)
            if (std::popcount(step.set) == 2 && (step.set & set) == step.set)
                addScaled(offset, shareOfEdges, step.offset);
        steps.push_back({set, std::move(offset)});
    };

    for (const int size : {2, 3})
        for (const unsigned set : sets_)
            if (std::popcount(set) == size)
                reach(set);
    for (const unsigned face : quadrangles())
        if (!reach(face))
            complete(face, 0.25);
    if (cell_ == Cell::Hexahedron && !reach(0xFF))
        complete(0xFF, 1.0 / 16);
    return mapAt(shares);
}

mesh::CurvedCells Curving::emptyList() const
{
    const bool cubic = std::ranges::any_of(sets_, [](unsigned set) { return std::popcount(set) == 3; });
    mesh::CurvedCells list{dimensionOf(cell_), cubic ? 3 : sets_.empty() ? 1 : 2, nodes_};
    const int n = list.degree + 1;
    const int gridPoints = list.dimension == 1 ? n : list.dimension == 2 ? n * n : n * n * n;
    for (int k = 0; k < gridPoints; ++k) {
        const std::array steps{k % n, k / n % n, k / n / n};
        Point parameters{};
        for (int axis = 0; axis < 3; ++axis)
            parameters[axis] = static_cast<double>(steps[axis]) / list.degree;
        const Weights weights = weightsAt(sharesAt(parameters));
        list.weights.insert(list.weights.end(), weights.begin(), weights.end());
    }
    return list;
}

} // namespace tessera::io::meshfile
