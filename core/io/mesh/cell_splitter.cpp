#include "core/io/mesh/cell_splitter.h"

#include "core/base/text.h"
#include "core/io/mesh/repeats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace tessera::io::meshfile {
namespace {

// A shape that departs from its simplices by less than this part of the mesh's size is taken for the rounding
// of a file of floats.
constexpr double slightDeparture = 1e-6;

// Slicing must not let a small file fill the memory.
constexpr std::size_t mostSlicedCorners = 64;
constexpr std::size_t mostExtraTriangles = 1'000'000;

void splitStrip(Corners strip, std::vector<std::uint32_t>& cells)
{
    for (std::size_t k = 0; k + 2 < strip.size(); ++k) {
        const std::uint32_t a = strip[k + k % 2];
        const std::uint32_t b = strip[k + 1 - k % 2];
        const std::uint32_t c = strip[k + 2];
        if (a != b && b != c && c != a) // a repeated point only joins two strips
            cells.insert(cells.end(), {a, b, c});
    }
}

double longestSide(const mesh::Mesh& mesh, Corners points)
{
    Point low = pointOf(mesh, points[0]);
    Point high = low;
    for (const std::uint32_t index : points) {
        const Point point = pointOf(mesh, index);
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], point[axis]);
            high[axis] = std::max(high[axis], point[axis]);
        }
    }
    return std::ranges::max(minus(high, low));
}

// A warped face between two cells gives one what it takes from the other. Only those on the outside change
// the body.
class WarpedFaces {
public:
    struct OfCell {
        bool any = false;
        unsigned outer = 0;   // a bit for each of facesOf()
        double outerWarp = 0; // the greatest
    };

    WarpedFaces(const CellList& cells, const mesh::Mesh& mesh, const Progress& progress)
    {
        std::uint32_t cell = 0;
        cells.forEach(progress,
                      [&](CellKind kind, Corners nodes) { collect(cell++, kind.cell, nodes, mesh); });
        Repeats repeats(faces_.size());
        for (std::size_t k = 0; k < faces_.size(); ++k) {
            if (k % 65536 == 0)
                progress.check();
            Face& face = faces_[k];
            face.first = repeats.first(k, hashOfSet(face.corners), [&](std::size_t other) {
                return faces_[other].corners == face.corners;
            });
            // A cell that is listed twice is not its own neighbour.
            faces_[face.first].inner |= faces_[face.first].cellHash != face.cellHash;
        }
    }

    // The cells must be asked for in order.
    OfCell of(std::uint32_t cell)
    {
        OfCell found;
        for (; next_ < faces_.size() && faces_[next_].cell == cell; ++next_) {
            const Face& face = faces_[next_];
            found.any = true;
            if (faces_[face.first].inner)
                continue;
            found.outer |= 1U << face.side;
            found.outerWarp = std::max(found.outerWarp, face.warp);
        }
        return found;
    }

private:
    struct Face {
        std::array<std::uint32_t, 4> corners; // sorted
        double warp;
        std::size_t first; // the earliest face with these corners
        std::uint32_t cell;
        std::uint32_t cellHash;
        std::uint8_t side;
        bool inner;
    };

    void collect(std::uint32_t index, Cell cell, Corners nodes, const mesh::Mesh& mesh)
    {
        const std::span<const SolidFace> faces = facesOf(cell);
        for (std::size_t side = 0; side < faces.size(); ++side) {
            const auto [a, b, c, d] = faces[side];
            if (c == d)
                continue;
            const double warp = warpOf(pointOf(mesh, nodes[a]), pointOf(mesh, nodes[b]),
                                       pointOf(mesh, nodes[c]), pointOf(mesh, nodes[d]));
            if (warp == 0)
                continue;
            std::array corners{nodes[a], nodes[b], nodes[c], nodes[d]};
            std::ranges::sort(corners);
            faces_.push_back({corners, warp, 0, index, static_cast<std::uint32_t>(hashOfSet(nodes)),
                              static_cast<std::uint8_t>(side), false});
        }
    }

