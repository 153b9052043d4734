#include "core/io/simplices.h"

#include "core/base/finite.h"
#include "core/base/text.h"
#include "core/io/array/npy.h"
#include "core/io/array/variables.h"
#include "core/io/data_formats.h"
#include "core/io/mesh/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::io {

SimplexSet simplicesOfArray(const std::filesystem::path& path, DenseArray array, std::size_t dimension,
                            std::size_t first)
{
    std::vector<std::size_t>& shape = array.shape;
    constexpr const char* expected =
        "Give (simplices, vertices, dimension), or (vertices, dimension) for one simplex.";
    if (array.values.empty())
        throw ParseError(path, 0, "the array is empty", expected);
    if (shape.size() != 2 && shape.size() != 3)
        throw ParseError(path, 0, fmt::format("the array has shape ({})", fmt::join(shape, ", ")), expected);
    if (shape.size() == 2 && dimension != 0 && shape[1] != dimension && shape[1] % dimension == 0)
        shape = {shape[0], shape[1] / dimension, dimension}; // a simplex in each row, as in a table

    const auto length = [&](std::size_t fromEnd) {
        return static_cast<int>(std::min<std::size_t>(shape[shape.size() - fromEnd], 1 << 30));
    };
    SimplexSet set;
    set.shape = {length(2), length(1)};
    set.coordinates = std::move(array.values);
    if (allFinite(set.coordinates))
        return set;
    const auto bad = std::ranges::find_if(set.coordinates, [](double x) { return !std::isfinite(x); });
    throw ParseError(path, 0,
                     fmt::format("simplex {} has the coordinate {}, which is not finite",
                                 first + (bad - set.coordinates.begin()) / set.shape.coordinates(), *bad),
                     "Correct or remove it.");
}

namespace {

LoadedSimplices withShapeChecked(const std::filesystem::path& path, LoadedSimplices loaded, int dimension)
{
    const SimplexShape shape = loaded.simplices.shape;
    if (shape.vertices == 0 && !loaded.simplices.parameters.empty()) // a table of columns alone
        return loaded;
    if (dimension != 0 && dimension != shape.dimension)
        throw ParseError(
            path, 0, fmt::format("the file has dimension {}, but `dim` says {}", shape.dimension, dimension),
            "Leave `dim` out.");
    try {
        shape.validate();
    } catch (const Error& error) {
        throw ParseError(path, 0, error.cause(), error.remedy());
    }
    return loaded;
}

LoadedSimplices simplicesOfData(const Reading& in, int dimension)
{
    if (in.format->readSimplices)
        return in.format->readSimplices(in, dimension);
    const PlainFile& file = in.file;
    LoadedNumbers numbers = in.format->read(in);
    auto* dense = std::get_if<LoadedArray>(&numbers);
    if (!dense || isComplex(dense->array.dtype()))
        throw ParseError(file.path, 0, dense ? "the array is complex" : "the file holds a sparse matrix",
                         "Give the coordinates as a dense, real array.");
    const HostArray reals = sparse::inDoublePrecision(dense->array);
    const std::span<const double> values = reals.elements<const double>();
    DenseArray array{{reals.shape().begin(), reals.shape().end()}, {values.begin(), values.end()}};
    if (array.shape.size() == 1 && dimension != 0) // one simplex in a row
        array.shape.insert(array.shape.begin(), 1);
    return {simplicesOfArray(file.path, std::move(array), dimension), std::move(dense->notes)};
}

} // namespace

LoadedSimplices parseSimplices(const PlainFile& file, int dimension, const Progress& progress,
                               const TableOptions& options)
{
    const std::filesystem::path& path = file.path;
    if (dimension < 0)
        throw InputError("the dimension cannot be negative");
    if (trim(file.bytes).empty())
        throw ParseError(path, 0, "the file is empty", "Give it at least one simplex.");
    std::optional<LoadedMesh> mesh;
    if (!holdsVariables(file))
        mesh = meshfile::parse(path, file.bytes, dimension, progress);
    LoadedSimplices loaded = mesh ? meshfile::simplicesOf(path, std::move(*mesh))
                                  : simplicesOfData({file, AsSimplices, progress, options}, dimension);
    loaded.notes.insert(loaded.notes.end(), file.notes.begin(), file.notes.end());
    return withShapeChecked(path, std::move(loaded), dimension);
}

LoadedSimplices parseSimplices(const std::filesystem::path& path, std::string_view bytes, int dimension,
                               const Progress& progress, const TableOptions& options)
{
    return parseSimplices(unpack({path, bytes}, progress), dimension, progress, options);
}

LoadedSimplices readSimplices(const std::filesystem::path& path, int dimension, const Progress& progress,
                              const TableOptions& options)
{
    if (const std::optional<LargeNpy> file = dimension < 0 ? std::nullopt : openLargeNpy(path))
        return withShapeChecked(
            path, {simplicesOfArray(path, {file->shape, file->read(0, file->size, progress)}, dimension), {}},
            dimension);
    return parseSimplices(readPlainFile(path, {}, progress), dimension, progress, options);
}

std::optional<SimplexSet>
readExcerpt(const std::filesystem::path& path, int dimension,
            const std::function<std::pair<std::size_t, std::size_t>(std::size_t)>& part,
            const Progress& progress)
{
    const std::optional<LargeNpy> file = dimension < 0 ? std::nullopt : openLargeNpy(path);
    if (!file || file->shape.empty() || file->shape[0] == 0)
        return std::nullopt;
    std::vector<std::size_t> shape = file->shape;
    const std::size_t total = shape[0];
    const std::size_t each = file->size / total;
    const bool simplexInEachRow =
        shape.size() == 2 && dimension > 0 && std::cmp_greater(each, dimension) && each % dimension == 0;
    const auto [first, end] = part(total);
    if ((shape.size() != 3 && !simplexInEachRow) || first >= end || end > total)
        return std::nullopt;
    shape[0] = end - first;
    SimplexSet set = simplicesOfArray(path, {shape, file->read(first * each, shape[0] * each, progress)},
                                      dimension, first);
    set.excerpt = {first, total, [read = file->read, each](std::size_t simplex, double* coordinates) {
                       std::ranges::copy(read(simplex * each, each, {}), coordinates);
                   }};
    return withShapeChecked(path, {std::move(set), {}}, dimension).simplices;
}

} // namespace tessera::io
