#pragma once

#include "core/series/pipeline.h"

namespace tessera::series {

/// The Pipeline of a device with memory of its own. A launch takes enough rows to fill the card. While it
/// runs, the next one's input goes up, and the last one's results come down in slices, through a little
/// pinned memory.
std::unique_ptr<Pipeline> makeCardPipeline(Device& device, const Plan& plan, const CompiledKernel& kernel,
                                           const Rows& rows, std::size_t most, int threads, Wanted wanted);

} // namespace tessera::series