    std::vector<Face> faces_;
    std::size_t next_ = 0;
};

class CellSplitter {
public:
    CellSplitter(const CellList& cells, LoadedMesh& loaded, const Progress& progress)
        : nodes_(cells.nodes), loaded_(loaded), mesh_(loaded.mesh), progress_(progress),
          warped_(cells, mesh_, progress), slight_(slightDeparture * longestSide(mesh_, cells.nodes))
    {
    }

    void split(CellKind kind, Corners nodes)
    {
        const std::size_t first = mesh_.size();
        const bool secondOrder = !kind.middles.empty();
        const Corners corners = secondOrder ? nodes.first(formOf(kind, nodes).curving.corners()) : nodes;
        const double bulge = secondOrder ? bulgeOf(kind, nodes, corners) : 0;
        bool curved = bulge > 0;
        changesBody_ |= curved;
        if (bulge > slight_)
            lowerFit(Fit::Curved);

        if (kind.cell == Cell::Strip)
            splitStrip(corners, mesh_.cells);
        else if (kind.cell == Cell::Line && curved) // two arcs may have the same ends
            mesh_.cells.insert(mesh_.cells.end(), {nodes[0], nodes[2], nodes[2], nodes[1]});
        else if (std::ssize(corners) == mesh_.shape.vertices)
            mesh_.cells.insert(mesh_.cells.end(), corners.begin(), corners.end());
        else if (kind.cell == Cell::Line)
            for (std::size_t k = 0; k + 1 < corners.size(); ++k)
                mesh_.cells.insert(mesh_.cells.end(), {corners[k], corners[k + 1]});
        else if (kind.cell != Cell::Polygon)
            curved |= addSolid(kind.cell, corners);
        else if (!splitPolygon(corners, mesh_, progress_) && !curved)
            mendCrossed(corners, first);

        if (curved && mesh_.size() > first) {
            mesh::CurvedCells& list = formOf(kind, nodes).list;
            list.nodes.insert(list.nodes.end(), nodes.begin(), nodes.end());
            list.standIns.push_back(
                {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(mesh_.size())});
        }
        ++cell_;
    }

    void finish()
    {
        for (Form& form : forms_) {
            form.list.slight = loaded_.fit == Fit::SameBody;
            if (changesBody_ && !form.list.standIns.empty())
                mesh_.curved.push_back(std::move(form.list));
        }
        mesh_.foldedPolygons = overlapping_ != 0;
        if (overlapping_ != 0)
            loaded_.notes.push_back(
                fmt::format("the simplices overlap in {} itself; the first has a corner at ({})",
                            counted(overlapping_, "polygon that crosses", "polygons, each of which crosses"),
                            fmt::join(std::span(firstCrossed_).first(mesh_.shape.dimension), ", ")));
    }

private:
    struct Form {
        CellKind kind;
        Curving curving;
        mesh::CurvedCells list;
    };

    Form& formOf(CellKind kind, Corners nodes)
    {
        for (Form& form : forms_)
            if (form.kind == kind && form.list.nodesPerCell == nodes.size())
                return form;
        const Curving curving(kind, nodes.size());
        return forms_.emplace_back(Form{kind, curving, curving.emptyList()});
    }

    // A second-order quadrangle is the surface through its nodes even if its edges are straight.
    double bulgeOf(CellKind kind, Corners nodes, Corners corners)
    {
        const double bulge = formOf(kind, nodes).curving.bulgeOf(nodes, mesh_);
        if (kind.cell != Cell::Polygon || corners.size() != 4)
            return bulge;
        return std::max(bulge, warpOf(pointOf(mesh_, corners[0]), pointOf(mesh_, corners[1]),
                                      pointOf(mesh_, corners[2]), pointOf(mesh_, corners[3])));
    }

