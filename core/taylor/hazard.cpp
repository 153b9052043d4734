#include "core/taylor/hazard.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace tessera::taylor {

std::string Hazard::describe(const Expansion& expansion, int dimension) const
{
    const std::string text = quote(expansion.formula.slice(span));
    if (undecided)
        return fmt::format("{} cannot be computed: {}", text, reason);
    if (!dependsOnU)
        return fmt::format("{} is undefined: {}", text, reason);
    return fmt::format("{} is not analytic at u = ({}): {}", text,
                       fmt::join(expansion.at.empty() ? std::vector<double>(dimension) : expansion.at, ", "),
                       reason);
}

void Hazard::raise(const Expansion& expansion, int dimension) const
{
    throw NotAnalyticError(
        expansion.formula, span, describe(expansion, dimension),
        undecided    ? "Write it in a form that cancels less."
        : dependsOnU ? "Expand about another point with --at."
                     : "It is so for every simplex, at any --at. Check the formula and its parameters.");
}

} // namespace tessera::taylor
