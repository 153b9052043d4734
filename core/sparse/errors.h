#pragma once

#include "core/base/error.h"

namespace tessera::sparse {

/// A matrix that is singular, or within rounding of one that is.
class SingularError : public InputError {
public:
    using InputError::InputError;
};

/// A pivot of 0 in an order that was fixed beforehand. The matrix itself may be regular.
class ZeroPivotError : public InputError {
public:
    explicit ZeroPivotError(int step)
        : InputError("zero pivot at step " + std::to_string(step),
                     "Check the direction of the permutations, or pivot afresh."),
          step_(step)
    {
    }

    /// Counted from 0.
    int step() const { return step_; }

private:
    int step_;
};

} // namespace tessera::sparse
