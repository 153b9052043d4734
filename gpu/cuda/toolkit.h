#pragma once

#include "core/device/shared_library.h"

namespace tessera::cuda {

/// Loads lib<name>.so.<version> from the loader's path or from a CUDA Toolkit. Throws DeviceError if it is in
/// neither.
SharedLibrary loadToolkitLibrary(std::string_view name, int version);

} // namespace tessera::cuda
