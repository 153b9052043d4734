#pragma once

#include "core/lang/syntax.h"

namespace tessera::lang {

/// The names that a loop's body assigns.
struct LoopNames {
    std::vector<std::string> assigned;
    std::vector<bool> carried; // its own text reads them first; a function that it calls may read others
    bool onlyAssigns = true;   // it has no break, return, def or append
};

LoopNames namesIn(const Statement& loop);

} // namespace tessera::lang
