#include "core/io/mesh/builder.h"

#include "core/base/text.h"
#include "core/io/mesh/repeats.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::io::meshfile {
namespace {

constexpr std::size_t mostMeshPoints = UINT32_MAX - 1;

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

// False if the simplices overlap.
bool splitCell(Cell cell, Corners corners, mesh::Mesh& mesh, const Progress& progress)
{
    if (cell == Cell::Strip)
        splitStrip(corners, mesh.cells);
    else if (std::ssize(corners) == mesh.shape.vertices)
        mesh.cells.insert(mesh.cells.end(), corners.begin(), corners.end());
    else if (cell == Cell::Line)
        for (std::size_t k = 0; k + 1 < corners.size(); ++k)
            mesh.cells.insert(mesh.cells.end(), {corners[k], corners[k + 1]});
    else
        return cell == Cell::Polygon ? splitPolygon(corners, mesh, progress)
                                     : splitSolid(cell, corners, mesh);
    return true;
}

} // namespace

void Builder::setDimension(std::int64_t dimension)
{
    if (dimension != 2 && dimension != 3)
        in_->fail(fmt::format("the dimension is {}", dimension),
                  "A mesh has 2 or 3; give other simplices as a table or a .npy file.");
    if (!points_.empty() && dimension != dimension_)
        in_->fail("the dimension changes after the vertices", "State it before them.");
    if (dimension < cellDimension_)
        in_->fail("the vertices have 2 coordinates, but there is a solid cell", "Correct the dimension.");
    dimension_ = static_cast<int>(dimension);
}

void Builder::reservePoints(std::size_t count)
{
    if (points_.empty())
        points_.reserve(count * dimension_);
}

void Builder::addPoint(const Point& point)
{
    for (int axis = 0; axis < dimension_; ++axis)
        points_.push_back(point[axis]);
}

void Builder::readPoint(Scalar type)
{
    for (int axis = 0; axis < dimension_; ++axis)
        points_.push_back(in_->coordinate(type));
}

std::uint32_t Builder::pointNumbered(std::int64_t number, int base)
{
    if (number < base)
        in_->fail(fmt::format("the vertex index {} is out of range: they count from {}", number, base),
                  "Correct this cell.");
    const auto index = static_cast<std::size_t>(number - base);
    if ((index > mostMeshPoints || index * dimension_ >= points_.size()) &&
        (ahead_.empty() || number > ahead_.back().number))
        ahead_.push_back({number, base, in_->mark()});
    return static_cast<std::uint32_t>(index);
}

std::uint32_t Builder::readPointNumber(Scalar type, int base)
{
    return pointNumbered(in_->integer(type, "a vertex index"), base);
}

void Builder::label(std::int64_t tag)
{
    // The table of small tags is never larger than the file.
    const bool small = static_cast<std::size_t>(tag) < in_->bytes().size() / sizeof(std::uint32_t);
    if (small && static_cast<std::size_t>(tag) >= smallTags_.size())
        smallTags_.resize(tag + 1);
    std::uint32_t& entry = small ? smallTags_[tag] : largeTags_[tag];
    if (entry != 0)
        in_->fail(fmt::format("there are two nodes with the number {}", tag), "Give each node its own.");
    entry = ++labelled_;
}

std::uint32_t Builder::pointLabelled(std::int64_t tag) const
{
    if (static_cast<std::size_t>(tag) < smallTags_.size() && smallTags_[tag] != 0)
        return smallTags_[tag] - 1;
    const auto found = largeTags_.find(tag);
    if (found == largeTags_.end())
        in_->fail(fmt::format("the vertex index {} names no node", tag),
                  "Correct this cell, or add the node.");
    return found->second - 1;
}

// Counts a cell, and says whether none so far has a higher dimension.
bool Builder::admit(int dimension)
{
    if (dimension > cellDimension_) {
        cellDimension_ = dimension;
        runs_.clear();
        corners_.clear();
        unsupported_.clear();
    }
    ++cellCounts_[dimension];
    return dimension == cellDimension_;
}

void Builder::append(Cell cell, Corners corners)
{
    if (runs_.empty() || runs_.back().cell != cell || runs_.back().corners != corners.size())
        runs_.push_back({cell, corners.size(), 0});
    ++runs_.back().count;
    for (const std::uint32_t corner : corners)
        corners_.push_back(corner);
}

void Builder::add(Cell cell, Corners corners)
{
    if (dimensionOf(cell) > dimension_)
        in_->fail("there is a solid cell, but the vertices have 2 coordinates", "Correct the dimension.");
    if (admit(dimensionOf(cell)))
        append(cell, corners);
}

