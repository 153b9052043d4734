#pragma once

#include "core/base/progress.h"
#include "core/device/registry.h"

#include <functional>

namespace tessera::bench {

/// One contestant on one problem. Times are seconds for the whole batch.
struct Result {
    std::string name;
    std::size_t size = 0;
    std::string contestant;
    double median = 0; // of the time to compute, without transfers
    double min = 0;
    double max = 0;
    double compile = 0; // in the first run, so it depends on the caches
    double upload = 0;
    double download = 0;
};

struct Options {
    std::vector<std::size_t> sizes{}; // each benchmark's own if empty
    std::string device = "auto";      // auto means every usable device that compiles
    int threads = 0;
    Type precision = Type::F64;
    std::string matrix{}; // a file for `refactor`, which otherwise generates a resistor network
    bool cpuOnce = false; // leaves out the OpenCL devices that are not GPUs
};

const std::vector<std::string>& benchmarkNames();

/// Those that run when none is named.
const std::vector<std::string>& defaultBenchmarkNames();

/// Hands over each result as it is measured. A contestant with wrong answers is an error, not a result.
void runBenchmark(const std::string& name, const Options& options, DeviceRegistry& devices,
                  const std::function<void(const Result&)>& deliver, const Progress& progress = {});

/// The device's id, marked where an OpenCL device is a CPU.
std::string contestantName(const DeviceInfo& device);

/// The named device, or for `auto` each usable one but the interpreter.
std::vector<std::string> contestants(DeviceRegistry& devices, const std::string& name, bool cpuOnce = false);

/// Fills in a result's times by repeating `run`, which returns its own timings.
void measure(Result& result, const std::function<Timings()>& run);

} // namespace tessera::bench
