#pragma once

#include "core/base/type.h"
#include "core/lang/source.h"
#include "core/series/not_analytic.h"

#include <map>
#include <string>
#include <vector>

namespace tessera::taylor {

/// A variable of the series, and its value at the point: a number, or else the column that holds it.
struct Variable {
    std::string name;
    double value = 0;
    std::string column{};
};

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

    /// Names for the variables, in place of u and `at`. The input then need not hold simplices.
    std::vector<Variable> variables{};

    /// If not empty, each coefficient's derivative is taken in this parameter or column, or in "v".
    std::string gradient{};

    bool scalar = false; // a formula that gives a vector is refused
};

using series::NotAnalyticError;

} // namespace tessera::taylor
