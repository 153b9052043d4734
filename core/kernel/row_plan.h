#pragma once

#include "core/kernel/ir.h"

#include <optional>

namespace tessera::kernel {

/// How a GPU thread works through a kernel whose row is too long for its registers. The columns are made in
/// turn, and each leaves at once. What still does not fit waits in slots of shared memory, where the compiler
/// would spill it to the card's own.
struct RowPlan {
    struct Step {
        enum class Kind : std::uint8_t { Compute, Stage, Save, Restore };

        Kind kind;
        Value value;
        int place = 0; // in the order of the columns, or the slot
    };

    Value store;
    std::vector<std::int32_t> order{}; // of the columns; empty if they come from first to last
    std::vector<Step> steps{};         // for all of the body but that store
    int slots = 0;
};

/// Nothing unless the kernel is a straight run without scratch, with a row of more than `columns` values.
/// A thread may have `sharedBytes` of slots.
std::optional<RowPlan> planRow(const Kernel& kernel, int columns, std::size_t sharedBytes);

} // namespace tessera::kernel
