#pragma once

#include "core/array/runtime/engine.h"
#include "core/device/registry.h"
#include "core/lang/source.h"
#include "core/script/drawing.h"
#include "core/sparse/matrix.h"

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

    /// More parameters, as they are written: "20" is an integer and "20.0" a real. In `parameters`, which
    /// cannot tell the two apart, a whole number is an integer.
    std::map<std::string, std::string> literals{};

    /// More inputs, which are multiplied and solved with as they are, and are dense arrays for any other use.
    std::map<std::string, sparse::Matrix> matrices{};
};

/// One call of slider("name", low, high). With a `step=`, its value is low plus a multiple of that.
struct Slider {
    std::string name;
    double low = 0;
    double high = 0;
    double step = 0; // 0 if it moves freely
    double value = 0;
};

struct Outcome {
    HostArray value;
    DeviceInfo device;
    std::vector<Slider> sliders{};
    std::vector<Step> steps{}; // in the order of their first runs
    Timings timings{};

    /// The arrays of a result that is a list of unlike shapes, or else none. `value` is then the first.
    std::vector<ArrayPart> parts{};

    /// The parameters that neither a name nor a slider asked for.
    std::vector<std::string> unusedParameters{};

    /// Of series that needed more precision, and of members of a batch that failed.
    std::vector<std::string> notes{};
    std::vector<std::string> warnings{};

    /// What plot() and its kin have drawn.
    std::vector<Panel> panels{};
};

/// Throws lang::ScriptError where a place in the script is to blame, and other Errors elsewhere.
Outcome run(const Script& script, DeviceRegistry& devices, const Progress& progress = {});

/// The same on an engine of the caller's, whose settings take the place of the script's. Its pools serve
/// the next run too. The steps are all that it has run, and the timings those of this call.
Outcome run(const Script& script, const std::shared_ptr<Engine>& engine);

/// The kernels that ran, as one source file that compiles alone. The dialect is cuda, opencl or llvm.
std::string sourceOf(const std::vector<Step>& steps, DeviceRegistry& devices, std::string_view dialect);

struct FunctionHelp {
    std::string name;
    std::string signature; // such as "sum(x, axis=None, keepdims=False)"
};

/// The built-in functions, by name.
const std::vector<FunctionHelp>& functionHelp();

/// The built-in values, such as pi and True.
const std::vector<std::string>& constantNames();

} // namespace tessera::array
