#pragma once

#include "core/array/nests/strip.h"

#include <optional>
#include <vector>

namespace tessera::nest {

/// What all the values of a variable have in common.
struct Form {
    DType dtype;
    bool weak;
    std::optional<Plainness> narrowest; // if some are widened
    bool picture;
    std::vector<Bounds> lengths;

    bool operator==(const Form&) const = default;
};

Form formOf(const Strip& x);

/// One that holds the values of both. A plain number may take the type of the other, as 0 does in a sum.
/// Throws Unsuited if there is none.
Form joined(const Form& x, const Form& y);

/// Where a value waits from one step of a loop to the next, or from the arms of a branch to what follows.
class Variable {
public:
    Variable(Nest& nest, Form form);

    const Form& form() const { return form_; }
    /// Null for a single number.
    const SharedStorage& storage() const { return storage_; }

    Strip read() const;
    /// The form must hold the value. An array that reads this variable is spoiled by it.
    void write(const Strip& value);

    /// Has the kernel hand over the last value.
    void keep();
    /// That value after a run, in the type that it had, unless it was never written.
    std::optional<Array> kept() const;

private:
    Nest* nest_;
    Form form_;
    Element number_;
    SharedStorage storage_;
    Lengths shape_; // with a local for each length that is not fixed

    Element written_; // 0 until it is, and then 1 more than the value's Plainness
    SharedStorage keptNumber_;
    SharedStorage keptFacts_; // that, and the lengths
};

} // namespace tessera::nest
