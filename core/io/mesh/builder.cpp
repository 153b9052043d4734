#include "core/io/mesh/builder.h"

#include "core/base/text.h"
#include "core/io/mesh/repeats.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::io::meshfile {
namespace {

constexpr std::size_t mostMeshPoints = UINT32_MAX - 1;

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
        points_.push_back(in_->finite(point[axis]));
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

std::size_t Builder::nextRecord()
{
    const std::uint32_t next = record_ ? *record_ + 1 : 0;
    record_ = next;
    return next;
}

// Counts a cell, and says whether none so far has a higher dimension.
bool Builder::admit(int dimension)
{
    if (dimension > cellDimension_) {
        cellDimension_ = dimension;
        cells_ = {};
        unsupported_.clear();
    }
    ++cellCounts_[dimension];
    return dimension == cellDimension_;
}

void Builder::add(CellKind kind, Corners nodes)
{
    if (dimensionOf(kind.cell) > dimension_)
        in_->fail("there is a solid cell, but the vertices have 2 coordinates", "Correct the dimension.");
    if (!admit(dimensionOf(kind.cell)))
        return;
    cells_.append(kind, nodes);
    if (record_)
        cells_.records.push_back(*record_);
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

void Builder::dropRepeats(const std::function<void(std::size_t, std::size_t)>& merge)
{
    const CellList all = std::exchange(cells_, {});
    cells_.nodes.reserve(all.nodes.size());
    std::vector<Corners> kept;
    kept.reserve(cellCounts_[cellDimension_]);
    Repeats repeats(cellCounts_[cellDimension_]);
    std::size_t dropped = 0;
    all.forEach(in_->progress(), [&](CellKind kind, Corners cell) {
        const auto equals = [&](std::size_t other) { return std::ranges::is_permutation(cell, kept[other]); };
        const std::uint32_t record = all.records[kept.size() + dropped];
        if (const std::size_t first = repeats.first(kept.size(), hashOfSet(cell), equals);
            first != kept.size()) {
            merge(cells_.records[first], record);
            ++dropped;
            return;
        }
        kept.push_back(cell);
        cells_.records.push_back(record);
        cells_.append(kind, cell);
    });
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
    constexpr std::size_t mostNewPoints = 7; // of a solid: its centre, and those of its faces
    if (pointCount() + mostNewPoints * cellCounts_[3] > mostMeshPoints)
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
                    "Export the mesh with cells of first or second order, such as triangles or tetrahedra.");
    if (cellDimension_ == 0)
        in_->fail(fmt::format("the file ends with {} and no faces or other cells",
                              counted(pointCount(), "vertex", "vertices")),
                  "If it is truncated, copy or export it again; if it is a point cloud, mesh it first.");
}

LoadedMesh Builder::finish()
{
    checkCells();
    LoadedMesh loaded{{{cellDimension_ + 1, dimension_}, std::move(points_)}, std::move(notes_)};
    loaded.cellData = columns_.take();
    CellData atPoints = pointColumns_.take();
    loaded.pointData = std::move(atPoints.columns);
    loaded.notes.insert(loaded.notes.end(), atPoints.notes.begin(), atPoints.notes.end());
    splitCells(std::move(cells_), loaded, in_->progress());
    const mesh::Mesh& mesh = loaded.mesh;
    if (mesh.cells.empty())
        throw ParseError(in_->path(), 0, "every cell has too few distinct vertices",
                         "Export the mesh again.");
    std::size_t lower = 0;
    for (int dimension = 0; dimension < cellDimension_; ++dimension)
        lower += cellCounts_[dimension];
    if (lower != 0)
        loaded.notes.push_back(fmt::format("took {}, and left out {} of lower dimension",
                                           mesh.shape.describe(), counted(lower, "cell")));
    return loaded;
}

} // namespace tessera::io::meshfile
