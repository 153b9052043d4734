#pragma once

#include "core/base/progress.h"
#include "core/io/array/arrays.h"
#include "core/sparse/factors.h"

/// Sparse matrices, from and to files.
namespace tessera::io {

struct LoadedMatrix {
    sparse::Matrix matrix;
    std::vector<std::string> notes{}; // what was assumed or left out
};

/// Reads Matrix Market, Harwell-Boeing, Rutherford-Boeing, SciPy's .npz, MATLAB's .mat, a table of triplets,
/// or a dense matrix in any array format, whichever the contents are, and perhaps compressed or in an
/// archive. The path may name a part, as in data.mat:K. Every value is finite. Throws FileError, ParseError
/// or LimitError.
LoadedMatrix readMatrix(const std::filesystem::path& path, const Progress& progress = {},
                        const TableOptions& options = {});
/// The same for bytes in memory. `path` is for messages.
LoadedMatrix parseMatrix(const std::filesystem::path& path, std::string_view bytes,
                         const Progress& progress = {}, const TableOptions& options = {});

/// A matrix as people type or paste it: rows of numbers, [2 1; 1 2], [[2, 1], [1, 2]], or a text format
/// above.
LoadedMatrix parseTypedMatrix(std::string_view text, const TableOptions& options = {});

/// Whether the file's first bytes are those of a format that holds only sparse matrices. Never throws.
bool looksLikeMatrixFile(const std::filesystem::path& path);

/// Whether the file is compressed, an archive, an .npz or a .mat file, which every reader takes. Never
/// throws.
bool looksLikePackedFile(const std::filesystem::path& path);

/// A vector, or a matrix of several, in any format that readArray() or readMatrix() takes. Every value
/// is finite. An archive gives its NAME_b.mtx, and a Harwell-Boeing file its own right-hand sides, if it has
/// any. Those of a batch may have a third axis.
LoadedArray readRightHandSide(const std::filesystem::path& path, const Progress& progress = {},
                              const TableOptions& options = {}, bool ofBatch = false);

/// Throws InputError unless the name ends in .mtx, .csv or .npy.
void checkMatrixExtension(const std::filesystem::path& path);

/// Writes Matrix Market, a CSV of triplets, or a dense .npy, by the extension and whole or not at all.
void writeMatrix(const std::filesystem::path& path, const sparse::Matrix& matrix,
                 const Progress& progress = {});

/// The same for an array of one or two axes. Matrix Market gets its array form.
void writeDense(const std::filesystem::path& path, const HostArray& array, const Progress& progress = {});

constexpr const char* factorFiles[] = {"L.mtx", "U.mtx", "p.npy", "q.npy", "p.csv", "q.csv"};

/// Writes those files, all or none. The folder is created if need be.
void writeFactors(const std::filesystem::path& folder, const sparse::Factors& factors,
                  const Progress& progress = {});

} // namespace tessera::io
