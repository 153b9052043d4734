#pragma once

#include "tests/support/support.h"

#include "core/mesh/space.h"
#include "core/moments/moments.h"
#include "core/series/monomials.h"

#include <numeric>
#include <random>

/// Meshes of boxes, and their moments in closed form.
namespace tessera::test::shapes {

using mesh::Box;
using mesh::Kind;
using mesh::Mesh;
using mesh::Treatment;
using mesh::Vector;
using taylor::Moments;

// Every simplex has points of its own, as in an STL file.
inline void add(Mesh& mesh, const std::vector<Vector>& corners)
{
    mesh.shape = {static_cast<int>(corners.size()), 3};
    for (const Vector& p : corners) {
        mesh.cells.push_back(mesh.pointCount());
        mesh.points.insert(mesh.points.end(), {p.x, p.y, p.z});
    }
}

inline Vector cornerOf(const Box& box, int bits)
{
    return {(bits & 1 ? box.high : box.low).x, (bits & 2 ? box.high : box.low).y,
            (bits & 4 ? box.high : box.low).z};
}

// Wound outwards, with the top last. Bit k of `diagonals` chooses how face k is split.
inline void addSkin(Mesh& mesh, const Box& box, unsigned diagonals = 0, int faces = 6)
{
    const int quads[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                             {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (int face = 0; face < faces; ++face) {
        const auto at = [&](int k) { return cornerOf(box, quads[face][(k + (diagonals >> face & 1)) % 4]); };
        add(mesh, {at(0), at(1), at(2)});
        add(mesh, {at(0), at(2), at(3)});
    }
}

inline Mesh skinOf(const std::vector<Box>& boxes)
{
    Mesh mesh;
    for (const Box& box : boxes)
        addSkin(mesh, box);
    return mesh;
}

// Three of each orientation.
inline Mesh tetrahedraOf(const Box& box)
{
    Mesh mesh;
    for (const auto& [a, b] : {std::pair{1, 3}, {1, 5}, {2, 3}, {2, 6}, {4, 5}, {4, 6}})
        add(mesh, {cornerOf(box, 0), cornerOf(box, a), cornerOf(box, b), cornerOf(box, 7)});
    return mesh;
}

inline Mesh meshOf(SimplexShape shape, const std::vector<double>& points)
{
    Mesh mesh{shape, points, std::vector<std::uint32_t>(points.size() / shape.dimension)};
    std::iota(mesh.cells.begin(), mesh.cells.end(), 0);
    return mesh;
}

inline Mesh mapped(Mesh mesh, const std::function<Vector(const Vector&)>& f)
{
    for (std::size_t k = 0; k < mesh.pointCount(); ++k) {
        const Vector p = f(pointOf(mesh, k));
        std::ranges::copy(std::array{p.x, p.y, p.z}, &mesh.points[3 * k]);
    }
    return mesh;
}

inline Vector turned(const Vector& p)
{
    return Vector{2 * p.x + 3 * p.y + 6 * p.z, 3 * p.x - 6 * p.y + 2 * p.z, 6 * p.x + 2 * p.y - 3 * p.z} *
           (1 / 7.0);
}

// In any order and with any windings.
inline Mesh scrambled(const Mesh& mesh, std::mt19937& random)
{
    std::vector<std::array<Vector, 3>> triangles(mesh.size());
    for (std::size_t k = 0; k < mesh.size(); ++k) {
        triangles[k] = cornersOf(mesh, k);
        std::ranges::shuffle(triangles[k], random);
    }
    std::ranges::shuffle(triangles, random);
    Mesh result;
    for (const auto& [a, b, c] : triangles)
        add(result, {a, b, c});
    return result;
}

inline Moments momentsOf(const Mesh& mesh, int order = 2, Treatment treatment = {},
                         const std::string& device = "cpu")
{
    return taylor::momentsOf(makeBody(mesh, treatment), {order, device}, test::devices());
}

inline double volumeOf(const Box& box)
{
    const Vector size = box.high - box.low;
    return size.x * size.y * size.z;
}

// The raw moments of some boxes, less those of others.
inline std::vector<double> momentsOfBoxes(const std::vector<Box>& solids, const std::vector<Box>& cavities,
                                          int order)
{
    std::vector<double> moments;
    long double volume = 0;
    for (const std::vector<int>& powers : series::exponents(3, order)) {
        const auto integral = [&](long double sum, const Box& box) {
            long double product = 1;
            for (int j = 0; j < 3; ++j)
                product *=
                    (powl(box.high[j], powers[j] + 1) - powl(box.low[j], powers[j] + 1)) / (powers[j] + 1);
            return sum + product;
        };
        const long double sum = std::accumulate(solids.begin(), solids.end(), 0.0L, integral) -
                                std::accumulate(cavities.begin(), cavities.end(), 0.0L, integral);
        volume = moments.empty() ? sum : volume;
        moments.push_back(static_cast<double>(sum / volume));
    }
    return moments;
}

inline double relativeError(double actual, double expected)
{
    return std::fabs(actual / expected - 1);
}

inline std::string joined(const std::vector<std::string>& lines)
{
    return std::accumulate(lines.begin(), lines.end(), std::string());
}

} // namespace tessera::test::shapes
