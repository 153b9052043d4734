#include "core/sparse/suitesparse/methods.h"

#include "core/base/error.h"

#include <SuiteSparseQR.hpp>

namespace tessera::sparse::frontal {
namespace {

// The power of two that brings a size to about 1, and so scales without rounding.
double scaleFor(double size)
{
    constexpr int largestExponent = 1000;
    return size > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(size), -largestExponent, largestExponent)) : 1;
}

// Factors M = R A C, or for a wide matrix M = A* C, where R and C are diagonal scalings. Scaling the rows of
// a tall M would change its least-squares solution, so only a square one has them scaled.
class Spqr : public Factorization {
public:
    explicit Spqr(const Pattern& pattern)
        : wide_(pattern.rows < pattern.columns),
          columns_(wide_ ? Transposed{pattern, {}} : transpose(pattern)),
          starts_(widened(columns_.pattern.starts)), rows_(widened(columns_.pattern.indices)),
          height_(columns_.pattern.columns), width_(columns_.pattern.rows)
    {
        cholmod_l_start(&common_);
        common_.print = 0;
    }

    ~Spqr() override
    {
        release();
        cholmod_l_finish(&common_);
    }

    std::string method() const override { return "qr (SPQR)"; }

    bool factor(const Matrix& a, bool) override
    {
        release();
        const std::span<const double> byRow = realsOf(a.values());
        Vector values = wide_ ? Vector(byRow.begin(), byRow.end()) : valuesByColumn(a, columns_);
        return a.isComplex() ? factorAs(as<Complex>(values), complex_) : factorAs(as<double>(values), real_);
    }

    void solve(Vector& b, bool adjoint) override
    {
        b = complex_ ? solveAs(b, adjoint != wide_, complex_) : solveAs(b, adjoint != wide_, real_);
    }

    std::int64_t entries() const override { return common_.SPQR_istat[0]; }

private:
    template <class T>
    using Factors = SuiteSparseQR_factorization<T>;

    template <class T>
    static constexpr int xtype = std::is_same_v<T, double> ? CHOLMOD_REAL : CHOLMOD_COMPLEX;

    template <class T>
    void scale(std::span<T> values)
    {
        rowScales_.assign(height_, 0);
        for (std::size_t k = 0; k < values.size() && height_ == width_; ++k)
            rowScales_[rows_[k]] = std::max(rowScales_[rows_[k]], magnitude(values[k]));
        std::ranges::transform(rowScales_, rowScales_.begin(), scaleFor);
        columnScales_.resize(width_);
        for (std::size_t j = 0; j < width_; ++j) {
            double largest = 0;
            for (Index k = starts_[j]; k < starts_[j + 1]; ++k)
                largest = std::max(largest, magnitude(values[k] *= rowScales_[rows_[k]]));
            columnScales_[j] = scaleFor(largest);
            for (Index k = starts_[j]; k < starts_[j + 1]; ++k)
                values[k] = (wide_ ? conjugate(values[k]) : values[k]) * columnScales_[j];
        }
    }

    // Solver has a sharper test for a square matrix than SPQR's tolerance.
    template <class T>
    bool factorAs(std::span<T> values, Factors<T>*& factors)
    {
        scale(values);
        cholmod_sparse m{};
        m.nrow = height_;
        m.ncol = width_;
        m.nzmax = values.size();
        m.p = starts_.data();
        m.i = rows_.data();
        m.x = values.data();
        m.itype = CHOLMOD_LONG;
        m.xtype = xtype<T>;
        m.dtype = CHOLMOD_DOUBLE;
        m.sorted = m.packed = 1;
        const double tolerance = height_ == width_ ? 0 : SPQR_DEFAULT_TOL;
        factors =
            call([&] { return SuiteSparseQR_factorize<T>(SPQR_ORDERING_DEFAULT, tolerance, &m, &common_); });
        return factors->rank == static_cast<Index>(width_);
    }

    // With M E = Q R, the pseudo-inverse of M is E R^-1 Q*, and that of M* is Q R^-* E*.
    template <class T>
    Vector solveAs(Vector& b, bool adjoint, Factors<T>* factors)
    {
        const auto applyQ = [&](cholmod_dense* x) {
            return SuiteSparseQR_qmult<T>(adjoint ? SPQR_QX : SPQR_QTX, factors, x, &common_);
        };
        const auto applyR = [&](cholmod_dense* x) {
            return SuiteSparseQR_solve<T>(adjoint ? SPQR_RTX_EQUALS_ETB : SPQR_RETX_EQUALS_B, factors, x,
                                          &common_);
        };
        const auto free = [&](cholmod_dense* x) { cholmod_l_free_dense(&x, &common_); };
        using Dense = std::unique_ptr<cholmod_dense, decltype(free)>;

        const std::span<T> given = as<T>(b);
        std::ranges::transform(given, adjoint ? columnScales_ : rowScales_, given.begin(), std::multiplies());
        cholmod_dense input{given.size(), 1,       given.size(), given.size(),
                            given.data(), nullptr, xtype<T>,     CHOLMOD_DOUBLE};
        const Dense half(call([&] { return adjoint ? applyR(&input) : applyQ(&input); }), free);
        const Dense whole(call([&] { return adjoint ? applyQ(half.get()) : applyR(half.get()); }), free);
        const Vector& scales = adjoint ? rowScales_ : columnScales_;
        Vector x(scales.size() * sizeof(T) / sizeof(double));
        std::transform(scales.begin(), scales.end(), static_cast<const T*>(whole->x), as<T>(x).begin(),
                       std::multiplies());
        return x;
    }

    template <class Call>
    std::invoke_result_t<Call> call(Call function)
    {
        const auto result = timed(function);
        if (!result && (common_.status == CHOLMOD_OUT_OF_MEMORY || common_.status == CHOLMOD_TOO_LARGE))
            throwFactorsTooLarge();
        if (!result)
            throw Error("SPQR failed with status " + std::to_string(common_.status));
        return result;
    }

    void release()
    {
        SuiteSparseQR_free(&real_, &common_);
        SuiteSparseQR_free(&complex_, &common_);
    }

    bool wide_;
    Transposed columns_; // of M
    std::vector<Index> starts_;
    std::vector<Index> rows_;
    std::size_t height_;
    std::size_t width_;
    Vector rowScales_;
    Vector columnScales_;
    cholmod_common common_{};
    Factors<double>* real_ = nullptr;
    Factors<Complex>* complex_ = nullptr;
};

} // namespace

std::unique_ptr<Factorization> createQr(const Pattern& pattern)
{
    return std::make_unique<Spqr>(pattern);
}

} // namespace tessera::sparse::frontal
