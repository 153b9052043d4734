#pragma once

#include "core/script/script.h"
#include "tests/support/support.h"

namespace tessera::test {

array::Outcome runScript(const std::string& text, const std::string& device = "cpu");

/// The result as `tessera eval` prints it, without the line's end.
std::string printed(const HostArray& values);
std::string printed(const std::string& script, const std::string& device = "cpu");

/// A new engine on the device of the current test's row.
std::shared_ptr<array::Engine> currentEngine(const array::EngineOptions& options = {});

/// Runs a JSON list of cases, each with a name, a script, and either `error` or what is `expected` to
/// within `tolerance` times the larger of its size and `floor`, which is 1 unless given.
/// Returns a line for each that fails.
std::string failedCases(const std::string& file, const std::string& device);

} // namespace tessera::test
