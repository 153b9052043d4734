// A dense row that becomes a pivot row makes the other rows of its column dense, and they pass that on.
// Orderings put such rows last, but pivoting brings them forward, since their entries grow as they collect
// the eliminated unknowns. So they are scaled down, until they win a column only where the other rows have
// next to nothing.
#include "core/sparse/factorization.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace tessera::sparse {
namespace {

// A row or a column with more entries than this is dense.
int longestSparseLine(const Pattern& pattern)
{
    constexpr int alwaysSparse = 100;
    constexpr std::int64_t timesTheMean = 10;
    const std::int64_t longest = timesTheMean * pattern.entries() / std::max(pattern.rows, 1);
    return static_cast<int>(std::clamp<std::int64_t>(longest, alwaysSparse, INT32_MAX));
}

// Factors W A, where W is diagonal and holds powers of two, so that nothing is rounded.
class WithDenseRowsLast : public Factorization {
public:
    WithDenseRowsLast(std::unique_ptr<Factorization> lu, const Pattern& pattern)
        : lu_(std::move(lu)), longest_(longestSparseLine(pattern)), columnLengths_(pattern.columns)
    {
        lu_->stopScalingRows();
        for (const int j : pattern.indices)
            ++columnLengths_[j];
    }

    std::string method() const override { return lu_->method(); }
    bool factor(const Matrix& a, bool strict) override { return lu_->factor(weighed(a, strict), strict); }
    bool refactor(const Matrix& a) override { return lu_->refactor(weighed(a, false)); }
    std::optional<Pivots> pivots() override { return lu_->pivots(); }
    std::int64_t entries() const override { return lu_->entries(); }
    double takeSeconds() override { return lu_->takeSeconds(); }

    // A^-1 = (W A)^-1 W, and A^-* = W (W A)^-*.
    void solve(Vector& b, bool adjoint) override
    {
        if (!adjoint)
            weigh(b);
        lu_->solve(b, adjoint);
        if (adjoint)
            weigh(b);
    }

private:
    void weigh(Vector& v) const
    {
        const std::size_t parts = v.size() / weights_.size();
        for (std::size_t k = 0; k < v.size(); ++k)
            v[k] *= weights_[k >> (parts - 1)];
    }

    // `strict` brings each row's largest entry to about 1, and spares none.
    template <class T>
    double weightOf(std::span<const T> values, const int* columns, bool strict) const
    {
        // The libraries keep a diagonal pivot down to 1e-3 of its column, so here down to about 1e-7 of a
        // dense row's sum. Refinement makes up for such a pivot, and what rounding leaves of a zero is
        // smaller.
        constexpr double handicap = 0x1p-13;
        double largest = 0;
        double largestInSparseColumns = 0;
        double sum = 0;
        for (const T value : values) {
            const double size = magnitude(value);
            largest = std::max(largest, size);
            if (columnLengths_[*columns++] <= longest_) { // the units of a border say nothing of the row
                largestInSparseColumns = std::max(largestInSparseColumns, size);
                sum += size;
            }
        }
        if (strict || sum == 0 || !std::isfinite(sum))
            return scaleFor(largest);
        return std::ssize(values) > longest_ ? handicap * scaleFor(sum) : scaleFor(largestInSparseColumns);
    }

    Matrix weighed(const Matrix& a, bool strict)
    {
        const Pattern& pattern = a.pattern();
        const HostArray result(a.values().dtype(), {a.entries()});
        weights_.resize(a.rows());
        withField(a, [&]<class T>(T) {
            const std::span<const T> values = a.values().elements<const T>();
            const std::span<T> scaled = result.elements<T>();
            for (int i = 0; i < pattern.rows; ++i) {
                const int first = pattern.starts[i];
                const int end = pattern.starts[i + 1];
                weights_[i] =
                    weightOf(values.subspan(first, end - first), pattern.indices.data() + first, strict);
                for (int k = first; k < end; ++k)
                    scaled[k] = values[k] * weights_[i];
            }
        });
        return a.withValues(result);
    }

    std::unique_ptr<Factorization> lu_;
    int longest_;
    std::vector<int> columnLengths_;
    Vector weights_;
};

} // namespace

int longestRowOf(const Pattern& pattern)
{
    int longest = 0;
    for (int i = 0; i < pattern.rows; ++i)
        longest = std::max(longest, pattern.starts[i + 1] - pattern.starts[i]);
    return longest;
}

std::unique_ptr<Factorization> withDenseRowsLast(std::unique_ptr<Factorization> lu, const Pattern& pattern)
{
    if (longestRowOf(pattern) <= longestSparseLine(pattern))
        return lu;
    return std::make_unique<WithDenseRowsLast>(std::move(lu), pattern);
}

} // namespace tessera::sparse
