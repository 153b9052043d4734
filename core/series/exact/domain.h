#pragma once

#include "core/series/exact/evaluation.h"

namespace tessera::series::exact {

/// What stops an operation at an argument `x`: its first operand, or a quotient's second. `p` is the exponent
/// of a power. Gives Outcome::Kind::Series if nothing does, and may then round `x` onto the edge of the
/// domain.
Outcome checkDomain(const Node& node, Ball& x, const Ball& p, const Trial& trial);

/// Whether the operation takes a root or an absolute value of a number that a limit is taking to zero.
bool isCorner(const Node& node, const Ball& x, const Ball& p, const Trial& trial);

/// The value of a Step or a Preference, unless the balls reach across the step.
std::optional<Ball> stepOf(const Node& node, const Ball& a, const Ball& b, const Trial& trial);

} // namespace tessera::series::exact
