#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Monomials go by total degree, then with the earlier variable's power falling. Those of one
/// degree make a part, which is the parts of degree 0, 1, 2... in the later variables, end to end.
namespace tessera::series {

/// Monomials of one degree. Very large counts saturate.
int partSize(int variables, int degree);

/// Monomials up to a degree, which is also where the next degree starts.
inline int seriesSize(int variables, int order)
{
    return order < 0 ? 0 : partSize(variables + 1, order);
}

/// The powers of each monomial, in order.
std::vector<std::vector<int>> exponents(int variables, int order);

/// For each monomial, the product of its powers' factorials.
std::vector<double> factorials(int variables, int order);

/// The place among its degree of the monomial with these powers.
int placeInDegree(const std::vector<int>& powers);

/// Its place among all.
int columnOf(const std::vector<int>& powers);

/// The order of a series with this many coefficients, if there is one.
std::optional<int> orderOf(int variables, std::int64_t coefficients);

/// A monomial in the tree of Horner's rule. Its children are it times each variable from its own last on.
struct HornerNode {
    int column;
    int degree;
    int variable; // its last
    std::vector<int> children{};
};

/// Depth first, so the root is the constant term.
std::vector<HornerNode> hornerTree(int variables, int order);

/// c_0_0, c_1_0, c_0_1...
std::vector<std::string> columnNames(int variables, int order);

/// The product of a part of degree p at `left` and one of degree q at `right`, landing at `out`.
/// In two variables it is a plain convolution of p + 1 entries with q + 1.
struct PartProduct {
    int variables = 2;
    int p = 0;
    int q = 0;
    int out = 0;
    int left = 0;
    int right = 0;

    int leftSize() const { return partSize(variables, p); }
    int rightSize() const { return partSize(variables, q); }
    int outSize() const { return partSize(variables, p + q); }
    std::size_t terms() const { return static_cast<std::size_t>(leftSize()) * rightSize(); }

    /// The same product, as a convolution if one side is a single number.
    PartProduct simplified() const
    {
        if (leftSize() > 1 && rightSize() > 1)
            return *this;
        return {2, leftSize() - 1, rightSize() - 1, out, left, right};
    }

    /// Visits the products in one variable fewer that add up to this one.
    template <class Visit>
    void split(Visit visit) const
    {
        const auto start = [&](int degree) { return seriesSize(variables - 1, degree - 1); };
        for (int sum = 0; sum <= p + q; ++sum)
            for (int i = sum > q ? sum - q : 0; i <= p && i <= sum; ++i)
                visit(PartProduct{variables - 1, i, sum - i, out + start(sum), left + start(i),
                                  right + start(sum - i)}
                          .simplified());
    }
};

/// Which entries of a part may be other than zero.
class Support {
public:
    /// All of them.
    Support() = default;

    /// Adds the next entry.
    void append(bool present)
    {
        if (before_.empty())
            before_.push_back(0);
        before_.push_back(before_.back() + present);
    }

    int count(int first, int size) const
    {
        return before_.empty() ? size : before_[first + size] - before_[first];
    }

private:
    std::vector<int> before_;
};

/// Calls visit(out, left, right) for each term whose factors are both in their supports.
template <class Visit>
void forEachTerm(const PartProduct& product, const Support& left, const Support& right, Visit&& visit)
{
    if (left.count(product.left, product.leftSize()) == 0 ||
        right.count(product.right, product.rightSize()) == 0)
        return;
    if (product.variables > 2)
        return product.split([&](const PartProduct& piece) { forEachTerm(piece, left, right, visit); });
    const int rightSize = product.rightSize();
    for (int i = 0; i < product.leftSize(); ++i)
        if (left.count(product.left + i, 1))
            for (int j = 0; j < rightSize; ++j)
                if (right.count(product.right + j, 1))
                    visit(product.out + i + j, product.left + i, product.right + j);
}

} // namespace tessera::series
