#pragma once

#include "core/array/emitter.h"

namespace tessera::array {

/// An element-wise function, recorded so that a kernel can run it on any elements.
struct Recording {
    struct Operation {
        Map::Function function;
        std::vector<int> operands;
    };

    // Values are numbered in this order: the inputs, the captures, and then each operation's result.
    std::vector<bool> inputsUsed;
    std::vector<Array> captures; // what it uses that does not depend on its inputs
    std::vector<Operation> operations;
    std::vector<int> results;
    Effort effort;

    /// There is one value for each input, used or not, and then one for each capture.
    Elements run(Emitter& emitter, Elements values) const;
};

/// Finds out what a function does by calling it on placeholders. Asking one of those for its value, or for
/// anything but element-wise work, throws NotElementwise.
class Trace {
public:
    Trace();

    Array placeholder(DType type, const Shape& shape, bool weak = false, double bound = 0);

    bool touches(const Array& x) const { return x.node().trace == number_; }

    /// The inputs are the placeholders, in the order of their making.
    Recording record(const std::vector<Array>& results) const;

private:
    std::uint64_t number_;
    std::vector<Array> placeholders_;
};

} // namespace tessera::array
