#include "core/series/hazard.h"

#include "core/series/not_analytic.h"

#include <fmt/format.h>

namespace tessera::series {

std::string Hazard::describe(const Problem& problem) const
{
    const std::string text = origin.source ? quote(origin.source->slice(origin.span)) : "the function";
    if (!remedy.empty())
        return fmt::format("{} cannot be computed: {}", text, reason);
    if (!dependsOnU)
        return fmt::format("{} is undefined: {}", text, reason);
    return fmt::format("{} is not analytic at {}: {}", text, problem.point, reason);
}

void Hazard::raise(const Problem& problem) const
{
    std::string advice = remedy;
    if (advice.empty())
        advice = dependsOnU
                     ? problem.elsewhere
                     : "It is so for the whole batch, at any point. Check the formula and its parameters.";
    if (!origin.source)
        throw InputError(describe(problem), advice);
    throw NotAnalyticError(*origin.source, origin.span, describe(problem), advice);
}

Hazard hazardOf(Fault fault, std::span<const double> place, const lang::Origin& origin)
{
    const std::string at =
        place.size() == 1 ? fmt::format("{:.9g}", place[0]) : fmt::format("({:.9g})", fmt::join(place, ", "));
    if (fault == Fault::NoRoot)
        return {origin, "no root was found, and the search ended at " + at, true,
                "Start nearer to one, where the function is finite and its slope is not zero."};
    return {origin, "the root at " + at + " is a multiple one, which has no series", true,
            "Expand about another point."};
}

} // namespace tessera::series
