#pragma once

#include "core/bench/self_check.h"

namespace tessera::bench {

/// The sparse cases of runSelfCheck(), on each of these devices.
void checkSparse(const std::vector<std::string>& ids, const CheckOptions& options, DeviceRegistry& devices,
                 const std::function<void(const Verdict&)>& deliver, const Progress& progress);

} // namespace tessera::bench
