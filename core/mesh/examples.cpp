#include "core/mesh/examples.h"

#include "core/mesh/space.h"

#include <functional>
#include <numbers>

namespace tessera::mesh {
namespace {

constexpr double fullTurn = 2 * std::numbers::pi;

// A sheet over the unit square. Welding joins the edges that meet.
void addSheet(Mesh& mesh, int columns, int rows, const std::function<Vector(double, double)>& pointAt)
{
    const auto first = static_cast<std::uint32_t>(mesh.pointCount());
    for (int i = 0; i <= columns; ++i)
        for (int j = 0; j <= rows; ++j) {
            const Vector p = pointAt(double(i) / columns, double(j) / rows);
            mesh.points.insert(mesh.points.end(), {p.x, p.y, p.z});
        }
    const auto at = [&](int i, int j) { return first + i * (rows + 1) + j; };
    for (int i = 0; i < columns; ++i)
        for (int j = 0; j < rows; ++j) {
            // Where a side has shrunk to a pole, one triangle is enough.
            const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
                if (length(pointOf(mesh, a) - pointOf(mesh, b)) > 1e-13)
                    mesh.cells.insert(mesh.cells.end(), {a, b, c});
            };
            add(at(i, j), at(i + 1, j), at(i + 1, j + 1));
            add(at(i + 1, j + 1), at(i, j + 1), at(i, j));
        }
}

Vector placed(const Vector& p)
{
    return Vector{p.x, 0.96 * p.y - 0.28 * p.z, 0.28 * p.y + 0.96 * p.z} + Vector{3, 2, 1};
}

Vector onRing(double round, double across)
{
    const double a = fullTurn * round;
    const double thickness = 0.75 + 0.4 * std::cos(a);
    const double radius = 2 + thickness * std::cos(fullTurn * across);
    return placed({radius * std::cos(a), radius * std::sin(a), thickness * std::sin(fullTurn * across)});
}

} // namespace

Mesh hollowRing(int steps)
{
    Mesh mesh{{3, 3}};
    addSheet(mesh, 5 * steps / 2, steps, onRing);
    addSheet(mesh, 3 * steps / 4, steps / 2, [](double round, double down) {
        const double radius = 0.75 * std::sin(down * std::numbers::pi);
        return placed({2 + radius * std::cos(fullTurn * round), radius * std::sin(fullTurn * round),
                       0.75 * std::cos(down * std::numbers::pi)});
    });
    return mesh;
}

Mesh openHorn(int steps)
{
    Mesh mesh{{3, 3}};
    addSheet(mesh, 5 * steps / 4, steps,
             [](double round, double across) { return onRing(round / 2, across); });
    return mesh;
}

Mesh bracket(int steps)
{
    const std::array<int, 3> counts{5 * steps, 3 * steps, 3 * steps};
    const std::array<int, 3> strides{(counts[1] + 1) * (counts[2] + 1), counts[2] + 1, 1};
    Mesh mesh{{4, 3}};
    for (int i = 0; i <= counts[0]; ++i)
        for (int j = 0; j <= counts[1]; ++j)
            for (int k = 0; k <= counts[2]; ++k) {
                const auto corner = static_cast<std::uint32_t>(mesh.pointCount());
                mesh.points.insert(mesh.points.end(),
                                   {double(i) / steps, double(j) / steps, double(k) / steps});
                const bool hole = i / steps == 3 && j / steps == 1;
                if (i == counts[0] || j == counts[1] || k == counts[2] || hole || (i >= steps && k >= steps))
                    continue;
                // One tetrahedron for each order in which the axes can be walked.
                std::array<int, 3> axes{0, 1, 2};
                do {
                    mesh.cells.push_back(corner);
                    for (const int axis : axes)
                        mesh.cells.push_back(mesh.cells.back() + strides[axis]);
                } while (std::next_permutation(axes.begin(), axes.end()));
            }
    return mesh;
}

} // namespace tessera::mesh
