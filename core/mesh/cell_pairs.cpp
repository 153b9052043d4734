#include "core/mesh/cell_pairs.h"

#include <numeric>

namespace tessera::mesh {
namespace {

double productOf(const double* a, const double* b, std::size_t count)
{
    return std::inner_product(a, a + count, b, 0.0);
}

// Takes from a vector its part along a unit axis, and returns that part's length.
double removeAlong(const double* axis, double* vector, std::size_t count)
{
    const double along = productOf(axis, vector, count);
    for (std::size_t j = 0; j < count; ++j)
        vector[j] -= along * axis[j];
    return along;
}

void addPart(const std::vector<double>& part, double share, CellParts& parts)
{
    parts.weights.insert(parts.weights.end(), part.begin(), part.end());
    parts.shares.push_back(share);
}

} // namespace

CellFrame::CellFrame(const Mesh& mesh, double scale)
    : mesh_(mesh), scale_(scale), dimension_(mesh.shape.dimension), edges_(mesh.shape.vertices - 1),
      axes_(edges_ * dimension_), steps_(edges_ * edges_), rest_(dimension_)
{
}

// Modified Gram-Schmidt on the edges.
bool CellFrame::take(std::size_t cell)
{
    const std::size_t d = dimension_;
    const std::uint32_t* v = &mesh_.cells[cell * (edges_ + 1)];
    origin_ = &mesh_.points[v[0] * d];
    double narrowing = 1; // the least ratio of an edge's height over those before it to its length
    thickness_ = INFINITY;
    for (std::size_t i = 0; i < edges_; ++i) {
        double* axis = &axes_[i * d];
        for (std::size_t j = 0; j < d; ++j)
            axis[j] = (mesh_.points[v[i + 1] * d + j] - origin_[j]) * scale_;
        const double size = std::sqrt(productOf(axis, axis, d));
        for (std::size_t k = 0; k < i; ++k)
            steps_[i * edges_ + k] = removeAlong(&axes_[k * d], axis, d);
        const double height = i == 0 ? size : std::sqrt(productOf(axis, axis, d));
        if (height == 0)
            return false;
        const double inverse = 1 / height;
        for (std::size_t j = 0; j < d; ++j)
            axis[j] *= inverse;
        steps_[i * edges_ + i] = height;
        narrowing = std::min(narrowing, height / size);
        thickness_ = std::min(thickness_, size);
    }
    thickness_ *= narrowing;
    return true;
}

double CellFrame::locate(const double* point, std::span<double> weights)
{
    const std::size_t d = dimension_;
    for (std::size_t j = 0; j < d; ++j)
        rest_[j] = (point[j] - origin_[j]) * scale_;
    for (std::size_t i = 0; i < edges_; ++i)
        weights[i + 1] = removeAlong(&axes_[i * d], rest_.data(), d);
    weights[0] = 1;
    for (std::size_t i = edges_; i-- > 0;) {
        weights[i + 1] /= steps_[i * edges_ + i];
        weights[0] -= weights[i + 1];
        for (std::size_t k = 0; k < i; ++k)
            weights[k + 1] -= weights[i + 1] * steps_[i * edges_ + k];
    }
    return edges_ == d ? 0 : std::sqrt(productOf(rest_.data(), rest_.data(), d));
}

CellParts CellParts::whole(std::size_t n)
{
    CellParts parts{std::vector<double>(n * n), {1}};
    for (std::size_t i = 0; i < n; ++i)
        parts.weights[i * n + i] = 1;
    return parts;
}

CellPair::CellPair(const Mesh& mesh, const Extent& extent, std::size_t mostSplits)
    : mesh_(mesh), n_(mesh.shape.vertices), scale_(extent.scale), margin_(4 * extent.rounding),
      splitsLeft_(mostSplits), frame_(mesh, extent.scale), depths_(n_ * n_)
{
}

// Finds the depths of a cell's vertices under the other's facets. False if the cell leaves the other's flat,
// or lies beyond one of those facets.
bool CellPair::reachesInto(std::size_t cell, std::size_t other)
{
    if (!frame_.take(other))
        return false;
    onFacet_ = margin_ / frame_.thickness();
    const Indices others{&mesh_.cells[other * n_], n_};
    for (std::size_t i = 0; i < n_; ++i) {
        const std::uint32_t point = mesh_.cells[cell * n_ + i];
        const std::span<double> depths{&depths_[i * n_], n_};
        if (std::ranges::find(others, point) != others.end()) {
            for (std::size_t facet = 0; facet < n_; ++facet)
                depths[facet] = others[facet] == point;
            continue;
        }
        const double distance =
            frame_.locate(&mesh_.points[point * std::size_t(mesh_.shape.dimension)], depths);

        // The flat is less sure the further it is followed from the simplex.
        double lever = 1;
        for (const double depth : depths)
            lever += std::fabs(depth);
        if (distance > margin_ * lever)
            return false;
    }
    for (std::size_t facet = 0; facet < n_; ++facet) {
        double deepest = 0;
        for (std::size_t i = 0; i < n_; ++i)
            deepest = std::max(deepest, depths_[i * n_ + facet]);
        if (deepest <= onFacet_)
            return false;
    }
    return true;
}

// Past two dimensions, cells may be parted by no facet, but then they are by some weighted mean of the
// other's facets. The best weights solve the game whose payoffs are the depths: maximise sum(y) subject to
// (depths + shift) y <= 1 and y >= 0. The answer is checked, so rounding in the simplex method does no harm.
bool CellPair::partedByAMixOfFacets()
{
    // Columns are the facets, a slack for each vertex, and the right-hand side. The last row is the
    // objective.
    const std::size_t width = 2 * n_ + 1;
    const auto at = [&](std::size_t row, std::size_t column) -> double& {
        return tableau_[row * width + column];
    };
    const double shift = 1 - std::ranges::min(depths_);
    tableau_.assign((n_ + 1) * width, 0);
    std::vector<std::uint32_t> basis(n_);
    for (std::size_t i = 0; i < n_; ++i) {
        for (std::size_t facet = 0; facet < n_; ++facet)
            at(i, facet) = depths_[i * n_ + facet] / shift + 1;
        at(i, n_ + i) = at(i, 2 * n_) = 1;
        at(n_, i) = -1;
        basis[i] = n_ + i;
    }
    for (std::size_t step = 0; step < 8 * n_; ++step) {
        const std::size_t column = std::min_element(&at(n_, 0), &at(n_, 2 * n_)) - &at(n_, 0);
        std::size_t row = n_;
        for (std::size_t i = 0; i < n_; ++i)
            if (at(i, column) > 1e-11 &&
                (row == n_ || at(i, 2 * n_) * at(row, column) < at(row, 2 * n_) * at(i, column)))
                row = i;
        if (at(n_, column) > -1e-14 || row == n_)
            break;
        const double inverse = 1 / at(row, column);
        for (std::size_t j = 0; j < width; ++j)
            at(row, j) *= inverse;
        for (std::size_t i = 0; i <= n_; ++i) {
            const double factor = i == row ? 0 : at(i, column);
            for (std::size_t j = 0; j < width; ++j)
                at(i, j) -= factor * at(row, j);
        }
        basis[row] = column;
    }

    std::vector<double> mix(n_);
    for (std::size_t i = 0; i < n_; ++i)
        if (basis[i] < n_)
            mix[basis[i]] = std::max(0.0, at(i, 2 * n_));
    const double allowed =
        onFacet_ * static_cast<double>(4 * n_) * std::accumulate(mix.begin(), mix.end(), 0.0);
    for (std::size_t i = 0; i < n_; ++i)
        if (productOf(&depths_[i * n_], mix.data(), n_) >= allowed)
            return false;
    return true;
}

// Halves a part at an edge that passes through a facet of the other cell, until each is in or out. Without
// `outside`, stops at the first that is in.
void CellPair::divide(std::vector<double> part, double share, CellParts* outside, CellParts& inside)
{
    if (!outside && !inside.shares.empty())
        return;
    struct Extreme {
        double depth;
        std::size_t vertex;
    };
    Extreme in{0, 0};
    Extreme out{0, 0};
    for (std::size_t facet = 0; facet < n_; ++facet) {
        Extreme deepest{0, 0};
        Extreme farthest{-onFacet_, n_};
        for (std::size_t i = 0; i < n_; ++i) {
            double depth = 0;
            for (std::size_t j = 0; j < n_; ++j)
                depth += part[i * n_ + j] * depths_[j * n_ + facet];
            deepest = depth > deepest.depth ? Extreme{depth, i} : deepest;
            farthest = depth < farthest.depth ? Extreme{depth, i} : farthest;
        }
        if (deepest.depth <= onFacet_) {
            if (outside)
                addPart(part, share, *outside);
            return;
        }
        if (out.depth == 0 && farthest.vertex < n_) {
            in = deepest;
            out = farthest;
        }
    }
    if (out.depth == 0)
        return addPart(part, share, inside);
    if (splitsLeft_-- == 0)
        throw Exhausted();

    const double t = in.depth / (in.depth - out.depth);
    std::vector<double> rest = part;
    for (std::size_t j = 0; j < n_; ++j) {
        const double weight = (1 - t) * part[in.vertex * n_ + j] + t * part[out.vertex * n_ + j];
        part[out.vertex * n_ + j] = rest[in.vertex * n_ + j] = weight;
    }
    divide(std::move(part), share * t, outside, inside);
    divide(std::move(rest), share * (1 - t), outside, inside);
}

// Whether one cell ends along some axis where the other begins. Two that both lie across the axis do not.
bool CellPair::apartAlongAnAxis(std::size_t first, std::size_t second) const
{
    const std::size_t d = mesh_.shape.dimension;
    for (std::size_t j = 0; j < d; ++j) {
        const auto rangeOf = [&](std::size_t cell) {
            std::pair<double, double> range{INFINITY, -INFINITY};
            for (const std::uint32_t point : Indices{&mesh_.cells[cell * n_], n_})
                range = {std::min(range.first, mesh_.points[point * d + j]),
                         std::max(range.second, mesh_.points[point * d + j])};
            return range;
        };
        const auto [low, high] = rangeOf(first);
        const auto [otherLow, otherHigh] = rangeOf(second);
        const bool along =
            (high - low) * scale_ > 64 * margin_ && (otherHigh - otherLow) * scale_ > 64 * margin_;
        if (along && (high <= otherLow || otherHigh <= low))
            return true;
    }
    return false;
}

bool CellPair::overlaps(std::size_t first, std::size_t second)
{
    if (apartAlongAnAxis(first, second) || !reachesInto(first, second) || !reachesInto(second, first) ||
        partedByAMixOfFacets())
        return false;
    CellParts inside;
    divide(CellParts::whole(n_).weights, 1, nullptr, inside);
    return !inside.shares.empty();
}

void CellPair::subtract(std::size_t other, std::size_t cell, CellParts& parts, CellParts& taken)
{
    if (!reachesInto(cell, other))
        return;
    CellParts left;
    for (std::size_t k = 0; k < parts.shares.size(); ++k) {
        const double* weights = &parts.weights[k * n_ * n_];
        const std::vector<double> part(weights, weights + n_ * n_);

        // A part that turns out to miss the other stays whole, or parts would multiply for nothing.
        const std::size_t leftBefore = left.shares.size();
        const std::size_t takenBefore = taken.shares.size();
        divide(part, parts.shares[k], &left, taken);
        if (taken.shares.size() == takenBefore) {
            left.shares.resize(leftBefore);
            left.weights.resize(leftBefore * n_ * n_);
            addPart(part, parts.shares[k], left);
        }
    }
    parts = std::move(left);
}

} // namespace tessera::mesh
