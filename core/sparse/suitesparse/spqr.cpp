#include "core/sparse/suitesparse/methods.h"

#include "core/base/error.h"

#include <SuiteSparseQR.hpp>

namespace tessera::sparse::frontal {
namespace {

// CHOLMOD's workspace, which also reports how each call went.
class Common {
public:
    Common()
    {
        cholmod_l_start(&state);
        state.print = 0;
    }

    Common(const Common&) = delete;
    Common& operator=(const Common&) = delete;
    ~Common() { cholmod_l_finish(&state); }

    void require(bool succeeded) const
    {
        if (!succeeded && (state.status == CHOLMOD_OUT_OF_MEMORY || state.status == CHOLMOD_TOO_LARGE))
            throwFactorsTooLarge();
        if (!succeeded)
            throw Error("SPQR failed with status " + std::to_string(state.status));
    }

    // Takes over what a call has returned.
    auto own(cholmod_dense* x)
    {
        require(x != nullptr);
        const auto free = [this](cholmod_dense* owned) { cholmod_l_free_dense(&owned, &state); };
        return std::unique_ptr<cholmod_dense, decltype(free)>(x, free);
    }

    cholmod_common state{};
};

template <class T>
constexpr int xtype = std::is_same_v<T, double> ? CHOLMOD_REAL : CHOLMOD_COMPLEX;

template <class T>
cholmod_sparse sparseView(std::size_t height, std::vector<Index>& starts, std::vector<Index>& rows,
                          std::span<T> values)
{
    cholmod_sparse m{};
    m.nrow = height;
    m.ncol = starts.size() - 1;
    m.nzmax = values.size();
    m.p = starts.data();
    m.i = rows.data();
    m.x = values.data();
    m.itype = CHOLMOD_LONG;
    m.xtype = xtype<T>;
    m.dtype = CHOLMOD_DOUBLE;
    m.sorted = m.packed = 1;
    return m;
}

template <class T>
cholmod_dense denseView(std::span<T> x)
{
    return {x.size(), 1, x.size(), x.size(), x.data(), nullptr, xtype<T>, CHOLMOD_DOUBLE};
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
    }

    ~Spqr() override { release(); }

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

    std::int64_t entries() const override { return common_.state.SPQR_istat[0]; }

private:
    template <class T>
    using Factors = SuiteSparseQR_factorization<T>;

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

    // The callers have sharper tests of the rank than SPQR's tolerance, so it is 0.
    template <class T>
    bool factorAs(std::span<T> values, Factors<T>*& factors)
    {
        scale(values);
        cholmod_sparse m = sparseView(height_, starts_, rows_, values);
        factors =
            timed([&] { return SuiteSparseQR_factorize<T>(SPQR_ORDERING_DEFAULT, 0, &m, &common_.state); });
        common_.require(factors != nullptr);
        return factors && factors->rank == static_cast<Index>(width_);
    }

    // With M E = Q R, the pseudo-inverse of M is E R^-1 Q*, and that of M* is Q R^-* E*.
    template <class T>
    Vector solveAs(Vector& b, bool adjoint, Factors<T>* factors)
    {
        const auto applyQ = [&](cholmod_dense* x) {
            return SuiteSparseQR_qmult<T>(adjoint ? SPQR_QX : SPQR_QTX, factors, x, &common_.state);
        };
        const auto applyR = [&](cholmod_dense* x) {
            return SuiteSparseQR_solve<T>(adjoint ? SPQR_RTX_EQUALS_ETB : SPQR_RETX_EQUALS_B, factors, x,
                                          &common_.state);
        };

        const std::span<T> given = as<T>(b);
        std::ranges::transform(given, adjoint ? columnScales_ : rowScales_, given.begin(), std::multiplies());
        cholmod_dense input = denseView(given);
        const auto half = common_.own(timed([&] { return adjoint ? applyR(&input) : applyQ(&input); }));
        const auto whole =
            common_.own(timed([&] { return adjoint ? applyQ(half.get()) : applyR(half.get()); }));
        const Vector& scales = adjoint ? rowScales_ : columnScales_;
        Vector x(scales.size() * sizeof(T) / sizeof(double));
        std::transform(scales.begin(), scales.end(), static_cast<const T*>(whole->x), as<T>(x).begin(),
                       std::multiplies());
        return x;
    }

