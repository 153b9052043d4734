#pragma once

#include "core/series/flow.h"

namespace tessera::series {

/// Takes each row some steps further. Its arguments are the rows, room for them afterwards, and the most
/// steps.
struct FlowKernel {
    /// A row begins with these numbers.
    enum Field : std::uint8_t {
        Covered,  // of the way to the next result, from 0 to 1
        NextStep, // likewise
        Steps,    // tried since the last result
        Stop,     // a FlowStop
        LastStep, // in time
        Longest,
        Branches, // a number that changes when f takes another branch
        Fields
    };

    kernel::Kernel kernel;
    std::vector<int> places; // in a row, of each Given node
    int width = 0;
    std::size_t work = 0; // of a step
};

FlowKernel buildFlowKernel(const Flow& flow, const CodeBudget& budget, const Progress& progress);

} // namespace tessera::series
