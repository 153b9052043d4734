#include "core/io/simplices.h"

#include "core/base/files.h"
#include "core/base/finite.h"
#include "core/base/text.h"
#include "core/io/array/json.h"
#include "core/io/array/npy.h"
#include "core/io/array/variables.h"
#include "core/io/mesh/formats.h"
#include "core/io/table/array_table.h"
#include "core/io/table/simplex_table.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::io {
namespace {

SimplexSet fromArray(const std::filesystem::path& path, DenseArray array, std::size_t dimension)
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
                                 (bad - set.coordinates.begin()) / set.shape.coordinates(), *bad),
                     "Correct or remove it.");
}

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

// The array of an .npz or .mat file.
LoadedSimplices fromVariable(const PlainFile& file, int dimension, const Progress& progress)
{
    LoadedNumbers numbers = parseVariable(file, progress);
    auto* dense = std::get_if<LoadedArray>(&numbers);
    if (!dense || isComplex(dense->array.dtype()))
        throw ParseError(file.path, 0, dense ? "the array is complex" : "the file holds a sparse matrix",
                         "Give the coordinates as a dense, real array.");
    const HostArray reals = sparse::inDoublePrecision(dense->array);
    const std::span<const double> values = reals.elements<const double>();
    DenseArray array{{reals.shape().begin(), reals.shape().end()}, {values.begin(), values.end()}};
    if (array.shape.size() == 1 && dimension != 0) // one simplex in a row
        array.shape.insert(array.shape.begin(), 1);
    return {fromArray(file.path, std::move(array), dimension), std::move(dense->notes)};
}

LoadedSimplices fromText(const PlainFile& file, int dimension, const Progress& progress,
                         const TableOptions& options)
{
    std::string storage;
    const std::string_view text = decodeText(file.path, file.bytes, storage, options.encoding);
    if (isArrayTable(file.path, text))
        return parseSimplexTable(file.path, text, dimension, progress, options);
    return {fromArray(file.path, parseJsonArray(file.path, text), dimension), {}};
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
    LoadedSimplices loaded;
    if (holdsVariables(file))
        loaded = fromVariable(file, dimension, progress);
    else if (std::optional<LoadedMesh> mesh = meshfile::parse(path, file.bytes, dimension, progress))
        loaded = meshfile::simplicesOf(path, std::move(*mesh));
    else if (looksLikeNpy(file.bytes) || extensionOf(path) == ".npy")
        loaded.simplices = fromArray(path, parseNpy(path, file.bytes), dimension);
    else
        loaded = fromText(file, dimension, progress, options);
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
    if (std::optional<DenseArray> array = dimension < 0 ? std::nullopt : readLargeNpy(path, progress))
        return withShapeChecked(path, {fromArray(path, std::move(*array), dimension), {}}, dimension);
    return parseSimplices(readPlainFile(path, {}, progress), dimension, progress, options);
}

} // namespace tessera::io
