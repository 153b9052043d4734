#pragma once

#include "core/base/progress.h"
#include "core/taylor/tape.h"

namespace tessera::taylor {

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
struct Part {
    std::shared_ptr<const PartData> data;
    Scalar factor = 1; // known, and applied only when the part is used

    explicit operator bool() const { return data != nullptr; }
};

/// weight * a * b, with a known weight.
struct Term {
    Scalar weight;
    Part a;
    Part b;
};

/// Thrown when a kernel that was to be unrolled whole outgrows its budget.
struct TooLongToUnroll : std::exception {};

/// Sums of products of parts: the one operation that all series arithmetic comes down to.
/// What is known is computed now, short sums are unrolled, and long ones go on the tape.
class PartAlgebra {
public:
    PartAlgebra(Scalars& scalars, int variables, const CodeBudget& budget, bool unrollAll,
                const Progress& progress);

    Scalars& scalars() { return scalars_; }
    int variables() const { return variables_; }

    /// Multiply-adds for each simplex so far, counting a loop's body once.
    std::size_t work() const { return work_; }

    const Part& one() const { return one_; }
    Part part(int degree, std::vector<Scalar> values);
    Part scalar(const Scalar& x) { return part(0, {x}); }

    /// The value of a part that is one number.
    Scalar valueOf(const Part& part);

    /// `urgent` keeps the sum off the tape if its terms are, because valueOf() will need it.
    Part sum(const std::vector<Term>& terms, bool urgent = false);
    Part scale(const Scalar& x, const Part& a) { return sum({{1, scalar(x), a}}); }

    /// Runs state = body(state, carried) `count` times. The body may update `carried`, a single value.
    /// No part of the state may be zero at the start and not later.
    using LoopBody = std::function<std::vector<Part>(const std::vector<Part>& state, Scalar& carried)>;
    std::vector<Part> iterate(kernel::Value count, const std::vector<Part>& state, const Scalar& carried,
                              const LoopBody& body);

    /// Stores the parts of degree 0 to `order` as the item's row, times `factors` if given, and ends the
    /// tape.
    void finish(kernel::BufferId output, const std::vector<Part>& parts, int order,
                const std::vector<double>& factors);

private:
    using Data = std::shared_ptr<const PartData>;

    // weight * left * right, or weight * right. The left is the one to scale: known, or else the shorter.
    struct Product {
        Scalar weight;
        Data left;
        Data right;
    };

    std::vector<Product> normalize(const std::vector<Term>& terms);
    int sizeOf(const Data& data) const { return partSize(variables_, data->degree); }
    std::size_t countOf(const Data& data) const { return data->support->count(0, sizeOf(data)); }
    void charge(std::size_t cost, bool perSimplex);
    bool shouldUnroll(const std::vector<Product>& products, bool urgent);
    std::vector<Scalar> addKnown(int degree, const std::vector<Product>& products);
    void addUnrolled(std::vector<Scalar>& sums, const Product& product);
    Data scaled(const Scalar& weight, const Data& data);

    Part newStored(int degree, std::int64_t offset = -1);
    void record(int block, const std::vector<Product>& products, const std::vector<Scalar>& initial);
    void copy(const Part& to, const Part& from);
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
    std::size_t work_ = 0;
    std::size_t effort_ = 0; // the work, and what is computed now
    Part one_;
    std::map<std::tuple<int, int, std::int64_t>, Data> scaled_; // by part and weight
    std::map<int, int> spilled_;                                // a part's block
    std::map<std::int64_t, int> constants_;                     // a constant's place in the table
};

} // namespace tessera::taylor
