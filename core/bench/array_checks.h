#pragma once

#include "core/bench/self_check.h"

namespace tessera::bench {

/// Array scripts on the devices with these ids. An error is relative to the largest expected magnitude.
void checkArrays(const std::vector<std::string>& ids, const CheckOptions& options, DeviceRegistry& devices,
                 const std::function<void(const Verdict&)>& deliver, const Progress& progress);

} // namespace tessera::bench
