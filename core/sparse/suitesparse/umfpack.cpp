#include "core/sparse/suitesparse/methods.h"

#include "core/base/error.h"
#include "core/base/host.h"

#include <umfpack.h>

#include <array>

namespace tessera::sparse::frontal {
namespace {

// A null pointer for the imaginary parts tells UMFPACK that each follows its real part.
class Umfpack : public Factorization {
public:
    explicit Umfpack(const Pattern& pattern)
        : columns_(transpose(pattern)), starts_(widened(columns_.pattern.starts)),
          rows_(widened(columns_.pattern.indices)), size_(pattern.rows)
    {
    }

    ~Umfpack() override
    {
        freeNumeric();
        freeSymbolic();
    }

    std::string method() const override { return "lu (UMFPACK)"; }
    void stopScalingRows() override { scalesRows_ = false; }

    bool factor(const Matrix& a, bool strict) override
    {
        const Vector values = valuesByColumn(a, columns_);
        freeNumeric();
        if (a.isComplex() != complex_)
            freeSymbolic();
        complex_ = a.isComplex();
        umfpack_dl_defaults(control_.data());
        control_[UMFPACK_IRSTEP] = 0;
        if (!scalesRows_)
            control_[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
        if (strict)
            control_[UMFPACK_PIVOT_TOLERANCE] = control_[UMFPACK_SYM_PIVOT_TOLERANCE] = 1;
        if (!symbolic_)
            analyse(values);
        const Index status = call([&] {
            return complex_ ? umfpack_zl_numeric(starts_.data(), rows_.data(), values.data(), nullptr,
                                                 symbolic_, &numeric_, control_.data(), info_.data())
                            : umfpack_dl_numeric(starts_.data(), rows_.data(), values.data(), symbolic_,
                                                 &numeric_, control_.data(), info_.data());
        });
        return status != UMFPACK_WARNING_singular_matrix;
    }

    void solve(Vector& b, bool adjoint) override
    {
        Vector x(b.size());
        const Index system = adjoint ? UMFPACK_At : UMFPACK_A;
        call([&] {
            return complex_ ? umfpack_zl_solve(system, nullptr, nullptr, nullptr, nullptr, x.data(), nullptr,
                                               b.data(), nullptr, numeric_, control_.data(), nullptr)
                            : umfpack_dl_solve(system, nullptr, nullptr, nullptr, x.data(), b.data(),
                                               numeric_, control_.data(), nullptr);
        });
        b = std::move(x);
    }

    std::optional<Pivots> pivots() override
    {
        std::vector<Index> p(size_);
        std::vector<Index> q(size_);
        call([&] {
            return complex_ ? umfpack_zl_get_numeric(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                                                     nullptr, nullptr, p.data(), q.data(), nullptr, nullptr,
                                                     nullptr, nullptr, numeric_)
                            : umfpack_dl_get_numeric(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                                                     p.data(), q.data(), nullptr, nullptr, nullptr, numeric_);
        });
        return Pivots{Permutation::fromNewToOld({p.begin(), p.end()}),
                      Permutation::fromNewToOld({q.begin(), q.end()}),
                      {0, size_}};
    }

    std::int64_t entries() const override
    {
        return static_cast<std::int64_t>(info_[UMFPACK_LNZ] + info_[UMFPACK_UNZ]) - size_;
    }

private:
    void analyse(const Vector& values)
    {
        call([&] {
            return complex_ ? umfpack_zl_symbolic(size_, size_, starts_.data(), rows_.data(), values.data(),
                                                  nullptr, &symbolic_, control_.data(), info_.data())
                            : umfpack_dl_symbolic(size_, size_, starts_.data(), rows_.data(), values.data(),
                                                  &symbolic_, control_.data(), info_.data());
        });
        // Only the symmetric strategy has an estimate that is near the truth.
        if (info_[UMFPACK_STRATEGY_USED] == UMFPACK_STRATEGY_SYMMETRIC &&
            info_[UMFPACK_SYMMETRIC_LUNZ] * info_[UMFPACK_SIZE_OF_ENTRY] >
                static_cast<double>(availableMemory())) {
            freeSymbolic();
            throwFactorsTooLarge();
        }
    }

    template <class Call>
    Index call(Call function)
    {
        const Index status = timed(function);
        if (status == UMFPACK_ERROR_out_of_memory)
            throwFactorsTooLarge();
        if (status < 0)
            throw Error("UMFPACK failed with status " + std::to_string(status));
        return status;
    }

    void freeNumeric() { (complex_ ? umfpack_zl_free_numeric : umfpack_dl_free_numeric)(&numeric_); }
    void freeSymbolic() { (complex_ ? umfpack_zl_free_symbolic : umfpack_dl_free_symbolic)(&symbolic_); }

    Transposed columns_;
    std::vector<Index> starts_;
    std::vector<Index> rows_;
    int size_;
    bool complex_ = false;
    bool scalesRows_ = true;
    std::array<double, UMFPACK_CONTROL> control_{};
    std::array<double, UMFPACK_INFO> info_{};
    void* symbolic_ = nullptr;
    void* numeric_ = nullptr;
};

} // namespace

std::unique_ptr<Factorization> createUmfpack(const Pattern& pattern)
{
    return std::make_unique<Umfpack>(pattern);
}

} // namespace tessera::sparse::frontal
