#pragma once

#include "core/lang/syntax.h"

namespace tessera::lang {

/// The names that a loop's body assigns.
struct LoopNames {
    std::vector<std::string> assigned;
    std::vector<bool> carried; // its own text reads them first; a function that it calls may read others
};

/// Empty if the body does more than assign: it returns, or defines a function.
std::optional<LoopNames> namesIn(const Statement& loop);

} // namespace tessera::lang
