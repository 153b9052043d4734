#pragma once

#include "core/lang/source.h"

#include <vector>

namespace tessera::lang {

enum class TokenKind { Name, Number, String, Symbol, Newline, Indent, Dedent, End };

struct Token {
    TokenKind kind;
    Span span;
};

/// Splits a script by Python's rules: indentation makes blocks, and brackets join lines.
std::vector<Token> tokenize(const Source& source);

bool isIdentifier(std::string_view text);

} // namespace tessera::lang
