#pragma once

#include "core/base/limits.h"
#include "core/base/progress.h"
#include "core/series/tape.h"

namespace tessera::series {

/// The coefficients of one degree, up to a factor. They are single values or a block of the tape.
struct PartData {
    int id = 0;
    int degree = 0; // 0 for any single number
    std::vector<Scalar> values;
    std::shared_ptr<Support> support = std::make_shared<Support>();
    int block = -1;
    bool known = false; // no value differs between simplices
};

/// The terms of one total degree of a series. Without data it is zero.
struct PlainPart {
    std::shared_ptr<const PartData> data;
    Scalar factor = 1; // known, and applied only when the part is used

    explicit operator bool() const { return data != nullptr; }
};

/// weight * a * b, with a known weight.
struct PlainTerm {
    Scalar weight;
    PlainPart a;
    PlainPart b;
};

/// Thrown when a kernel that was to be unrolled whole outgrows its budget.
struct TooLongToUnroll : std::exception {};

/// The coefficients of a result, one after the other: as values, or in scratch from `offset` on.
struct Row {
    std::vector<Scalar> values;
    std::int64_t offset = -1;
};

/// A number that may still be on its way through the tape.
struct Awaited {
    Scalar value{};
    std::int64_t offset = -1; // where in scratch it will be, if it is not in `value`
};

/// Sums of products of parts: the one operation that all series arithmetic comes down to.
/// What is known is computed now, short sums are unrolled, and long ones go on the tape.
class PlainParts {
public:
    PlainParts(Scalars& scalars, int variables, const CodeBudget& budget, bool unrollAll,
               const Progress& progress);

    Scalars& scalars() { return scalars_; }
    int variables() const { return variables_; }

    /// Multiply-adds for each simplex so far, counting a loop's body once.
    std::size_t work() const { return work_; }

    const PlainPart& one() const { return one_; }
    PlainPart part(int degree, std::vector<Scalar> values);
    PlainPart scalar(const Scalar& x) { return part(0, {x}); }

    /// All zero, and yet a part of that degree.
    PlainPart zeros(int degree);

    /// The part whose entries lie in scratch from `offset` on, and stay there while it is used.
    PlainPart stored(int degree, std::int64_t offset);

    /// Puts a part's entries there, once the tape has run. One that is zero needs its degree told.
    void store(const PlainPart& part, int degree, std::int64_t offset)
    {
        copy(newStored(degree, offset), part);
    }

    /// Makes what is on the tape run at this point of the kernel.
    void flush() { tape_.flush(); }

    /// The values of parts that are single numbers.
    std::vector<Scalar> valuesOf(const std::vector<PlainPart>& parts);

    PlainPart sum(const std::vector<PlainTerm>& terms);

    /// The sum of the sizes of a part's entries or, given weights, the largest weight times size.
    Awaited norm(const PlainPart& part, std::span<const DoubleDouble> weights);
    Scalar await(const Awaited& x);

    /// Sets the limit on its multiply-adds.
    void allow(std::size_t operations) { allowed_ = operations; }

    /// Counts operations on single numbers, which were done elsewhere, towards the limit.
    void charge(std::size_t operations) { charge(bookkeeping * operations, false); }

    /// Leaves the code that others have written so far out of the budget for unrolling.
    void discount(std::size_t operations) { discounted_ += operations; }

    /// Called before a loop of the kernel, and gives the state for its body. No part of the state may be zero
    /// at the start and not later.
    std::vector<PlainPart> enterLoop(const std::vector<PlainPart>& initial);

    /// Called at the end of that loop's body.
    void leaveLoop(const std::vector<PlainPart>& state, const std::vector<PlainPart>& next);

    /// The parts of degree 0 to `order`, times `factors` if given. Unless they are values, they go to
    /// `offset`, or to new scratch if that is -1.
    Row layOut(const std::vector<PlainPart>& given, int order, std::span<const DoubleDouble> factors,
               std::int64_t offset);

    /// Writes the code of the tape.
    void finish() { tape_.finish(budget_); }

private:
    // Recording a product takes about as long as this many multiply-adds.
    static constexpr std::size_t bookkeeping = 100;

    using Data = std::shared_ptr<const PartData>;

    // weight * left * right, or weight * right. The left is the one to scale: known, or else the shorter.
    struct Product {
        Scalar weight;
        Data left;
        Data right;
    };

    struct Copies {
        std::map<std::pair<int, std::array<std::int64_t, 3>>, Data> scaled; // by part and weight
        std::map<int, int> spilled;                                         // a part's block
    };

    std::shared_ptr<PartData> makeData(int degree, std::vector<Scalar> values);
    std::size_t length() { return scalars_.builder().size() - discounted_; }
    std::vector<Product> normalize(const std::vector<PlainTerm>& terms);
    int sizeOf(const Data& data) const { return partSize(variables_, data->degree); }
    std::size_t countOf(const Data& data) const { return data->support->count(0, sizeOf(data)); }
    void charge(std::size_t cost, bool perSimplex);
    bool shouldUnroll(const std::vector<Product>& products);
    std::vector<Scalar> addKnown(int degree, const std::vector<Product>& products);
    void addUnrolled(std::vector<Scalar>& sums, const Product& product);
    Data scaled(const Scalar& weight, const Data& data);

    PlainPart newStored(int degree, std::int64_t offset = -1);
    void record(int block, const std::vector<Product>& products, const std::vector<Scalar>& initial);
    void copy(const PlainPart& to, const PlainPart& from);
    Tape::Operand inScratch(const Data& data);
    Tape::Operand inTable(const Scalar& weight, const Data& data);
    int tabulate(const Scalar& weight, const std::vector<Scalar>& known);

    Scalars& scalars_;
    int variables_;
    CodeBudget budget_;
    bool unrollAll_;
    const Progress& progress_;
    Tape tape_;
    int partCount_ = 0;
    std::size_t allowed_ = limits::multiplyAdds;
    std::size_t work_ = 0;
    std::size_t effort_ = 0; // the work, and what is computed now
    PlainPart one_;
    std::size_t discounted_ = 0;
    Copies copies_;
    std::vector<Copies> beforeLoops_;
};

} // namespace tessera::series
