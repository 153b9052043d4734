#include "core/io/mesh/vtk_writer.h"

#include "core/base/host.h"
#include "core/io/mesh/repeats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tessera::io {
namespace {

void checkVtkShape(SimplexShape shape)
{
    shape.validate();
    if (shape.dimension > 3)
        throw InputError(fmt::format("a VTK file cannot hold {}", shape.describe()), "Write .csv or .npy.");
}

// VTK reads a name as one word of under 256 characters, and decodes %20 and the like.
std::string vtkArrayName(std::string_view name)
{
    std::string word;
    for (const unsigned char c : name)
        word += c <= ' ' || c > '~' || c == '%' || c == '"' ? fmt::format("%{:02X}", c) : std::string(1, c);
    if (word.empty() || word.size() > 255)
        throw InputError(fmt::format("VTK cannot take {} as the name of an array", quote(name)),
                         "Use 1 to 255 letters.");
    return word;
}

class VtkStream {
public:
    VtkStream(Output& output, bool binary, const Progress& progress)
        : output_(output), binary_(binary), progress_(progress)
    {
    }

    void text(std::string_view line) { (buffer_ += line) += '\n'; }

    // `last` ends a line of text.
    template <class Number>
    void number(Number x, bool last)
    {
        if (binary_) {
            auto bytes = std::bit_cast<std::array<char, sizeof x>>(x);
            if constexpr (std::endian::native == std::endian::little)
                std::ranges::reverse(bytes);
            buffer_.append(bytes.data(), bytes.size());
        } else {
            char digits[32];
            buffer_.append(digits, std::to_chars(digits, std::end(digits), x).ptr) += last ? '\n' : ' ';
        }
        if (buffer_.size() > 1 << 20)
            flush();
    }

    void endNumbers() { buffer_.append(binary_, '\n'); }

    void flush()
    {
        progress_.check();
        output_.write(buffer_);
        buffer_.clear();
    }

private:
    Output& output_;
    bool binary_;
    const Progress& progress_;
    std::string buffer_;
};

void writeVtkGrid(Output& output, const mesh::Mesh& mesh, const std::vector<CellArray>& arrays,
                  const Progress& progress)
{
    checkVtkShape(mesh.shape);
    const std::size_t cells = mesh.size();
    const auto [vertices, dimension] = mesh.shape;
    if (mesh.pointCount() > INT32_MAX)
        throw LimitError("a legacy VTK file holds at most 2 billion points",
                         "Write it in parts with `shard`.");
    bool binary = false;
    for (const auto& [name, values] : arrays) {
        if (values.size() != cells)
            throw InputError(fmt::format("the array {} has {} values for {} simplices", quote(name),
                                         values.size(), cells));
        binary = binary || !std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
    }

    VtkStream out(output, binary, progress);
    out.text(fmt::format(
        "# vtk DataFile Version 4.2\nTessera: {}\n{}\nDATASET UNSTRUCTURED_GRID\nPOINTS {} double",
        mesh.shape.describe(), binary ? "BINARY" : "ASCII", mesh.pointCount()));
    for (std::size_t start = 0; start < mesh.points.size(); start += dimension)
        for (int axis = 0; axis < 3; ++axis)
            out.number(axis < dimension ? mesh.points[start + axis] : 0.0, axis == 2);
    out.endNumbers();

    out.text(fmt::format("CELLS {} {}", cells, cells + mesh.cells.size()));
    for (std::size_t start = 0; start < mesh.cells.size(); start += vertices) {
        out.number<std::int32_t>(vertices, false);
        for (int k = 0; k < vertices; ++k)
            out.number(mesh.cells[start + k], k + 1 == vertices);
    }
    out.endNumbers();

    constexpr std::int32_t cellTypes[] = {1, 3, 5, 10}; // vertex, line, triangle, tetrahedron
    out.text(fmt::format("CELL_TYPES {}", cells));
    for (std::size_t k = 0; k < cells; ++k)
        out.number(cellTypes[vertices - 1], true);
    out.endNumbers();

    // Of several SCALARS sections, VTK's reader takes only the first unless it is told otherwise.
    if (!arrays.empty() && cells != 0) {
        out.text(fmt::format("CELL_DATA {}\nFIELD FieldData {}", cells, arrays.size()));
        for (const auto& [name, values] : arrays) {
            out.text(fmt::format("{} 1 {} double", vtkArrayName(name), cells));
            for (const double value : values)
                out.number(value, true);
            out.endNumbers();
        }
    }
    out.flush();
}

mesh::Mesh withSharedPoints(const SimplexSet& simplices, std::size_t first, std::size_t count,
                            const Progress& progress)
{
    const std::size_t dimension = simplices.shape.dimension;
    mesh::Mesh mesh{simplices.shape};
    mesh.cells.resize(count * simplices.shape.vertices);
    meshfile::Repeats repeats(mesh.cells.size());
    const double* point = simplices.coordinates.data() + first * simplices.shape.coordinates();
    std::size_t points = 0;
    for (std::size_t k = 0; k < mesh.cells.size(); ++k, point += dimension) {
        if (k % 65536 == 0)
            progress.check();
        std::uint64_t hash = 0;
        for (std::size_t axis = 0; axis < dimension; ++axis) // adding 0 makes -0 and 0 alike
            hash = meshfile::mixedHash(hash + std::bit_cast<std::uint64_t>(point[axis] + 0.0));
        const std::size_t index = repeats.first(points, hash, [&](std::size_t other) {
            return std::equal(point, point + dimension, &mesh.points[other * dimension]);
        });
        if (index == points) {
            mesh.points.insert(mesh.points.end(), point, point + dimension);
            ++points;
        }
        mesh.cells[k] = static_cast<std::uint32_t>(index);
    }
    return mesh;
}

} // namespace

