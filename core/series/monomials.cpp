#include "core/series/monomials.h"

#include "core/base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

} // namespace tessera::series
