#pragma once

#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/device/registry.h"
#include "core/lang/source.h"

#include <map>

namespace tessera::array {

/// An array script, and all that its result depends on.
struct Script {
    lang::Source source{"", "script"};
    std::map<std::string, HostArray> inputs{};
    std::map<std::string, double> parameters{}; // names that it can use, and the values of its sliders
    std::string device = "auto";
    int threads = 0;
    Type precision = Type::F64;
    int repeat = 1;
};

/// One call of slider("name", low, high). With a `step=`, its value is low plus a multiple of that.
struct Slider {
    std::string name;
    double low = 0;
    double high = 0;
    double step = 0; // 0 if it moves freely
    double value = 0;
};

/// A kernel or a library routine that ran, with the totals of all its runs.
struct Step {
    std::string name;   // such as "kernel 2" or "sort"
    std::string method; // a routine's library; empty for a kernel
    bool handedToHost = false;
    std::shared_ptr<const kernel::Kernel> kernel{}; // null for a routine
    std::int64_t runs = 0;
    double compile = 0; // seconds
    double compute = 0;
};

struct Outcome {
    HostArray value;
    DeviceInfo device;
    std::vector<Slider> sliders{};
    std::vector<Step> steps{}; // in the order of their first runs
    Timings timings{};
};

/// Throws lang::ScriptError where a place in the script is to blame, and other Errors elsewhere.
Outcome run(const Script& script, DeviceRegistry& devices, const Progress& progress = {});

struct FunctionHelp {
    std::string name;
    std::string signature; // such as "sum(x, axis=None, keepdims=False)"
};

/// The built-in functions, by name.
const std::vector<FunctionHelp>& functionHelp();

/// The built-in values, such as pi and True.
const std::vector<std::string>& constantNames();

} // namespace tessera::array
