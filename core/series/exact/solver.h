#pragma once

#include "core/base/progress.h"
#include "core/series/hazard.h"

#include <memory>

namespace tessera::series::exact {

/// One row's coefficients, or why it has none. Both are absent if a number that it needs is not finite.
struct Answer {
    std::vector<double> coefficients{};
    std::optional<Hazard> hazard{};
};

/// Computes rows on the host in ball arithmetic, with more and more bits until each degree is right to the
/// last place of its scale. At a singularity it takes the limit, if there is one. One thread uses it.
class Solver {
public:
    Solver(const Problem& problem, const Rows& rows);
    Solver(Solver&&) noexcept;
    ~Solver();

    /// Each result's coefficients up to `order`, as derivatives if the problem asks for those.
    Answer solve(std::size_t row, int order, const Progress& progress);

private:
    class Search;
    std::unique_ptr<Search> search_; // keeps Arb's headers and macros in this folder
};

} // namespace tessera::series::exact
