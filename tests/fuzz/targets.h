#pragma once

#include "core/io/table/table_options.h"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// The parsers, each behind a function that takes any bytes.
namespace tessera::fuzz {

struct Input {
    std::string_view bytes;
    std::filesystem::path scratch; // a folder, for the parsers that open their files themselves
    int dimension = 0;
    io::TableOptions options{};
};

/// What the parsers of a target made of an input.
struct Verdict {
    bool accepted = false; // by any of them
    std::string refusals;  // a message on each line
};

struct Target {
    std::string_view name;
    void (*parse)(const Input& input, Verdict& verdict);
};

std::span<const Target> targets();

/// Null for an unknown name.
const Target* findTarget(std::string_view name);

/// The bytes are a file's. If the first is 1, then the next two choose options, and the file follows them.
/// Every exception that leaves this function is a finding: it is no tessera::Error, or a parser's result
/// breaks what its header promises.
Verdict feed(const Target& target, std::string_view bytes, const std::filesystem::path& scratch);

} // namespace tessera::fuzz
