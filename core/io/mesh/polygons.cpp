// However a polygon is cut along diagonals, the signed triangles add up to it. They therefore tile it exactly
// if none of them is wound backwards.
#include "core/io/mesh/splitting.h"
#include "core/io/mesh/triangulation.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tessera::io::meshfile {
namespace {

// A view of a polygon along the axis that is nearest to its normal, from the side that the normal points to.
// Leaving out an axis, unlike a rotation, keeps corners in line exactly.
class PolygonView {
public:
    PolygonView(Corners corners, const Point& normal, const mesh::Mesh& mesh)
        : normal_(normal), origin_(pointOf(mesh, corners[0]))
    {
        across_ =
            std::ranges::max_element(normal, {}, [](double x) { return std::fabs(x); }) - normal.begin();
        x_ = (across_ + (normal[across_] < 0 ? 2 : 1)) % 3;
        y_ = 3 - across_ - x_;
        double largest = 0;
        for (const std::uint32_t corner : corners) {
            const Point p = pointOf(mesh, corner);
            outline_.push_back({p[x_], p[y_]});
            largest = std::max({largest, std::fabs(p[x_]), std::fabs(p[y_])});
        }
        // CGAL never ends if its arithmetic overflows, and a power of two changes no digit.
        std::frexp(largest, &exponent_);
        for (PlanePoint& seen : outline_)
            seen = {std::ldexp(seen[0], -exponent_), std::ldexp(seen[1], -exponent_)};
    }

    std::span<const PlanePoint> outline() const { return outline_; }

    // The point of the polygon's plane that is seen there.
    Point lift(const PlanePoint& seen) const
    {
        Point p = origin_;
        p[x_] = std::ldexp(seen[0], exponent_);
        p[y_] = std::ldexp(seen[1], exponent_);
        p[across_] -= dot(minus(p, origin_), normal_) / normal_[across_];
        return p;
    }

private:
    Point normal_;
    Point origin_;
    std::size_t across_;
    std::size_t x_;
    std::size_t y_;
    int exponent_ = 0;
    std::vector<PlanePoint> outline_;
};

// Twice the area vector of triangle k of the fan about a corner.
Point bladeOf(Corners corners, std::size_t hub, std::size_t k, const mesh::Mesh& mesh)
{
    const auto at = [&](std::size_t place) {
        return pointOf(mesh, corners[place < corners.size() ? place : place - corners.size()]);
    };
    return normalOf(at(hub), at(hub + k), at(hub + k + 1));
}

void addFan(Corners corners, std::size_t hub, mesh::Mesh& mesh)
{
    const std::size_t n = corners.size();
    for (std::size_t k = 1; k + 1 < n; ++k)
        mesh.cells.insert(mesh.cells.end(),
                          {corners[hub], corners[hub + k], corners[hub + k + 1 < n ? hub + k + 1 : 0]});
}

// Whether two corners of a polygon that is not flat are seen in one place.
bool hidesACorner(Corners corners, std::span<const PlanePoint> outline, const mesh::Mesh& mesh)
{
    std::map<PlanePoint, Point> seen;
    for (std::size_t k = 0; k < corners.size(); ++k) {
        const Point p = pointOf(mesh, corners[k]);
        if (seen.try_emplace(outline[k], p).first->second != p)
            return true;
    }
    return false;
}

} // namespace

bool splitPolygon(Corners corners, mesh::Mesh& mesh, const Progress& progress)
{
    const std::size_t n = corners.size();
    Point normal{};
    double spread = 0; // which the parts of a crossed polygon do not cancel in
    for (std::size_t k = 1; k + 1 < n; ++k) {
        const Point blade = bladeOf(corners, 0, k, mesh);
        for (int axis = 0; axis < 3; ++axis) {
            normal[axis] += blade[axis];
            spread += std::fabs(blade[axis]);
        }
    }
    // A fan from the first corner is what other programs make of a face that is not flat.
    for (std::size_t hub = 0; hub < (n == 4 ? 2 : 1); ++hub) {
        std::size_t k = 1;
        while (k + 1 < n && dot(bladeOf(corners, hub, k, mesh), normal) > 0)
            ++k;
        if (k + 1 == n) {
            addFan(corners, hub, mesh);
            return true;
        }
    }

    const PolygonView view(corners, normal, mesh);
    const auto triangles =
        hidesACorner(corners, view.outline(), mesh) ? std::nullopt : tileOutline(view.outline(), progress);
    if (!triangles) {
        addFan(corners, 0, mesh);
        return spread - std::fabs(normal[0]) - std::fabs(normal[1]) - std::fabs(normal[2]) <= 1e-10 * spread;
    }
    for (const auto& [a, b, c] : *triangles)
        mesh.cells.insert(mesh.cells.end(), {corners[a], corners[b], corners[c]});
    // Where corners repeat, empty triangles keep the rows in step with the file's faces.
    for (std::size_t k = triangles->size(); k + 2 < n; ++k)
        mesh.cells.insert(mesh.cells.end(), {corners[0], corners[0], corners[1]});
    return true;
}

void slicePolygon(Corners corners, const Point& normal, mesh::Mesh& mesh, const Progress& progress)
{
    const PolygonView view(corners, normal, mesh);
    for (const std::array<PlanePoint, 3>& triangle : coverOutline(view.outline(), progress))
        for (const PlanePoint& seen : triangle) {
            const Point corner = view.lift(seen);
            mesh.cells.push_back(static_cast<std::uint32_t>(mesh.pointCount()));
            mesh.points.insert(mesh.points.end(), corner.begin(), corner.begin() + mesh.shape.dimension);
        }
}

} // namespace tessera::io::meshfile
