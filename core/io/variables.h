#pragma once

#include "core/io/matrices.h"
#include "core/io/unpacking.h"

#include <variant>

/// Files of named arrays: NumPy's .npz and MATLAB's .mat.
namespace tessera::io {

/// A sparse or a dense result, as the file has it.
using LoadedNumbers = std::variant<LoadedMatrix, LoadedArray>;

/// A named part of a file.
struct Variable {
    std::string name;
    std::function<LoadedNumbers()> read{}; // empty for one that holds no numbers
};

bool holdsVariables(const PlainFile& file);

/// The variable that is wanted, of a file that holds some. Throws ParseError, listing them, if that is not
/// clear.
LoadedNumbers parseVariable(const PlainFile& file, const Progress& progress);

} // namespace tessera::io
