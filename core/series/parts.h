#pragma once

#include "core/series/bounds.h"

namespace tessera::series {

struct BoundedData;

/// The terms of one total degree of a series, with a bound on their error. Without data it is exactly zero.
struct Part {
    std::shared_ptr<BoundedData> data;
    Estimate factor = 1; // known, and applied only when the part is used

    explicit operator bool() const { return data != nullptr; }
};

/// weight * a * b, with a known weight.
struct Term {
    Estimate weight;
    Part a;
    Part b;
};

/// A result's coefficients, and for each degree a bound on their errors, in Arithmetic::unit().
struct BoundedRow {
    Row row;
    std::vector<Scalar> errors;
};

/// Sums of products of parts, and beside each a bound on its error.
/// The bounds are worked out after the coefficients, when the norms that are measured have come off the tape.
class PartAlgebra {
public:
    /// For `derivatives`, the norm is the largest entry times its factorials, over the degree's factorial.
    /// Otherwise it is the sum of the entries' sizes.
    PartAlgebra(Estimates& numbers, int variables, bool derivatives, const CodeBudget& budget, bool unrollAll,
                const Progress& progress);

    Estimates& numbers() { return numbers_; }
    int variables() const { return plain_.variables(); }

    /// Multiply-adds for each simplex so far, counting a loop's body once.
    std::size_t work() const { return plain_.work() + bounds_.work(); }

    const Part& one() const { return one_; }
    Part scalar(const Estimate& x);

    /// The increment of one variable.
    Part variable(int index);

    /// The part whose entries lie in scratch from `offset` on. They are exact, but for `roundings`.
    Part stored(int degree, std::int64_t offset, double roundings);

    /// The value of a part that is one number.
    Estimate valueOf(const Part& part);

    /// The sum of the sizes of a linear part's entries, without its factor, unless they are on the tape.
    std::optional<Scalar> lengthOf(const Part& part);

    /// `byEntry`, for a sum of degree 0 or 1, asks for a bound for each entry, which is tighter and there at
    /// once.
    Part sum(const std::vector<Term>& terms, bool byEntry = false);
    Part scale(const Estimate& x, const Part& a, bool byEntry = false)
    {
        return sum({{1, scalar(x), a}}, byEntry);
    }

    /// Zero, and yet a part of that degree, which a loop may carry.
    Part zeros(int degree);

    /// The same part with its norm measured, so that a loop does not multiply the excess of its bound.
    Part tightened(const Part& part);

    /// Runs state = body(index, state) `count` times. The body may update `carried`, an exact number.
    /// No part of the state may be absent at the start and not later. A `conditional` loop also ends once
    /// `carried` is 0.
    using LoopBody = std::function<std::vector<Part>(kernel::Value index, const std::vector<Part>& state)>;
    std::vector<Part> iterate(kernel::Value count, const std::vector<Part>& initial, Scalar& carried,
                              const LoopBody& body, bool conditional = false);

    /// The parts of degree 0 to `order`, as derivatives if those were asked for.
    BoundedRow layOut(const std::vector<Part>& parts, int order);

    /// The same without bounds, into scratch from `offset` on.
    void store(const std::vector<Part>& parts, int order, std::int64_t offset);

    /// Writes the code of the tapes. No sum may follow.
    void finish();

private:
    using Data = std::shared_ptr<BoundedData>;
    friend BoundedData;

    // weight * left * right. The left has the lower degree, and is the first to be `one_`.
    struct Product {
        Estimate weight;
        Data left;
        Data right;
    };

    Part fromEntries(std::vector<Estimate> entries);
    Part sumByEntry(const std::vector<Product>& products, int degree);
    Part awaitingBound(const PlainPart& plain, int degree, std::vector<Product> products);
    bool isWorthMeasuring(const BoundedData& operand, const BoundedData& other) const;
    void measure(BoundedData& data);
    PlainPart plainOf(const Part& part);
    std::vector<PlainPart> plainOf(const std::vector<Part>& parts);
    void settle();
    std::vector<Scalar> sizesAndErrors(const std::vector<Part>& parts);

    Estimates& numbers_;
    Scalars& s_;
    bool derivatives_;
    PlainParts plain_;
    Bounds bounds_;
    std::vector<Data> unsettled_;                      // in the order that they were made
    std::map<int, std::vector<DoubleDouble>> weights_; // of the norm for derivatives, by degree
    Part one_;
};

} // namespace tessera::series
