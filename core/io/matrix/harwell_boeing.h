#pragma once

#include "core/io/matrix/matrices.h"

namespace tessera::io {

/// Whether the first four lines are the header of a Harwell-Boeing or Rutherford-Boeing file.
bool looksLikeHarwellBoeing(std::string_view text);

/// The matrix of such a file. With `rightHandSides`, those instead, if it has any. `path` is for messages.
LoadedMatrix parseHarwellBoeing(const std::filesystem::path& path, std::string_view text, bool rightHandSides,
                                const Progress& progress);

} // namespace tessera::io
