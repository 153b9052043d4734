// A cell's faces are split into triangles, and those are joined to one point that sees them all from inside.

#include "core/io/mesh/splitting.h"

#include <algorithm>
#include <cmath>

namespace tessera::io::meshfile {
namespace {

constexpr SolidFace pyramidFaces[] = {{0, 3, 2, 1}, {0, 1, 4, 4}, {1, 2, 4, 4}, {2, 3, 4, 4}, {3, 0, 4, 4}};
constexpr SolidFace prismFaces[] = {{0, 2, 1, 1}, {3, 4, 5, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}};
constexpr SolidFace hexahedronFaces[] = {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                         {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};

class Solid {
public:
    Solid(Cell cell, Corners corners, unsigned centred, const mesh::Mesh& mesh)
        : corners_(corners), count_(static_cast<int>(corners.size()))
    {
        std::array<int, 8> same{}; // a collapsed cell has corners that coincide
        for (int k = 0; k < count_; ++k) {
            points_[k] = pointOf(mesh, corners[k]);
            same[k] = static_cast<int>(std::ranges::find(points_, points_[k]) - points_.begin());
        }
        for (const SolidFace& face : facesOf(cell)) {
            const SolidFace merged{same[face[0]], same[face[1]], same[face[2]], same[face[3]]};
            if (centred & 1)
                fanFace(merged);
            else
                splitFace(merged);
            centred >>= 1;
        }
        chooseApex();
    }

    // Rounding errors decide the signs in a cell without thickness.
    bool tangled() const
    {
        double reach = 0;
        for (int k = 1; k < count_ && best_.thinnest < -flat; ++k)
            reach =
                std::max(reach, std::sqrt(dot(minus(points_[k], points_[0]), minus(points_[k], points_[0]))));
        return best_.thinnest < -flat && best_.largest > 1e-13 * reach * reach * reach;
    }

    void addTo(mesh::Mesh& mesh) const
    {
        std::array<std::uint32_t, mostPoints> numbers{};
        std::ranges::copy(corners_, numbers.begin());
        const auto addPoint = [&](int k) {
            numbers[k] = static_cast<std::uint32_t>(mesh.pointCount());
            mesh.points.insert(mesh.points.end(), points_[k].begin(), points_[k].end());
        };
        if (best_.apex >= count_)
            addPoint(best_.apex);
        for (int k = 0; k < centreCount_; ++k)
            addPoint(firstCentre + k);
        for (const auto& [a, b, c] : triangles())
            if (a != best_.apex && b != best_.apex && c != best_.apex)
                mesh.cells.insert(mesh.cells.end(),
                                  {numbers[best_.apex], numbers[a], numbers[best_.mirrored ? c : b],
                                   numbers[best_.mirrored ? b : c]});
    }

private:
    static constexpr double flat = 1e-10;
    static constexpr int firstCentre = 10;
    static constexpr int mostPoints = 16;

    struct Cone {
        int apex;
        bool mirrored;
        double thinnest; // the least signed volume, as a part of the whole
        double largest;  // six times the greatest volume
    };

    // The least corner serves every convex cell with flat faces, and gives the fewest tetrahedra. It would
    // make slivers with the triangles about a face's centre.
    void chooseApex()
    {
        int candidates = centreCount_ > 0 ? addInnerPoints() : 0;
        const auto least = std::min_element(&points_[0], &points_[count_]) - points_.data();
        best_ = coneFrom(centreCount_ > 0 ? count_ : static_cast<int>(least));
        if (best_.thinnest <= flat)
            candidates = addInnerPoints();
        for (int apex = 0; apex < candidates && best_.thinnest <= flat; ++apex)
            if (const Cone cone = coneFrom(apex); cone.thinnest > best_.thinnest)
                best_ = cone;
    }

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

    // The sums are paired so that the centre has the same bits from whichever corner the face is listed.
    void fanFace(const SolidFace& face)
    {
        const int centre = firstCentre + centreCount_++;
        for (int axis = 0; axis < 3; ++axis) {
            const auto quarter = [&](int k) { return points_[face[k]][axis] / 4; };
            points_[centre][axis] = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
        }
        for (int k = 0; k < 4; ++k)
            addTriangle(face[k], face[(k + 1) % 4], centre);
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
        const double largest = std::max(-least, greatest);
        if (total == 0)
            return {apex, false, least < 0 ? -1.0 : 0.0, largest};
        return {apex, total < 0, (total < 0 ? greatest : least) / total, largest};
    }

    Corners corners_;
    int count_;
    std::array<Point, mostPoints> points_{}; // the corners, points inside, and the centres of faces
    int centreCount_ = 0;
    std::array<std::array<int, 3>, 24> triangles_{};
    std::size_t triangleCount_ = 0;
    std::array<int, 12> dents_{};
    std::size_t dentCount_ = 0;
    Cone best_{};
};

} // namespace

std::span<const SolidFace> facesOf(Cell cell)
{
    switch (cell) {
    case Cell::Pyramid: return pyramidFaces;
    case Cell::Prism: return prismFaces;
    case Cell::Hexahedron: return hexahedronFaces;
    default: return {};
    }
}

SolidSplit splitSolid(Cell cell, Corners corners, unsigned centred, mesh::Mesh& mesh)
{
    const Solid solid(cell, corners, centred, mesh);
    if (centred != 0 && solid.tangled())
        return splitSolid(cell, corners, 0, mesh) == SolidSplit::Tangled ? SolidSplit::Tangled
                                                                         : SolidSplit::Uncentred;
    solid.addTo(mesh);
    return solid.tangled() ? SolidSplit::Tangled : SolidSplit::AsAsked;
}

} // namespace tessera::io::meshfile
