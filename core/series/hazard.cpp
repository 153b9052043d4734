#include "core/series/hazard.h"

#include "core/series/not_analytic.h"

#include <fmt/format.h>

namespace tessera::series {

std::string Hazard::describe(const Problem& problem) const
{
    const std::string text = origin.source ? quote(origin.source->slice(origin.span)) : "the function";
    if (undecided)
        return fmt::format("{} cannot be computed: {}", text, reason);
    if (!dependsOnU)
        return fmt::format("{} is undefined: {}", text, reason);
    return fmt::format("{} is not analytic at {}: {}", text, problem.point, reason);
}

void Hazard::raise(const Problem& problem) const
{
    const char* remedy = undecided ? "Write it in a form that cancels less."
                         : dependsOnU
                             ? problem.elsewhere
                             : "It is so for the whole batch, at any point. Check the formula and its "
                               "parameters.";
    if (!origin.source)
        throw InputError(describe(problem), remedy);
    throw NotAnalyticError(*origin.source, origin.span, describe(problem), remedy);
}

} // namespace tessera::series
