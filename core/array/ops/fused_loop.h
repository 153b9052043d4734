#pragma once

#include "core/array/graph/recording.h"

/// Element-wise loops inside a kernel. A body's inputs are the index, the variables and what the steps share,
/// and its results the variables' next values. `operands` has all of those but the index.
namespace tessera::array {

/// False if the body is not element-wise or is too long, or if the host is done before a kernel would be
/// compiled.
bool isWorthFusing(const lang::Range& steps, const Recording& body, const Arrays& operands);

/// The variables after the last step.
Arrays fusedLoop(const lang::Range& steps, const Recording& body, Arrays operands);

} // namespace tessera::array
