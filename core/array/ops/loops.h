#pragma once

#include "core/array/graph/array.h"
#include "core/array/graph/function.h"

#include <optional>

/// Loops over whole arrays. One with an element-wise body becomes a loop inside a kernel, and if the body
/// ignores the index, each element stops once its state no longer changes.
namespace tessera::array {

/// Replaces the state by body(index, state), for each index below `count`. The body may be called on
/// placeholders, and any number of times, so it must do nothing but return the next state.
std::vector<Array>
iterate(std::int64_t count, std::vector<Array> state,
        const std::function<std::vector<Array>(const Array&, const std::vector<Array>&)>& body);

/// Variables, of which those that only the body defines start out empty.
using LoopState = std::vector<std::optional<Array>>;

using LoopBody = std::function<LoopState(const Array& index, const LoopState&)>;

enum class Fusing {
    Done,
    NotYet, // a variable changes its shape or type, as it may in the first steps only
    Never,
};

/// Traces the first of the steps. If that shows them all to be alike, they become one operation and it gives
/// Done. Otherwise only that step is taken.
Fusing traceLoop(const lang::Range& steps, LoopState& state, const LoopBody& body);

/// Runs a loop whose state the caller keeps. `trace` does as traceLoop() does, and `step` takes one plainly.
/// `settle` evaluates the variables that the next step reads.
void driveLoop(const lang::Range& steps, const std::function<Fusing(const lang::Range&)>& trace,
               const std::function<void(std::int64_t index)>& step, const std::function<void()>& settle);

/// Replaces the state by body(state) while its first array, a bool, is true. Under vmap each member of the
/// batch stops by itself.
Arrays repeatWhile(Arrays state, const ArrayFunction& body);

} // namespace tessera::array
