#include "core/series/monomials.h"

#include "core/base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace tessera::series {
namespace {

// size(d, k) = size(d, k - 1) + size(d - 1, k)
constexpr auto sizes = [] {
    constexpr int saturated = 1'000'000'000;
    std::array<std::array<int, limits::order + 1>, limits::dimension + 2> table{};
    for (int d = 1; d < std::ssize(table); ++d)
        for (int k = 0; k <= limits::order; ++k)
            table[d][k] = k == 0 ? 1 : std::min(saturated, table[d][k - 1] + table[d - 1][k]);
    return table;
}();

void enumerate(std::vector<int>& powers, std::size_t variable, int degree, std::vector<std::vector<int>>& out)
{
    if (variable + 1 == powers.size()) {
        powers[variable] = degree;
        out.push_back(powers);
        return;
    }
    for (int power = degree; power >= 0; --power) {
        powers[variable] = power;
        enumerate(powers, variable + 1, degree - power, out);
    }
}

} // namespace

int partSize(int variables, int degree)
{
    return variables == 2 ? degree + 1 : sizes.at(variables).at(degree);
}

std::vector<std::vector<int>> exponents(int variables, int order)
{
    std::vector<std::vector<int>> out;
    std::vector<int> powers(variables);
    for (int degree = 0; degree <= order; ++degree)
        enumerate(powers, 0, degree, out);
    return out;
}

std::vector<std::string> columnNames(int variables, int order)
{
    std::vector<std::string> names;
    for (const std::vector<int>& powers : exponents(variables, order))
        names.push_back(fmt::format("c_{}", fmt::join(powers, "_")));
    return names;
}

std::vector<double> factorials(int variables, int order)
{
    std::vector<double> all;
    for (const std::vector<int>& powers : exponents(variables, order)) {
        double& product = all.emplace_back(1);
        for (const int power : powers)
            for (int k = 2; k <= power; ++k)
                product *= k;
    }
    return all;
}

int placeInDegree(const std::vector<int>& powers)
{
    const int variables = static_cast<int>(powers.size());
    int place = 0;
    for (int j = variables - 1, later = 0; j > 0; --j) {
        later += powers[j];
        place += seriesSize(variables - j, later - 1);
    }
    return place;
}

int columnOf(const std::vector<int>& powers)
{
    const int degree = std::accumulate(powers.begin(), powers.end(), 0);
    return seriesSize(static_cast<int>(powers.size()), degree - 1) + placeInDegree(powers);
}

std::optional<int> orderOf(int variables, std::int64_t coefficients)
{
    int order = 0;
    while (order <= limits::order && seriesSize(variables, order) < coefficients)
        ++order;
    return seriesSize(variables, order) == coefficients ? std::optional(order) : std::nullopt;
}

std::vector<HornerNode> hornerTree(int variables, int order)
{
    std::vector<HornerNode> tree;
    std::vector<int> powers(variables);
    const std::function<void(int, int)> grow = [&](int degree, int last) {
        const std::size_t own = tree.size();
        tree.push_back({columnOf(powers), degree, last});
        for (int j = last; j < variables && degree < order; ++j) {
            tree[own].children.push_back(static_cast<int>(tree.size()));
            ++powers[j];
            grow(degree + 1, j);
            --powers[j];
        }
    };
    grow(0, 0);
    return tree;
}

} // namespace tessera::series
