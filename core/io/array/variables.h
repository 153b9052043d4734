#pragma once

#include "core/io/archive/unpacking.h"
#include "core/io/matrix/matrices.h"

#include <functional>
#include <variant>

/// Files of named arrays: NumPy's .npz and MATLAB's .mat.
namespace tessera::io {

/// A sparse or a dense result, as the file has it.
using LoadedNumbers = std::variant<LoadedMatrix, LoadedArray>;

/// As readArray(), but a matrix that the file lists by its entries stays sparse if most places have none.
LoadedNumbers readNumbers(const std::filesystem::path& path, const Progress& progress,
                          const TableOptions& options, const std::string& name);

/// A named part of a file.
struct Variable {
    std::string name;
    std::function<LoadedNumbers()> read{}; // empty for one that holds no numbers
};

/// Reads the one that is wanted, of the file's variables. Throws ParseError, listing them, if that is not
/// clear.
LoadedNumbers readWanted(const PlainFile& file, const std::vector<Variable>& variables);

bool holdsVariables(const PlainFile& file);

/// The variable that is wanted, of a file that holds some.
LoadedNumbers parseVariable(const PlainFile& file, const Progress& progress);

} // namespace tessera::io
