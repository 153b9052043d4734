#pragma once

#include "core/device/shared_library.h"

namespace tessera::cuda {

/// Chooses the libraries of CUDA 12 for a driver of that major version. A newer one also takes newer ones.
void useToolkitOf(int driverMajor);

/// Loads lib<name>.so from the loader's path or from a CUDA Toolkit, in the newest version that suits the
/// driver. Throws DeviceError if it is in neither.
SharedLibrary loadToolkitLibrary(std::string_view name);

} // namespace tessera::cuda