    void release()
    {
        SuiteSparseQR_free(&real_, &common_.state);
        SuiteSparseQR_free(&complex_, &common_.state);
    }

    bool wide_;
    Transposed columns_; // of M
    std::vector<Index> starts_;
    std::vector<Index> rows_;
    std::size_t height_;
    std::size_t width_;
    Vector rowScales_;
    Vector columnScales_;
    Common common_;
    Factors<double>* real_ = nullptr;
    Factors<Complex>* complex_ = nullptr;
};

template <class T>
class SpqrReduction : public Reduction {
public:
    SpqrReduction() = default;

    ~SpqrReduction() override
    {
        cholmod_l_free_sparse(&r_, &common_.state);
        cholmod_l_free_sparse(&reflectors_, &common_.state);
        cholmod_l_free_dense(&coefficients_, &common_.state);
        cholmod_l_free(width_, sizeof(Index), columnOrder_, &common_.state);
        cholmod_l_free(height_, sizeof(Index), rowOrder_, &common_.state);
    }

    void reduce(const Matrix& a, double tolerance)
    {
        const Transposed columns = transpose(a.pattern());
        std::vector<Index> starts = widened(columns.pattern.starts);
        std::vector<Index> rows = widened(columns.pattern.indices);
        Vector values = valuesByColumn(a, columns);
        height_ = a.rows();
        width_ = a.columns();
        cholmod_sparse m = sparseView(height_, starts, rows, as<T>(values));
        const Index rank =
            SuiteSparseQR<T>(SPQR_ORDERING_DEFAULT, tolerance, Index{0}, &m, &r_, &columnOrder_, &reflectors_,
                             &rowOrder_, &coefficients_, &common_.state);
        common_.require(rank >= 0);
        dropped = common_.state.SPQR_norm_E_fro;

        const auto* firsts = static_cast<const Index*>(r_->p);
        requireRoom(rank, width_, firsts[width_]);
        Triplets entries{static_cast<int>(rank), a.columns(), a.isComplex()};
        for (Index j = 0; j < a.columns(); ++j) {
            order.push_back(static_cast<int>(columnOrder_ ? columnOrder_[j] : j));
            for (Index k = firsts[j]; k < firsts[j + 1]; ++k)
                entries.add(static_cast<int>(static_cast<const Index*>(r_->i)[k]), order.back(),
                            static_cast<const T*>(r_->x)[k]);
        }
        cholmod_l_free_sparse(&r_, &common_.state);
        r = assemble(entries);
    }

    void applyQ(Vector& x, bool adjoint) override
    {
        x.resize(height_ * partsOf(r));
        cholmod_dense input = denseView(as<T>(x));
        const auto result = common_.own(SuiteSparseQR_qmult<T>(
            adjoint ? SPQR_QTX : SPQR_QX, reflectors_, coefficients_, rowOrder_, &input, &common_.state));
        x.resize((adjoint ? r.rows() : height_) * partsOf(r));
        std::copy_n(static_cast<const double*>(result->x), x.size(), x.begin());
    }

private:
    Common common_;
    std::size_t height_ = 0;
    std::size_t width_ = 0;
    cholmod_sparse* r_ = nullptr;
    cholmod_sparse* reflectors_ = nullptr;
    cholmod_dense* coefficients_ = nullptr;
    Index* columnOrder_ = nullptr;
    Index* rowOrder_ = nullptr;
};

} // namespace

std::unique_ptr<Reduction> reduceByQr(const Matrix& a, double tolerance)
{
    return withField(a, [&]<class T>(T) -> std::unique_ptr<Reduction> {
        auto result = std::make_unique<SpqrReduction<T>>();
        result->reduce(a, tolerance);
        return result;
    });
}

std::unique_ptr<Factorization> createQr(const Pattern& pattern)
{
    return std::make_unique<Spqr>(pattern);
}

} // namespace tessera::sparse::frontal
