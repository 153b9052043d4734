#pragma once

#include "core/lang/syntax.h"

namespace tessera::lang {

/// Throws ScriptError at the first mistake.
Block parse(const Source& source);

} // namespace tessera::lang
