#pragma once

#include "core/io/mesh/cell_data.h"
#include "core/io/mesh/cell_splitter.h"
#include "core/io/mesh/scanner.h"

#include <functional>
#include <optional>
#include <unordered_map>

namespace tessera::io::meshfile {

/// Collects a file's points and its cells of the highest dimension, and splits those into simplices.
/// Its errors are placed where the scanner is.
class Builder {
public:
    explicit Builder(Scanner& in) : in_(&in) {}

    /// For a mesh that goes on in a second file.
    void continueWith(Scanner& in) { in_ = &in; }

    /// It is 3 unless this is called, before the first point.
    void setDimension(std::int64_t dimension);
    int dimension() const { return dimension_; }

    std::size_t pointCount() const { return points_.size() / dimension_; }
    void reservePoints(std::size_t count);
    void addPoint(const Point& point);
    void readPoint(Scalar type = Scalar::F64);

    /// The index of the point that the file calls `number`, counting from `base`. It may come later.
    std::uint32_t pointNumbered(std::int64_t number, int base);
    std::uint32_t readPointNumber(Scalar type, int base);

    /// For files that name points by any labels. A label goes to the next point without one.
    void label(std::int64_t tag);
    std::uint32_t pointLabelled(std::int64_t tag) const;

    /// The cells that are added from now on have the values of this record. A reader that has data for its
    /// cells calls this before the first.
    void setRecord(std::size_t record) { record_ = static_cast<std::uint32_t>(record); }
    /// The same for a record that is new, which it returns.
    std::size_t nextRecord();
    CellColumns& columns() { return columns_; }
    /// Those whose records are the points, or null if they are not wanted.
    CellColumns* pointColumns() { return in_->wantsPointData() ? &pointColumns_ : nullptr; }

    void add(CellKind kind, Corners nodes);
    void add(Cell cell, Corners corners) { add(CellKind{cell}, corners); }

    /// A polygon, or else a segment or a point.
    void addFace(Corners corners);

    /// A cell that cannot be split. finish() throws, unless there are cells of a higher dimension.
    void addUnsupported(int dimension, std::string_view name);

    /// Keeps the first of the cells that have the same corners, and tells `merge` their records.
    void dropRepeats(const std::function<void(std::size_t kept, std::size_t dropped)>& merge);

    void note(std::string text) { notes_.push_back(std::move(text)); }

    /// Makes a note if the file goes on after all that it declares.
    void noteSurplus();

    LoadedMesh finish();

private:
    struct Reference { // to a point that had not come yet, and is later than all such before it
        std::int64_t number;
        int base;
        std::size_t offset;
    };

    bool admit(int dimension);
    void checkCells() const;

    Scanner* in_;
    int dimension_ = 3;
    std::vector<double> points_;
    std::vector<Reference> ahead_;

    std::vector<std::uint32_t> smallTags_; // the point's index + 1, or 0
    std::unordered_map<std::int64_t, std::uint32_t> largeTags_;
    std::uint32_t labelled_ = 0;

    int cellDimension_ = 0;
    std::size_t cellCounts_[4] = {}; // by dimension
    CellList cells_;
    std::optional<std::uint32_t> record_;
    CellColumns columns_;
    CellColumns pointColumns_;
    std::string unsupported_;
    std::size_t unsupportedOffset_ = 0;
    std::vector<std::string> notes_;
};

} // namespace tessera::io::meshfile
