#include "core/sparse/factorization.h"

#include "core/base/error.h"
#include "core/sparse/host_factors.h"
#include "core/sparse/ordering.h"

#include <klu.h>

#include <algorithm>

namespace tessera::sparse {
namespace {

class Klu : public Factorization {
public:
    enum class Order { FillReducing, Natural };

    explicit Klu(const Pattern& pattern, Order order = Order::FillReducing)
        : columns_(transpose(pattern)), size_(pattern.rows)
    {
        klu_defaults(&common_);
        usualTolerance_ = common_.tol;
        common_.btf = order == Order::FillReducing;
        symbolic_ = timed([&] {
            return order == Order::Natural
                       ? klu_analyze_given(size_, starts(), rows(), nullptr, nullptr, &common_)
                       : klu_analyze(size_, starts(), rows(), &common_);
        });
        requireSuccess();
    }

    ~Klu() override
    {
        klu_free_numeric(&numeric_, &common_);
        klu_free_symbolic(&symbolic_, &common_);
    }

    // Dense fronts pay once each entry of the factors takes many operations. But UMFPACK's analysis goes
    // along the longest row for each column, which for a dense row can cost more than all the arithmetic.
    bool fillsHeavily(int longestRow) const
    {
        constexpr double operationsForAnEntry = 100;
        constexpr double fewOperations = 1e8;
        return symbolic_->est_flops >
               std::max({fewOperations, operationsForAnEntry * (symbolic_->lnz + symbolic_->unz),
                         0.5 * longestRow * size_});
    }

    std::string method() const override { return "lu (KLU)"; }
    void stopScalingRows() override { common_.scale = 0; }

    bool factor(const Matrix& a, bool strict) override
    {
        Vector values = valuesByColumn(a, columns_);
        klu_free_numeric(&numeric_, &common_);
        complex_ = a.isComplex();
        common_.tol = strict ? 1 : usualTolerance_;
        numeric_ = timed([&] {
            return (complex_ ? klu_z_factor : klu_factor)(starts(), rows(), values.data(), symbolic_,
                                                          &common_);
        });
        requireSuccess();
        return numeric_ != nullptr;
    }

    bool refactor(const Matrix& a) override
    {
        if (!numeric_ || a.isComplex() != complex_)
            return false;
        Vector values = valuesByColumn(a, columns_);
        timed([&] {
            return (complex_ ? klu_z_refactor : klu_refactor)(starts(), rows(), values.data(), symbolic_,
                                                              numeric_, &common_);
        });
        requireSuccess();
        return common_.status == KLU_OK;
    }

    void solve(Vector& b, bool adjoint) override
    {
        timed([&] {
            if (!adjoint)
                return (complex_ ? klu_z_solve : klu_solve)(symbolic_, numeric_, size_, 1, b.data(),
                                                            &common_);
            return complex_ ? klu_z_tsolve(symbolic_, numeric_, size_, 1, b.data(), 1, &common_)
                            : klu_tsolve(symbolic_, numeric_, size_, 1, b.data(), &common_);
        });
        requireSuccess();
    }

    std::optional<Pivots> pivots() override
    {
        return Pivots{Permutation::fromNewToOld({numeric_->Pnum, numeric_->Pnum + size_}),
                      Permutation::fromNewToOld({symbolic_->Q, symbolic_->Q + size_}),
                      {symbolic_->R, symbolic_->R + symbolic_->nblocks + 1}};
    }

    std::int64_t entries() const override
    {
        return std::int64_t{numeric_->lnz} + numeric_->unz + numeric_->nzoff - size_;
    }

private:
    int* starts() { return columns_.pattern.starts.data(); }
    int* rows() { return columns_.pattern.indices.data(); }

    void requireSuccess() const
    {
        if (common_.status == KLU_OUT_OF_MEMORY || common_.status == KLU_TOO_LARGE)
            throwFactorsTooLarge();
        if (common_.status < 0)
            throw Error("KLU failed with status " + std::to_string(common_.status));
    }

    Transposed columns_;
    int size_;
    bool complex_ = false;
    double usualTolerance_ = 0;
    klu_common common_{};
    klu_symbolic* symbolic_ = nullptr;
    klu_numeric* numeric_ = nullptr;
};

} // namespace

Permutation naturalPivotRows(const Matrix& a)
{
    Klu klu(a.pattern(), Klu::Order::Natural);
    if (!klu.factor(a, false))
        throwSingular(a);
    return klu.pivots()->p;
}

std::unique_ptr<Factorization> createLu(const Pattern& pattern, bool kluOnly)
{
    auto klu = std::make_unique<Klu>(pattern);
    if (kluOnly || !klu->fillsHeavily(longestRowOf(pattern)))
        return withDenseRowsLast(std::move(klu), pattern);
    std::unique_ptr<Factorization> umfpack = createUmfpack(pattern);
    umfpack->charge(klu->takeSeconds());
    return withDenseRowsLast(std::move(umfpack), pattern);
}

} // namespace tessera::sparse
