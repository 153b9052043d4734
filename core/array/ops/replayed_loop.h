#pragma once

#include "core/array/graph/recording.h"
#include "core/array/ops/loop_primitive.h"

namespace tessera::array {

/// Runs a loop by replaying the launches of one step. The operands are the variables, the scanned arrays and
/// what the steps share. Gives the variables, and then what the steps have kept.
Arrays replayedLoop(const Recording& body, const LoopOrder& order, std::size_t variables, std::size_t scanned,
                    const Arrays& operands);

} // namespace tessera::array
