#include "core/taylor/plan.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/kernel/widen.h"
#include "core/taylor/exact/solver.h"
#include "core/taylor/monomials.h"
#include "core/taylor/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::taylor {
namespace {

void validate(const Expansion& expansion, SimplexShape shape)
{
    shape.validate();
    if (!isReal(expansion.precision))
        throw InputError("the precision must be f64 or f32");
    if (expansion.order < 0)
        throw InputError(fmt::format("order {} is negative", expansion.order), "Orders start at 0.");
    const int highest = expansion.precision == Type::F64 ? limits::order : limits::orderF32;
    if (expansion.order > highest)
        throw LimitError(fmt::format("order {} is past the limit of {} for {}", expansion.order, highest,
                                     nameOf(expansion.precision)),
                         "Lower the order.");
    int fitting = expansion.order;
    while (std::cmp_greater(seriesSize(shape.dimension, fitting), limits::coefficients))
        --fitting;
    if (fitting < expansion.order)
        throw LimitError(
            fmt::format("order {} in {} dimensions is past the limit of {} coefficients for each simplex",
                        expansion.order, shape.dimension, limits::coefficients),
            fmt::format("The highest order in {} dimensions is {}.", shape.dimension, fitting));
    if (!expansion.at.empty() && std::ssize(expansion.at) != shape.dimension)
        throw InputError(fmt::format("the expansion point has {}, but the simplices have dimension {}",
                                     counted(expansion.at.size(), "coordinate"), shape.dimension),
                         "Give --at one number for each dimension.");
    if (!std::all_of(expansion.at.begin(), expansion.at.end(), [](double x) { return std::isfinite(x); }))
        throw InputError("the expansion point is not finite", "Give --at finite numbers.");
}

bool hasRoomFor(int order, int dimension)
{
    return order <= limits::order &&
           std::cmp_less_equal(seriesSize(dimension, order), 2 * limits::coefficients);
}

// sin(x) / x needs a degree more of both than it gives. That shows only when the quotient is met.
Plan planWithSpareDegrees(const Expansion& expansion, const Formula& formula, SimplexShape shape,
                          PlannerSettings settings, const Progress& progress)
{
    Planned plain = planKernel(expansion, formula, shape, settings, progress);
    for (const int spare : {1, 2, 4}) {
        if (!plain.wantsSpareDegrees ||
            !hasRoomFor(expansion.order + settings.nextDegrees + spare, shape.dimension))
            break;
        settings.spareDegrees = spare;
        if (Planned longer = planKernel(expansion, formula, shape, settings, progress);
            !longer.wantsSpareDegrees)
            return std::move(longer.plan);
    }
    return std::move(plain.plan);
}

// Else a pole would be looked into for each of a million simplices before it was reported.
void requireASeries(const Expansion& expansion, const Formula& formula, const SimplexSet& simplices,
                    const Progress& progress)
{
    const std::size_t samples = std::min<std::size_t>(simplices.size(), 16);
    exact::Solver solver(expansion, formula, simplices);
    std::optional<Hazard> first;
    for (std::size_t k = 0; k < samples; ++k) {
        const std::optional<Hazard> hazard = solver.solve(k * simplices.size() / samples, 0, progress).hazard;
        if (!hazard)
            return;
        first = first.value_or(*hazard);
    }
    if (first)
        first->raise(expansion, simplices.shape.dimension);
}

} // namespace

Plan makePlan(const Expansion& expansion, const SimplexSet& simplices, const CodeBudget& budget,
              const Progress& progress)
{
    validate(expansion, simplices.shape);
    const auto formula =
        std::make_shared<Formula>(readFormula(expansion.formula, simplices, expansion.parameters));
    Plan plan =
        planWithSpareDegrees(expansion, *formula, simplices.shape, {{expansion.precision}, budget}, progress);
    plan.formula = formula;
    if (plan.doubtsEveryRow)
        requireASeries(expansion, *formula, simplices, progress);
    return plan;
}

std::optional<Plan> makeRerunPlan(const Expansion& expansion, const Formula& formula, SimplexShape shape,
                                  bool wide, const CodeBudget& budget, const Progress& progress)
{
    // Each operation of a wide kernel becomes about this many.
    constexpr int growth = 12;
    constexpr std::size_t longest = 150'000;
    const CodeBudget shorter{budget.unrolled / growth, budget.block / growth, budget.blocks / growth};
    // The highest degree may be zero, as every other cumulant of a segment is, and then the next gives its
    // scale.
    const PlannerSettings settings{
        {Type::F64, wide}, wide ? shorter : budget, hasRoomFor(expansion.order + 1, shape.dimension)};
    try {
        Plan plan = planWithSpareDegrees(expansion, formula, shape, settings, progress);
        if (!wide)
            return plan;
        plan.kernel = kernel::widen(plan.kernel);
        plan.work *= growth;
        return plan.kernel.instructions.size() <= longest ? std::optional(std::move(plan)) : std::nullopt;
    } catch (const LimitError&) {
        return std::nullopt;
    }
}

} // namespace tessera::taylor
