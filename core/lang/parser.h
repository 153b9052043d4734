#pragma once

#include "core/lang/syntax.h"

#include <span>

namespace tessera::lang {

/// Throws ScriptError at the first mistake.
Block parse(const Source& source);

/// The words that cannot be names.
std::span<const std::string_view> reservedWords();

} // namespace tessera::lang
