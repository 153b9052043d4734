#pragma once

#include "core/io/mesh/cell_data.h"
#include "core/io/mesh/scanner.h"

/// The arrays of a legacy VTK file.
namespace tessera::io::meshfile {

/// Binary numbers start on the next line.
void beginVtkData(Scanner& in);
/// Reads the type of an array, and moves to its numbers.
Scalar readVtkType(Scanner& in);
/// Passes over the METADATA that may follow an array.
void skipVtkMetadata(Scanner& in, std::size_t components);

/// Reads what follows the word FIELD, into columns unless those are null.
void readVtkField(Scanner& in, CellColumns* columns);

/// Reads the sections CELL_DATA and POINT_DATA to the end of the file, and keeps the arrays of one.
void readVtkAttributes(Scanner in, const std::string& section, CellColumns& columns);

} // namespace tessera::io::meshfile
