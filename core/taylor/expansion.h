#pragma once

#include "core/base/type.h"
#include "core/lang/source.h"

#include <map>
#include <string>
#include <vector>

namespace tessera::taylor {

/// Which coefficients to compute for each simplex.
struct Expansion {
    lang::Source formula{"mgf(u)"};
    int order = 0;
    std::vector<double> at{}; // the origin if empty
    std::map<std::string, double> parameters{};
    bool derivatives = false; // multiply each coefficient by the factorials of its powers
    Type precision = Type::F64;

    /// For sliders: one kernel, if a slower one, also serves an `at` of zeros and a whole exponent.
    bool adjustable = false;
};

/// A formula that has no Taylor series at the point, for any of the simplices.
class NotAnalyticError : public lang::ScriptError {
public:
    using ScriptError::ScriptError;
};

} // namespace tessera::taylor
