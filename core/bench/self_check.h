#pragma once

#include "core/bench/benchmark.h"

#include <optional>

namespace tessera::bench {

/// One built-in case on one device, against the interpreter.
struct Verdict {
    std::string name;
    std::string contestant;
    double error = 0; // relative
    double tolerance = 0;
    std::string failure{}; // why the device gave no answer, or left its work to the host
    std::string ranBy{};   // which routines ran where

    bool passed() const { return failure.empty() && error <= tolerance; }
};

struct CheckOptions {
    std::string device = "auto"; // auto means every usable device
    int threads = 0;
    std::optional<Type> precision{}; // both if empty
    bool cpuOnce = false;            // as in Options
};

/// Hands over each verdict as it is reached.
void runSelfCheck(const CheckOptions& options, DeviceRegistry& devices,
                  const std::function<void(const Verdict&)>& deliver, const Progress& progress = {});

/// Such as "error 2.0e-16, tolerance 1e-12; sort by Thrust", or the failure.
std::string detailsOf(const Verdict& verdict);

/// Has `test` fill in the verdict on one case, for each device that has the precision.
void judge(const Verdict& blank, Type precision, const std::vector<std::string>& ids, DeviceRegistry& devices,
           const std::function<void(const Verdict&)>& deliver,
           const std::function<void(const DeviceInfo& device, Verdict& verdict)>& test);

} // namespace tessera::bench
