#include "core/io/data_formats.h"
#include "core/io/table/array_table.h"
#include "core/io/table/csv_writer.h"
#include "core/io/table/simplex_table.h"
#include "core/io/table/triplet_table.h"

#include <optional>

namespace tessera::io {
namespace {

LoadedNumbers readTableFile(const Reading& in)
{
    if (in.use != AsMatrix)
        return parseArrayTable(in.path, in.bytes, in.progress, in.options);
    if (std::optional<LoadedMatrix> listed = parseTripletTable(in.path, in.bytes, in.progress, in.options))
        return std::move(*listed);
    if (in.file.wanted.kind == Wanted::Kind::Sides)
        return parseArrayTable(in.path, in.bytes, in.progress, in.options, Wanted::Kind::Sides);
    return matrixOfBareTable(in.path, parseMatrixTable(in.path, in.bytes, in.progress, in.options),
                             in.options.triplets);
}

LoadedSimplices readTableSimplices(const Reading& in, int dimension)
{
    return parseSimplexTable(in.path, in.bytes, dimension, in.progress, in.options);
}

std::vector<std::string> writeTableFile(const Writing& out, const HostArray& array)
{
    return writeArrayTable(out.path, out.output, array, out.progress);
}

std::unique_ptr<RowSink> writeTableRows(Output& output, int threads)
{
    return std::make_unique<CsvWriter>(output, threads);
}

} // namespace

const DataFormat tableFormat{.extensions = ".csv .tsv .txt",
                             .uses = AsAnything,
                             .text = true,
                             .read = readTableFile,
                             .readSimplices = readTableSimplices,
                             .writeArray = writeTableFile,
                             .writeMatrix = writeTripletTable,
                             .writeRows = writeTableRows};

} // namespace tessera::io
