#pragma once

#include "core/base/error.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace tessera::lang {

/// A range of bytes in a script.
struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

/// A script, and the name that messages call it by.
struct Source {
    std::string text;
    std::string name = "formula";

    std::string_view slice(Span span) const
    {
        return std::string_view(text).substr(span.begin, span.end - span.begin);
    }
};

/// The text that an operation stands for. One that no script asked for has no source.
struct Origin {
    std::shared_ptr<const Source> source{};
    Span span{};

    /// Throws ScriptError at this place, or InputError if there is none.
    [[noreturn]] void fail(std::string cause, std::string remedy = {}) const;
};

/// An error at a known place in a script. `what()` starts with "name:line:column".
class ScriptError : public Error {
public:
    ScriptError(const Source& source, Span span, std::string cause, std::string remedy);

    Span span() const { return span_; }

    /// Two lines: the script's line, and a marker under the place.
    const std::string& excerpt() const { return excerpt_; }

private:
    Span span_;
    std::string excerpt_;
};

} // namespace tessera::lang
