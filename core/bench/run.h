#pragma once

#include "core/bench/benchmark.h"
#include "core/bench/self_check.h"
#include "core/device/facts.h"

namespace tessera::bench {

/// Results with the machine that gave them.
struct Run {
    std::string version;
    std::string cpu{};
    int cores = 0; // 0, like the threads, if a file does not say
    std::vector<DeviceReport> devices{};
    int threads = 0;
    std::string precision{};
    std::optional<bool> hostThrust{}; // whether that was built
    std::vector<Result> results{};

    // Of `tessera report`. Only the findings are read back.
    std::vector<std::string> findings{}; // a line each on the check, the sanitizer and the benchmarks
    std::vector<Verdict> checks{};
    std::vector<std::string> logs{}; // of the sanitizer
};

/// A run on this machine, without results yet.
Run beginRun(const Options& options, DeviceRegistry& devices);

/// Reads what runAsJson() wrote, but for the devices' facts. Throws FileError, ParseError or LimitError.
Run readRun(const std::filesystem::path& path);

/// Whether the file starts as a saved run does. It never throws.
bool looksLikeRunFile(const std::filesystem::path& path);

} // namespace tessera::bench