void saveVtk(const std::filesystem::path& path, const mesh::Mesh& mesh, const std::vector<CellArray>& arrays,
             const Progress& progress)
{
    AtomicFile file(path);
    writeVtkGrid(file, mesh, arrays, progress);
    file.commit();
}

void saveVtk(const std::filesystem::path& path, const SimplexSet& simplices,
             const std::vector<CellArray>& arrays, const Progress& progress)
{
    simplices.validate();
    saveVtk(path, withSharedPoints(simplices, 0, simplices.size(), progress), arrays, progress);
}

VtkWriter::VtkWriter(Output& output, const SimplexSet& simplices, std::size_t first, Progress progress)
    : output_(output), simplices_(simplices), first_(first), progress_(std::move(progress))
{
    checkVtkShape(simplices.shape);
}

void VtkWriter::begin(const RowLayout& layout)
{
    if (!layout.components.empty())
        throw InputError("a VTK file holds one row for each simplex, but the formula gives several",
                         "Take one component, or write .csv or .npy.");
    if (first_ + layout.rows > simplices_.size())
        throw InputError("there are more rows than simplices");
    const std::size_t bytes = layout.rows * layout.columns.size() * sizeof(double);
    if (bytes > availableMemory() / 10 * 8)
        throw LimitError(fmt::format("the VTK file's arrays take {:.1f} GB, more than there is memory for",
                                     1e-9 * static_cast<double>(bytes)),
                         "Choose some with `columns`, or write .npy or .csv.");
    rows_ = layout.rows;
    type_ = layout.type;
    for (const std::string& column : layout.columns)
        arrays_.emplace_back(CellArray{column}).values.reserve(rows_);
    if (rows_ == 0)
        finish();
}

void VtkWriter::write(const void* values, std::size_t rows)
{
    withRealType(type_, [&]<class Real>(Real) {
        const Real* next = static_cast<const Real*>(values);
        for (std::size_t row = 0; row < rows; ++row)
            for (CellArray& array : arrays_)
                array.values.push_back(*next++);
    });
    if (rows != 0 && arrays_[0].values.size() == rows_)
        finish();
}

void VtkWriter::finish()
{
    writeVtkGrid(output_, withSharedPoints(simplices_, first_, rows_, progress_), arrays_, progress_);
}

} // namespace tessera::io
