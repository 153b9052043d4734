#pragma once

#include "core/array/array.h"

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

enum class Fusing {
    Done,
    NotYet, // a variable changes its shape or type, as it may in the first steps only
    Never,
};

/// Tries to make all the steps one lazy operation, and leaves the state as it was otherwise.
Fusing fuseLoop(const lang::Range& steps, LoopState& state,
                const std::function<LoopState(const Array& index, const LoopState&)>& body);

/// Runs a loop whose state the caller keeps. `fuse` tries to do the steps that are left, and `step` does
/// one; after a step that is to `settle`, the caller evaluates the variables that the next one reads.
void driveLoop(const lang::Range& steps, const std::function<Fusing(const lang::Range&)>& fuse,
               const std::function<void(std::int64_t index, bool settle)>& step);

/// Evaluates those of the arrays that no trace is following.
void settle(std::vector<Array> arrays);

} // namespace tessera::array
