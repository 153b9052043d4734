#pragma once

#include "core/array/graph/array.h"

#include <functional>

namespace tessera::array {

struct LoopOrder {
    lang::Range steps;
    bool backwards = false;   // from the last step to the first
    bool conditional = false; // it ends once its first variable is false throughout

    /// The row of what is scanned or kept that goes with a step.
    std::int64_t rowAt(std::int64_t done) const { return backwards ? steps.count - 1 - done : done; }

    /// In the order that they come.
    lang::Range indices() const
    {
        return {steps[rowAt(0)], backwards ? -steps.step : steps.step, steps.count};
    }
};

/// A step gets its index, the variables, and its own row of each scanned array. It gives the variables' next
/// values, of the same types, and then anything that is to be kept from each step.
using ScanBody = std::function<Arrays(const Array& index, const Arrays& variables, const Arrays& rows)>;

/// A loop as one operation, whose body is traced once. Gives the variables after the last step, and then what
/// was kept, with the steps as a first axis.
Arrays scan(const LoopOrder& order, const Arrays& variables, const Arrays& scanned, const ScanBody& body);

} // namespace tessera::array