    // The unit normal of a polygon's plane, if all of the mesh lies in that.
    std::optional<Point> planeOfMesh(Corners polygon) const
    {
        const Point origin = pointOf(mesh_, polygon[0]);
        Point normal{};
        double size = 0;
        for (std::size_t k = 2; k < polygon.size(); ++k) {
            const Point blade = normalOf(origin, pointOf(mesh_, polygon[k - 1]), pointOf(mesh_, polygon[k]));
            if (const double area = std::sqrt(dot(blade, blade)); area > size) {
                size = area;
                normal = {blade[0] / area, blade[1] / area, blade[2] / area};
            }
        }
        const auto inPlane = [&](std::uint32_t node) {
            return std::fabs(dot(minus(pointOf(mesh_, node), origin), normal)) <= slight_;
        };
        if (!std::isnormal(size) || !std::ranges::all_of(nodes_, inPlane))
            return std::nullopt;
        return normal;
    }

    // On a solid, the triangles of a polygon that crosses itself cancel as they should. An area needs others.
    void mendCrossed(Corners polygon, std::size_t firstTriangle)
    {
        if (crossed_++ == 0)
            plane_ = planeOfMesh(polygon);
        if (plane_ && polygon.size() <= mostSlicedCorners &&
            firstTriangle <= nodes_.size() + mostExtraTriangles) {
            mesh_.cells.resize(3 * firstTriangle);
            slicePolygon(polygon, *plane_, mesh_, progress_);
        } else if (overlapping_++ == 0) {
            firstCrossed_ = pointOf(mesh_, polygon[0]);
        }
    }

    // Returns whether its tetrahedra differ from the cell.
    bool addSolid(Cell cell, Corners corners)
    {
        const WarpedFaces::OfCell faces = warped_.of(cell_);
        const SolidSplit split = splitSolid(cell, corners, faces.outer, mesh_);
        changesBody_ |= faces.outer != 0 || split == SolidSplit::Tangled;
        if (split == SolidSplit::Tangled)
            lowerFit(Fit::Tangled);
        else if (faces.outerWarp > slight_)
            lowerFit(split == SolidSplit::AsAsked ? Fit::SameVolume : Fit::Tangled);
        return faces.any || split == SolidSplit::Tangled;
    }

    void lowerFit(Fit fit) { loaded_.fit = std::max(loaded_.fit, fit); }

    Corners nodes_;
    LoadedMesh& loaded_;
    mesh::Mesh& mesh_;
    const Progress& progress_;
    WarpedFaces warped_;
    double slight_;
    std::vector<Form> forms_;
    std::uint32_t cell_ = 0;
    bool changesBody_ = false;    // whether the simplices make another body than the cells
    std::size_t crossed_ = 0;     // polygons
    std::size_t overlapping_ = 0; // those of them that were not sliced
    Point firstCrossed_{};
    std::optional<Point> plane_; // the normal, if the mesh is flat; known from the first crossed polygon on
};

} // namespace

void CellList::append(CellKind kind, Corners cell)
{
    if (runs.empty() || runs.back().kind != kind || runs.back().nodes != cell.size())
        runs.push_back({kind, cell.size(), 0});
    ++runs.back().count;
    for (const std::uint32_t node : cell)
        nodes.push_back(node);
}

void splitCells(CellList cells, LoadedMesh& loaded, const Progress& progress)
{
    const CellList::Run& run = cells.runs.front();
    if (cells.runs.size() == 1 && run.kind.cell != Cell::Strip &&
        run.nodes == static_cast<std::size_t>(loaded.mesh.shape.vertices)) {
        loaded.mesh.cells = std::move(cells.nodes);
        loaded.cellData.records = std::move(cells.records);
        return;
    }
    CellSplitter splitter(cells, loaded, progress);
    std::size_t cell = 0;
    cells.forEach(progress, [&](CellKind kind, Corners nodes) {
        splitter.split(kind, nodes);
        if (!cells.records.empty())
            loaded.cellData.records.resize(loaded.mesh.size(), cells.records[cell++]);
    });
    splitter.finish();
}

} // namespace tessera::io::meshfile
