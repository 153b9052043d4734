#pragma once

#include "core/base/files.h"
#include "core/base/rows.h"
#include "core/mesh/mesh.h"

namespace tessera::io {

struct CellArray {
    std::string name;
    std::vector<double> values{}; // one for each simplex
};

/// Writes a legacy VTK unstructured grid with the arrays as cell data. The file appears whole or not at all.
/// It is text, or binary if a value is not finite, which VTK cannot read as text.
/// Throws InputError for more than three dimensions or an array of the wrong length, and FileError.
void saveVtk(const std::filesystem::path& path, const mesh::Mesh& mesh, const std::vector<CellArray>& arrays,
             const Progress& progress = {});

/// Likewise. Vertices with equal coordinates become one point.
void saveVtk(const std::filesystem::path& path, const SimplexSet& simplices,
             const std::vector<CellArray>& arrays, const Progress& progress = {});

/// Keeps rows that belong to the simplices from `first` on, and writes them as saveVtk() does once the last
/// has come. Each column is an array.
class VtkWriter : public RowSink {
public:
    VtkWriter(Output& output, const SimplexSet& simplices, std::size_t first, Progress progress);

    /// Throws LimitError if the rows will not fit in memory.
    void begin(const RowLayout& layout) override;
    void write(const void* values, std::size_t rows) override;

private:
    void finish();

    Output& output_;
    const SimplexSet& simplices_;
    std::size_t first_;
    Progress progress_;
    std::size_t rows_ = 0;
    Type type_ = Type::F64;
    std::vector<CellArray> arrays_;
};

} // namespace tessera::io
