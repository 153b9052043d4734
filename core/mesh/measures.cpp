#include "core/mesh/measures.h"

#include "core/base/limits.h"
#include "core/mesh/space.h"

#include <limits>
#include <numeric>

namespace tessera::mesh {
namespace {

SimplexSize sizeOverBase(double content, double squareOfBase)
{
    return {content, squareOfBase > 0 ? content / std::sqrt(squareOfBase) : 0};
}

// Modified Gram-Schmidt on the edges, the longest remainder first.
SimplexSize sizeInAnyDimension(const Mesh& mesh, const std::uint32_t* vertices, double scale)
{
    const int n = mesh.shape.vertices - 1;
    const std::size_t d = mesh.shape.dimension;
    using Edge = std::array<double, limits::dimension>;
    std::array<Edge, limits::dimension> edges;
    for (int i = 0; i < n; ++i)
        for (std::size_t j = 0; j < d; ++j)
            edges[i][j] = (mesh.points[vertices[i + 1] * d + j] - mesh.points[vertices[0] * d + j]) * scale;
    const auto product = [&](const Edge& a, const Edge& b) {
        return std::inner_product(a.begin(), a.begin() + d, b.begin(), 0.0);
    };
    const auto shorter = [&](const Edge& a, const Edge& b) { return product(a, a) < product(b, b); };
    SimplexSize size;
    for (int k = 0; k < n; ++k) {
        Edge& longest = *std::max_element(edges.begin() + k, edges.begin() + n, shorter);
        for (std::size_t j = 0; j < d; ++j)
            std::swap(longest[j], edges[k][j]);
        const double square = product(edges[k], edges[k]);
        if (square == 0)
            return {0, 0};
        size.thickness = std::sqrt(square);
        size.content *= size.thickness;
        for (int i = k + 1; i < n; ++i) {
            const double factor = product(edges[i], edges[k]) / square;
            for (std::size_t j = 0; j < d; ++j)
                edges[i][j] -= factor * edges[k][j];
        }
    }
    return size;
}

} // namespace

Extent::Extent(const Mesh& mesh) : low(mesh.shape.dimension, INFINITY), high(mesh.shape.dimension, -INFINITY)
{
    const std::size_t d = low.size();
    for (const std::uint32_t point : mesh.cells)
        for (std::size_t j = 0; j < d; ++j) {
            low[j] = std::min(low[j], mesh.points[point * d + j]);
            high[j] = std::max(high[j], mesh.points[point * d + j]);
        }
    double farthest = 0;
    for (std::size_t j = 0; j < d; ++j) {
        diagonal = std::hypot(diagonal, high[j] - low[j]);
        if (low[j] < high[j])
            farthest = std::max({farthest, -low[j], high[j]});
    }
    if (diagonal > 0)
        scale = std::ldexp(1.0, -std::clamp(std::ilogb(diagonal), -1000, 1000));
    tolerance = weldingTolerance * (diagonal * scale);
    rounding = 2 * std::numeric_limits<double>::epsilon() * (farthest * scale + diagonal * scale);
}

SimplexSize sizeOfSimplex(const Mesh& mesh, std::size_t simplex, double scale)
{
    const std::uint32_t* v = &mesh.cells[simplex * mesh.shape.vertices];
    if (mesh.shape.dimension > 3 || mesh.shape.vertices < 3)
        return sizeInAnyDimension(mesh, v, scale);
    const auto edge = [&](int to) { return (pointOf(mesh, v[to]) - pointOf(mesh, v[0])) * scale; };
    const auto square = [](const Vector& a) { return dot(a, a); };
    const Vector a = edge(1);
    const Vector b = edge(2);
    if (mesh.shape.vertices == 3)
        return sizeOverBase(length(cross(a, b)), std::max({square(a), square(b), square(b - a)}));
    const Vector c = edge(3);
    const double base = std::max(
        {square(cross(a, b)), square(cross(b, c)), square(cross(c, a)), square(cross(b - a, c - a))});
    // Where all four points are in line, the quotient is of two rounding errors.
    SimplexSize size = sizeOverBase(std::fabs(dot(a, cross(b, c))), base);
    const double width = sizeOverBase(std::sqrt(base), std::max({square(a), square(b), square(c)})).thickness;
    size.thickness = std::min(size.thickness, width);
    return size;
}

} // namespace tessera::mesh