void Builder::addFace(Corners corners)
{
    add(corners.size() > 2 ? Cell::Polygon : corners.size() == 2 ? Cell::Line : Cell::Vertex, corners);
}

void Builder::addUnsupported(int dimension, std::string_view name)
{
    if (admit(dimension) && unsupported_.empty()) {
        unsupported_ = name;
        unsupportedOffset_ = in_->mark();
    }
}

void Builder::dropRepeats()
{
    const std::vector<Run> runs = std::exchange(runs_, {});
    const std::vector<std::uint32_t> corners = std::exchange(corners_, {});
    corners_.reserve(corners.size());
    std::vector<Corners> kept;
    kept.reserve(cellCounts_[cellDimension_]);
    Repeats repeats(cellCounts_[cellDimension_]);
    std::size_t dropped = 0;
    const std::uint32_t* next = corners.data();
    for (const Run& run : runs)
        for (std::size_t k = 0; k < run.count; ++k, next += run.corners) {
            const Corners cell(next, run.corners);
            std::uint64_t hash = 0;
            for (const std::uint32_t corner : cell)
                hash += mixedHash(corner + 1);
            const auto equals = [&](std::size_t other) {
                return std::ranges::is_permutation(cell, kept[other]);
            };
            if (repeats.first(kept.size(), hash, equals) != kept.size()) {
                ++dropped;
                continue;
            }
            if (kept.size() % 65536 == 0)
                in_->progress().check();
            kept.push_back(cell);
            append(run.cell, cell);
        }
    if (dropped != 0)
        note(fmt::format("left out {}", counted(dropped, "repeated element")));
}

void Builder::noteSurplus()
{
    const std::size_t start = in_->offset();
    if (in_->binary() ? !trim(in_->rest()).empty() : !in_->word().empty())
        note(fmt::format("the file goes on after all that it declares; left out the rest, from {}",
                         in_->place(in_->binary() ? start : in_->mark())));
}

void Builder::checkCells() const
{
    if (pointCount() + cellCounts_[3] > mostMeshPoints)
        throw LimitError("the mesh is past the limit of 4 billion vertices", "Split it into several files.",
                         in_->path().string());
    for (const auto& [number, base, offset] : ahead_)
        if (static_cast<std::size_t>(number - base) >= pointCount())
            in_->failAt(offset,
                        fmt::format("the vertex index {} is out of range: the file has {}, counted from {}",
                                    number, counted(pointCount(), "vertex", "vertices"), base),
                        "Correct this cell, or add the vertex.");
    if (!unsupported_.empty())
        in_->failAt(unsupportedOffset_, "unsupported cell type: " + unsupported_,
                    "Export the mesh with first-order cells, such as triangles or tetrahedra.");
    if (cellDimension_ == 0)
        in_->fail(fmt::format("the file ends with {} and no faces or other cells",
                              counted(pointCount(), "vertex", "vertices")),
                  "If it is truncated, copy or export it again; if it is a point cloud, mesh it first.");
}

void Builder::split(mesh::Mesh& mesh)
{
    if (runs_.size() == 1 && runs_[0].cell != Cell::Strip &&
        runs_[0].corners == static_cast<std::size_t>(mesh.shape.vertices)) {
        mesh.cells = std::move(corners_);
        return;
    }
    std::size_t done = 0;
    std::size_t tangled = 0;
    Point firstTangled{};
    const std::uint32_t* next = corners_.data();
    for (const Run& run : runs_)
        for (std::size_t k = 0; k < run.count; ++k, next += run.corners) {
            if (done++ % 16384 == 0)
                in_->progress().check();
            if (!splitCell(run.cell, {next, run.corners}, mesh, in_->progress()) && tangled++ == 0)
                firstTangled = pointOf(mesh, *next);
        }
    if (tangled != 0)
        note(fmt::format(
            "the simplices overlap in {} twisted or crossing itself; the first has a corner at ({})",
            counted(tangled, "cell that is", "cells, each"),
            fmt::join(std::span(firstTangled).first(dimension_), ", ")));
}

LoadedMesh Builder::finish()
{
    checkCells();
    mesh::Mesh mesh{{cellDimension_ + 1, dimension_}, std::move(points_)};
    split(mesh);
    if (mesh.cells.empty())
        throw ParseError(in_->path(), 0, "every cell has too few distinct vertices",
                         "Export the mesh again.");
    std::size_t lower = 0;
    for (int dimension = 0; dimension < cellDimension_; ++dimension)
        lower += cellCounts_[dimension];
    if (lower != 0)
        note(fmt::format("took {}, and left out {} of lower dimension", mesh.shape.describe(),
                         counted(lower, "cell")));
    return {std::move(mesh), std::move(notes_)};
}

} // namespace tessera::io::meshfile
