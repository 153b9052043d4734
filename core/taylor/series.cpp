#include "core/taylor/series.h"

#include <algorithm>
#include <array>

namespace tessera::taylor {
namespace {

// A series in one form holds 1/k! and the form's k-th power apart, and f32 has too little range for more.
constexpr int highestSplitOrderF32 = 20;

bool same(const Part& a, const Part& b)
{
    return a.data == b.data && a.factor.id == b.factor.id && a.factor.number == b.factor.number;
}

} // namespace

SeriesAlgebra::SeriesAlgebra(PartAlgebra& parts, int order)
    : parts_(parts), order_(order), useDirections_(parts.variables() > 1 && (scalars().real() == Type::F64 ||
                                                                             order <= highestSplitOrderF32)),
      one_{parts.one()}
{
}

Series SeriesAlgebra::variable(int index, const Scalar& at)
{
    std::vector<Scalar> unit(parts_.variables());
    unit[index] = 1;
    return make({parts_.scalar(at), parts_.part(1, std::move(unit))}, {});
}

Polynomial SeriesAlgebra::withConstant(Polynomial a, const Scalar& c0)
{
    a.resize(std::max<std::size_t>(a.size(), 1));
    a[0] = parts_.scalar(c0);
    return a;
}

Series SeriesAlgebra::make(Polynomial parts, const Part& direction)
{
    while (!parts.empty() && (std::ssize(parts) > order_ + 1 || !parts.back()))
        parts.pop_back();
    if (parts.size() <= 1)
        return {std::move(parts)};
    if (direction || parts.size() > 2 || !useDirections_)
        return {std::move(parts), direction};
    return {{parts[0], parts_.scalar(parts[1].factor)}, {parts[1].data}};
}

Polynomial SeriesAlgebra::spread(const Series& a)
{
    if (!a.direction)
        return a.parts;
    Polynomial result = a.parts;
    Polynomial& powers = powers_.try_emplace(a.direction.data->id, one_).first->second;
    for (std::size_t k = 1; k < result.size(); ++k) {
        if (powers.size() == k)
            powers.push_back(parts_.sum({{1, a.direction, powers.back()}}));
        result[k] = parts_.sum({{1, result[k], powers[k]}});
    }
    return result;
}

Part SeriesAlgebra::align(std::span<Series> series)
{
    const auto first =
        std::find_if(series.begin(), series.end(), [](const Series& a) { return !a.constant(); });
    const auto agrees = [&](const Series& a) {
        return a.constant() || a.direction.data == first->direction.data;
    };
    if (std::all_of(series.begin(), series.end(), agrees))
        return first == series.end() ? Part{} : first->direction;
    for (Series& a : series)
        a = {spread(a)};
    return {};
}

// c[k] = sum over the products of weight * sum_j a[j] b[k - j]
Polynomial SeriesAlgebra::sum(const std::vector<Product>& products, int lowest)
{
    std::vector<std::vector<Term>> terms;
    for (const auto& [weight, a, b] : products) {
        const bool square = std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
        const Scalar twice = square ? scalars().multiply(2, weight) : weight;
        for (int i = 0; i < std::ssize(a); ++i)
            for (int j = std::max(square ? i : 0, lowest - i); a[i] && j < std::ssize(b) && i + j <= order_;
                 ++j)
                if (b[j]) {
                    terms.resize(std::max<std::size_t>(terms.size(), i + j + 1));
                    terms[i + j].push_back({i == j ? weight : twice, a[i], b[j]});
                }
    }
    Polynomial c(terms.size());
    for (std::size_t k = 0; k < c.size(); ++k)
        c[k] = parts_.sum(terms[k], k == 0);
    return c;
}

Series SeriesAlgebra::add(const Series& a, const Series& b, double sign)
{
    std::array both{a, b};
    const Part direction = align(both);
    return make(sum({{1, one_, both[0].parts}, {sign, one_, both[1].parts}}), direction);
}

Series SeriesAlgebra::multiply(const Series& a, const Series& b)
{
    std::array both{a, b};
    const Part direction = align(both);
    return make(sum({{1, both[0].parts, both[1].parts}}), direction);
}

} // namespace tessera::taylor
