#include "core/series/series.h"

#include <algorithm>
#include <array>

namespace tessera::series {
namespace {

// A series in one form holds its k-th coefficient and the form's k-th power apart, and either can leave
// the range of a number although their product does not. Up to this order, f64 has room for scales of
// 1e-25 to 1e25. Past it, and in f32, the form is first scaled to length 1, which costs a little.
constexpr int highestUnscaledOrder = 12;

bool same(const Part& a, const Part& b)
{
    return a.data == b.data && a.factor.id == b.factor.id && a.factor.value.number == b.factor.value.number;
}

} // namespace

SeriesAlgebra::SeriesAlgebra(PartAlgebra& parts, int order)
    : parts_(parts), order_(order),
      scalesDirections_(numbers().scalars().real() != Type::F64 || order > highestUnscaledOrder),
      one_{parts.one()}
{
}

Series SeriesAlgebra::variable(int index, const Estimate& at)
{
    return make({parts_.scalar(at), parts_.variable(index)}, {});
}

Polynomial SeriesAlgebra::withConstant(Polynomial a, const Estimate& c0)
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
    if (direction || parts.size() > 2 || parts_.variables() == 1 || scalesDirections_)
        return {std::move(parts), direction};
    return {{parts[0], parts_.scalar(parts[1].factor)}, {parts[1].data}};
}

Polynomial SeriesAlgebra::spread(const Series& a)
{
    if (!a.direction)
        return a.parts;
    Polynomial result = a.parts;
    Polynomial& powers = made_.powers.try_emplace(a.direction.data, one_).first->second;
    for (std::size_t k = 1; k < result.size(); ++k) {
        if (powers.size() == k)
            powers.push_back(parts_.sum({{1, a.direction, powers.back()}}));
        result[k] = parts_.sum({{1, result[k], powers[k]}}, k == 1);
    }
    return result;
}

Series SeriesAlgebra::alongOneForm(const Series& a)
{
    if (a.direction || a.parts.size() != 2 || parts_.variables() == 1)
        return a;
    const Part& form = a.parts[1];
    auto& [length, direction] = made_.unitForms[form.data];
    if (!direction) {
        const std::optional<Scalar> sum = parts_.lengthOf(form);
        if (!sum)
            return a;
        Scalars& s = numbers().scalars();
        length = numbers().make(s.select(s.apply(kernel::Op::Equal, *sum, 0), 1, *sum));
        direction = parts_.scale(numbers().divide(1, length), {form.data}, true);
    }
    return {{a.parts[0], parts_.scalar(numbers().multiply(form.factor, length))}, direction};
}

Part SeriesAlgebra::align(std::span<Series> series, bool multiplying)
{
    // Linear series that are only added or scaled gain nothing from a direction.
    const bool wanted = multiplying || std::any_of(series.begin(), series.end(),
                                                   [](const Series& a) { return bool(a.direction); });
    std::vector<Series> along;
    for (const Series& a : series)
        along.push_back(wanted ? alongOneForm(a) : a);
    const auto first =
        std::find_if(along.begin(), along.end(), [](const Series& a) { return !a.constant(); });
    const auto agrees = [&](const Series& a) {
        return a.constant() || a.direction.data == first->direction.data;
    };
    if (std::all_of(along.begin(), along.end(), agrees)) {
        std::copy(along.begin(), along.end(), series.begin());
        return first == along.end() ? Part{} : first->direction;
    }
    for (Series& a : series)
        a = {spread(a)};
    return {};
}

// c[k] = sum over the products of weight * sum_j a[j] b[k - j]
Polynomial SeriesAlgebra::sum(const std::vector<Product>& products, int lowest, bool chain)
{
    std::vector<std::vector<Term>> terms;
    for (const auto& [weight, a, b] : products) {
        const bool square = std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
        const Estimate twice = square ? numbers().multiply(2, weight) : weight;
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
        c[k] = parts_.sum(terms[k], k <= 1 && !chain);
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
    const Part direction = align(both, !a.constant() && !b.constant());
    return make(sum({{1, both[0].parts, both[1].parts}}), direction);
}

void SeriesAlgebra::leaveLoop()
{
    made_ = std::move(beforeLoops_.back());
    beforeLoops_.pop_back();
}

} // namespace tessera::series
