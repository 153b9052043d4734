#pragma once

#include <string>
#include <string_view>

namespace tessera {

/// A family of devices. All but `reference` are modules of the same name.
struct BackendKind {
    std::string_view name;
    bool accelerator; // it has numbered devices, and `auto` takes the first GPU among them
    const char* toBuild = "Build it with ./run.";
};

/// In the order in which devices are listed, and in which `auto` tries them.
inline constexpr BackendKind backendKinds[] = {
    {"cpu", false},
    {"cuda", true, "Build it with the CUDA Toolkit installed."},
    {"opencl", true},
    {"reference", false},
};

/// The names that choose a device, as in "auto, cpu, cuda[:N] or reference".
std::string deviceChoices();

} // namespace tessera
