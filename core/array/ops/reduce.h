#pragma once

#include "core/array/graph/node.h"
#include "core/array/ops/reductions.h"

namespace tessera::array {

/// The primitive behind reductions.h. Its operand is not empty, and the axes stay, with length 1.
struct Reduce {
    Reduction reduction;
    std::vector<int> axes;  // rising
    bool inOneLoop = false; // for each result, however long
    bool onBools = false;

    std::string_view name() const;
    auto attributes() const { return std::tie(reduction, axes, inOneLoop); }
    Array run(const Arrays& operands) const;
    Array batched(const Batch& batch) const;
    Array pullback(const Reverse& reverse, int) const;
    Terms series(const SeriesCall& call) const;

    Array operator()(const Array& x) const;
};

} // namespace tessera::array
