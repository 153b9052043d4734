#pragma once

#include "core/base/progress.h"

#include <string>

namespace tessera::app {

struct SanitizerOutcome {
    enum class Kind { Clean, Faults, TooSlow, Absent };

    Kind kind;
    std::string log{}; // the end of what it printed
};

/// Runs `tessera check` on a CUDA device under one tool of NVIDIA's compute-sanitizer, for at most so long.
SanitizerOutcome runSanitizer(const std::string& tool, const std::string& device, double seconds,
                              const Progress& progress);

} // namespace tessera::app
