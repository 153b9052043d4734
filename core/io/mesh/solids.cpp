// A cell's faces are split into triangles, and those are joined to one point that sees them all from inside.

#include "core/io/mesh/splitting.h"

#include <algorithm>
#include <cmath>

namespace tessera::io::meshfile {
namespace {

using SolidFace = std::array<int, 4>; // a triangle repeats its last corner

constexpr SolidFace pyramidFaces[] = {{0, 3, 2, 1}, {0, 1, 4, 4}, {1, 2, 4, 4}, {2, 3, 4, 4}, {3, 0, 4, 4}};
constexpr SolidFace prismFaces[] = {{0, 2, 1, 1}, {3, 4, 5, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}};
constexpr SolidFace hexahedronFaces[] = {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                         {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};

class Solid {
public:
    Solid(Cell cell, Corners corners, const mesh::Mesh& mesh)
        : corners_(corners), count_(static_cast<int>(corners.size()))
    {
        std::array<int, 8> same{}; // a collapsed cell has corners that coincide
        for (int k = 0; k < count_; ++k) {
            points_[k] = pointOf(mesh, corners[k]);
            same[k] = static_cast<int>(std::ranges::find(points_, points_[k]) - points_.begin());
        }
        using Faces = std::span<const SolidFace>;
        for (const SolidFace& face : cell == Cell::Pyramid ? Faces(pyramidFaces)
                                     : cell == Cell::Prism ? Faces(prismFaces)
                                                           : Faces(hexahedronFaces))
            splitFace({same[face[0]], same[face[1]], same[face[2]], same[face[3]]});
    }

    // The least corner serves every convex cell with flat faces, and gives the fewest tetrahedra.
    bool addTo(mesh::Mesh& mesh)
    {
        constexpr double flat = 1e-10;
        Cone best =
            coneFrom(static_cast<int>(std::min_element(&points_[0], &points_[count_]) - points_.data()));
        const int candidates = best.thinnest > flat ? 0 : addInnerPoints();
        for (int apex = 0; apex < candidates && best.thinnest <= flat; ++apex)
            if (const Cone cone = coneFrom(apex); cone.thinnest > best.thinnest)
                best = cone;

        const auto apex =
            static_cast<std::uint32_t>(best.apex < count_ ? corners_[best.apex] : mesh.pointCount());
        if (best.apex >= count_)
            mesh.points.insert(mesh.points.end(), points_[best.apex].begin(), points_[best.apex].end());
        for (const auto& [a, b, c] : triangles())
            if (a != best.apex && b != best.apex && c != best.apex)
                mesh.cells.insert(mesh.cells.end(), {apex, corners_[a], corners_[best.mirrored ? c : b],
                                                     corners_[best.mirrored ? b : c]});
        return best.thinnest >= -flat;
    }

private:
    struct Cone {
        int apex;
        bool mirrored;
        double thinnest; // the least signed volume, as a part of the whole
    };

    std::span<const std::array<int, 3>> triangles() const { return {triangles_.data(), triangleCount_}; }

    // Whether the diagonal from a to c runs inside the face.
    bool divides(int a, int b, int c, int d) const
    {
        return dot(normalOf(points_[a], points_[b], points_[c]),
                   normalOf(points_[a], points_[c], points_[d])) > 0;
    }

    void addTriangle(int a, int b, int c)
    {
        if (a != b && b != c && c != a)
            triangles_[triangleCount_++] = {a, b, c};
    }

    // The diagonal depends on the face's coordinates alone, so a neighbour picks the same one.
    void splitFace(SolidFace face)
    {
        std::ranges::rotate(face, std::ranges::min_element(face, {}, [&](int k) { return points_[k]; }));
        const bool first = divides(face[0], face[1], face[2], face[3]);
        const bool second = divides(face[1], face[2], face[3], face[0]);
        if (second && !first)
            std::ranges::rotate(face, face.begin() + 1);
        if (first != second) {
            dents_[dentCount_++] = face[0];
            dents_[dentCount_++] = face[2];
        }
        addTriangle(face[0], face[1], face[2]);
        addTriangle(face[0], face[2], face[3]);
    }

    Point meanOf(std::span<const int> corners) const
    {
        Point mean{};
        for (const int corner : corners)
            for (int axis = 0; axis < 3; ++axis)
                mean[axis] += points_[corner][axis] / static_cast<double>(corners.size());
        return mean;
    }

    // The centre, and the middle of the diagonals of faces that are not convex. Returns the number of points.
    int addInnerPoints()
    {
        constexpr int all[] = {0, 1, 2, 3, 4, 5, 6, 7};
        points_[count_] = meanOf({all, corners_.size()});
        points_[count_ + 1] = meanOf({dents_.data(), dentCount_});
        return count_ + (dentCount_ == 0 ? 1 : 2);
    }

    Cone coneFrom(int apex) const
    {
        double total = 0;
        double least = HUGE_VAL;
        double greatest = -HUGE_VAL;
        for (const auto& [a, b, c] : triangles())
            if (a != apex && b != apex && c != apex) {
                const double volume =
                    dot(minus(points_[a], points_[apex]), normalOf(points_[a], points_[b], points_[c]));
                total += volume;
                least = std::min(least, volume);
                greatest = std::max(greatest, volume);
            }
        if (total == 0)
            return {apex, false, least < 0 ? -1.0 : 0.0};
        return {apex, total < 0, (total < 0 ? greatest : least) / total};
    }

    Corners corners_;
    int count_;
    std::array<Point, 10> points_{}; // the corners, and then points inside
    std::array<std::array<int, 3>, 12> triangles_{};
    std::size_t triangleCount_ = 0;
    std::array<int, 12> dents_{};
    std::size_t dentCount_ = 0;
};

} // namespace

bool splitSolid(Cell cell, Corners corners, mesh::Mesh& mesh)
{
    return Solid(cell, corners, mesh).addTo(mesh);
}

} // namespace tessera::io::meshfile
