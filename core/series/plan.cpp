#include "core/series/plan.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/kernel/widen.h"
#include "core/series/exact/solver.h"
#include "core/series/monomials.h"
#include "core/series/planner.h"
#include "core/series/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::series {
namespace {

bool hasRoomFor(int order, int dimension)
{
    return order <= limits::order &&
           std::cmp_less_equal(seriesSize(dimension, order), 2 * limits::coefficients);
}

// sin(x) / x needs a degree more of both than it gives. That shows only when the quotient is met.
Plan planWithSpareDegrees(const std::shared_ptr<const Problem>& problem, PlannerSettings settings,
                          const Progress& progress)
{
    Planned chosen = planKernel(*problem, settings, progress);
    for (const int spare : {1, 2, 4}) {
        if (!chosen.wantsSpareDegrees ||
            !hasRoomFor(problem->order + settings.nextDegrees + spare, problem->variables))
            break;
        settings.spareDegrees = spare;
        if (Planned longer = planKernel(*problem, settings, progress); !longer.wantsSpareDegrees)
            chosen = std::move(longer);
    }
    chosen.plan.problem = problem;
    return std::move(chosen.plan);
}

// Else a pole would be looked into for each of a million rows before it was reported.
void requireASeries(const Problem& problem, const Rows& rows, const Progress& progress)
{
    std::vector<std::size_t> picked(std::min<std::size_t>(rows.wholeCount(), 16));
    for (std::size_t k = 0; k < picked.size(); ++k)
        picked[k] = k * rows.wholeCount() / picked.size();
    PickedRows sample;
    sample.pickFromWhole(problem, rows, picked);
    exact::Solver solver(problem, sample.rows());
    std::optional<Hazard> first;
    for (std::size_t k = 0; k < picked.size(); ++k) {
        const std::optional<Hazard> hazard = solver.solve(k, 0, progress).hazard;
        if (!hazard)
            return;
        first = first.value_or(*hazard);
    }
    if (first)
        first->raise(problem);
}

} // namespace

void validateOrder(int order, int variables, Type precision)
{
    if (!isReal(precision))
        throw InputError("the precision must be f64 or f32");
    if (order < 0)
        throw InputError(fmt::format("order {} is negative", order), "Orders start at 0.");
    if (variables < 1 || variables > limits::dimension)
        throw LimitError(
            fmt::format("a series has from 1 to {} variables, not {}", limits::dimension, variables));
    const int highest = precision == Type::F64 ? limits::order : limits::orderF32;
    if (order > highest)
        throw LimitError(
            fmt::format("order {} is past the limit of {} for {}", order, highest, nameOf(precision)),
            "Lower the order.");
    int fitting = order;
    while (std::cmp_greater(seriesSize(variables, fitting), limits::coefficients))
        --fitting;
    if (fitting < order)
        throw LimitError(
            fmt::format("order {} in {} dimensions is past the limit of {} coefficients in a series", order,
                        variables, limits::coefficients),
            fmt::format("The highest order in {} dimensions is {}.", variables, fitting));
}

Plan makePlan(const std::shared_ptr<const Problem>& problem, const Rows& rows, const CodeBudget& budget,
              const Progress& progress)
{
    if (problem->results.size() * seriesSize(problem->variables, problem->order) > limits::workingValues)
        throw LimitError(fmt::format("{} series of this order are past the limit of {} coefficients in all",
                                     problem->results.size(), limits::workingValues),
                         "Lower the order, or take fewer at a time.");
    Plan plan = planWithSpareDegrees(problem, {{problem->precision}, budget}, progress);
    if (plan.doubtsEveryRow && problem->stages.empty())
        requireASeries(*problem, rows, progress);
    for (const auto& stage : problem->stages)
        plan.work += stage->work;
    return plan;
}

std::optional<Plan> makeRerunPlan(const std::shared_ptr<const Problem>& problem, bool wide,
                                  const CodeBudget& budget, const Progress& progress)
{
    if (wide && problem->graph.holds(Node::Kind::Special)) // whose formulas are cut off for f64
        return std::nullopt;
    // Each operation of a wide kernel becomes about this many.
    constexpr int growth = 12;
    constexpr std::size_t longest = 150'000;
    const CodeBudget shorter{budget.unrolled / growth, budget.block / growth, budget.blocks / growth};
    // The highest degree may be zero, as every other cumulant of a segment is, and then the next gives its
    // scale.
    const PlannerSettings settings{
        {Type::F64, wide}, wide ? shorter : budget, hasRoomFor(problem->order + 1, problem->variables)};
    try {
        Plan plan = planWithSpareDegrees(problem, settings, progress);
        if (!wide)
            return plan;
        plan.kernel = kernel::widen(plan.kernel);
        plan.work *= growth;
        return plan.kernel.instructions.size() <= longest ? std::optional(std::move(plan)) : std::nullopt;
    } catch (const LimitError&) {
        return std::nullopt;
    }
}

} // namespace tessera::series
