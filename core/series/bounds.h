#pragma once

#include "core/series/estimates.h"
#include "core/series/plain_parts.h"

namespace tessera::series {

/// Of one part: its norm is at most `size`, and the norm of its error is at most relative * size + absolute,
/// counted in Arithmetic::unit().
struct Bound {
    PlainPart size{};
    double relative = 0;
    PlainPart absolute{};
    bool known = false; // the part was computed on the host, and is yet to be rounded
};

/// Arithmetic on Bounds. The norm of a product is at most the product of the norms, so the bounds of a series
/// cost about as much as a series in one variable, and are computed as one.
class Bounds {
public:
    Bounds(Estimates& numbers, const CodeBudget& budget, const Progress& progress);

    std::size_t work() const { return parts_.work(); }

    /// weight * left * right, or weight * right.
    struct Product {
        Estimate weight;
        const Bound* left;
        const Bound* right;
    };

    Bound given(const Scalar& size, const Scalar& error);

    /// In the sum of sizes, or else by the `largest`.
    Bound ofEntries(const std::vector<Estimate>& entries, bool largest);

    /// Each entry of the sum adds up about `terms` numbers, in the kernel or `onHost`.
    Bound ofSum(const std::vector<Product>& products, double terms, bool onHost);

    /// With the part's computed norm as its size.
    Bound measured(const Bound& bound, const Scalar& norm);

    /// For each in turn, its size and then its whole error.
    std::vector<Scalar> sizesAndErrors(const std::vector<Bound>& bounds);

    /// The code written between these two counts against the budget for unrolling bounds.
    void resume() { parts_.discount(s_.builder().size() - pausedAt_); }
    void pause() { pausedAt_ = s_.builder().size(); }

    /// As in PlainParts.
    void enterLoop() { parts_.enterLoop({}); }
    void leaveLoop() { parts_.leaveLoop({}, {}); }
    void finish() { parts_.finish(); }

private:
    PlainPart errorOf(const Bound& bound);

    Estimates& numbers_;
    Scalars& s_;
    PlainParts parts_;
    std::size_t pausedAt_ = 0;
};

} // namespace tessera::series
