#pragma once

#include "core/array/graph/trace.h"

namespace tessera::array {

/// The batch of a primitive that holds a function of one member, such as taylor or odeint.
struct Members {
    std::vector<bool>
        mapped{}; // if not empty, those operands and the result have a batch as their first axis

    auto attributes() const { return mapped; }
    bool isBatch() const { return !mapped.empty(); }
    bool isMapped(std::size_t k) const { return k < mapped.size() && mapped[k]; }

    /// Those of the batch, or 1.
    std::int64_t count(const Arrays& operands) const;

    /// The shape of an operand for one member.
    Shape shapeOf(const Arrays& operands, std::size_t k) const;

    /// The shape of a result, given that for one member.
    Shape before(const Arrays& operands, Shape shape) const;

    /// The primitive's rule under vmap, where a batch of batches is one long batch. `apply` makes it anew.
    Array batched(const Batch& batch, const std::function<Array(const Members&, const Arrays&)>& apply) const;

    /// f of each member. Arrays past the operands all have the batch's axis.
    Arrays each(const Arrays& arrays, const ArrayFunction& f) const;

    /// The same on terms, one member after another.
    Terms each(const std::vector<TermArray>& operands,
               const std::function<Terms(const std::vector<TermArray>&)>& f) const;
};

/// The same function of real inputs: a complex capture becomes two.
Recorded withRealCaptures(Recorded recorded);

/// Real or complex arrays of one type and shape as vectors of reals, which is how flows and roots see them.
struct RealForm {
    DType type;
    Shape shape;

    ArrayType vectorType() const;
    Array flattened(const Array& x) const;

    /// From the last axis.
    Array restored(const Array& reals) const;
};

/// A function from such an array, and `scalars` real numbers, to another of the same shape, on their real
/// forms. The form is that of `start`, or complex if the function gives that. `what` names it in errors.
std::pair<RealForm, Recorded> tracedOnReals(const ArrayFunction& f, const Array& start, int scalars,
                                            const char* what);

/// Whether a function is short enough to be written out in a kernel, an element at a time.
bool suitsAKernel(const Recording& function);

} // namespace tessera::array
