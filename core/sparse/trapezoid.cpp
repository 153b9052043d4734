#include "core/sparse/trapezoid.h"

#include "core/sparse/residual.h"

namespace tessera::sparse {
namespace {

// With R = [T S] for a triangle T, the columns of [-T^-1 S; I] span the null space. The solution of least
// norm is [T^-1 b; 0] less its part in that space. While S is narrow, this costs far less than a QR of R*.
template <class T>
class ByNullSpace : public Factorization {
public:
    explicit ByNullSpace(const std::vector<int>& order) : order_(Permutation::fromNewToOld(order)) {}

    std::string method() const override { return "null space"; }

    // False if T is much nearer to singular than R, so that the projection would cancel too many digits.
    bool factor(const Matrix& r, bool) override
    {
        constexpr double largestCancellation = 1e4;
        rows_ = r.rows();
        Triplets entries{rows_, rows_, r.isComplex()};
        nullSpace_.assign(r.columns() - rows_, Vector(rows_ * partsOf(r)));
        const Pattern& pattern = r.pattern();
        const std::span<const T> values = r.values().elements<const T>();
        for (int i = 0; i < rows_; ++i)
            for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
                const int j = order_.oldToNew()[pattern.indices[k]];
                if (j < rows_)
                    entries.add(i, j, values[k]);
                else
                    as<T>(nullSpace_[j - rows_])[i] = -values[k];
            }
        const Matrix triangle = assemble(entries);
        triangle_ = createLu(triangle.pattern(), true);
        if (!triangle_->factor(triangle, false))
            return false;
        for (std::size_t k = 0; k < nullSpace_.size(); ++k) {
            Vector& direction = nullSpace_[k];
            triangle_->solve(direction, false);
            if (!(largestOf(r, direction) <= largestCancellation))
                return false;
            direction = spread(direction);
            as<T>(direction)[order_.newToOld()[rows_ + k]] = 1;
            project(direction, k);
            project(direction, k); // Gram-Schmidt needs a second pass to be orthogonal
            normalise(direction);
        }
        return true;
    }

    void solve(Vector& b, bool adjoint) override
    {
        if (adjoint) {
            project(b, nullSpace_.size());
            b = gather(b);
            triangle_->solve(b, true);
        } else {
            triangle_->solve(b, false);
            b = spread(b);
            project(b, nullSpace_.size());
        }
    }

private:
    // From a number for each column of T to one for each column of R, and back.
    Vector spread(const Vector& x) const
    {
        Vector result(order_.size() * sizeof(T) / sizeof(double));
        for (int j = 0; j < rows_; ++j)
            as<T>(result)[order_.newToOld()[j]] = as<T>(x)[j];
        return result;
    }

    Vector gather(const Vector& x) const
    {
        Vector result(rows_ * sizeof(T) / sizeof(double));
        for (int j = 0; j < rows_; ++j)
            as<T>(result)[j] = as<T>(x)[order_.newToOld()[j]];
        return result;
    }

    // Removes the parts of x along the first `count` directions.
    void project(Vector& reals, std::size_t count) const
    {
        const std::span<T> x = as<T>(reals);
        for (const Vector& unit : std::span(nullSpace_).first(count)) {
            const std::span<const T> direction = as<T>(unit);
            T along = 0;
            for (std::size_t j = 0; j < x.size(); ++j)
                along += conjugate(direction[j]) * x[j];
            for (std::size_t j = 0; j < x.size(); ++j)
                x[j] -= along * direction[j];
        }
    }

    static void normalise(Vector& x)
    {
        for (const auto length = static_cast<double>(lengthOf(x)); double& part : x)
            part /= length;
    }

    Permutation order_;
    int rows_ = 0;
    std::unique_ptr<Factorization> triangle_;
    std::vector<Vector> nullSpace_; // orthonormal
};

} // namespace

std::unique_ptr<Factorization> factorTrapezoid(const Matrix& r, const std::vector<int>& order)
{
    constexpr int widestNullSpace = 64;
    if (r.columns() - r.rows() <= widestNullSpace) {
        auto quick = withField(r, [&]<class T>(T) -> std::unique_ptr<Factorization> {
            return std::make_unique<ByNullSpace<T>>(order);
        });
        if (quick->factor(r, false))
            return quick;
    }
    std::unique_ptr<Factorization> general = createQr(r.pattern());
    return general->factor(r, false) ? std::move(general) : nullptr;
}

} // namespace tessera::sparse
