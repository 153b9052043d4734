#pragma once

#include "core/base/host_array.h"
#include "core/series/plan.h"
#include "core/taylor/expansion.h"

namespace tessera::taylor {

/// A formula as a problem for inputs of one shape and with the same columns.
struct Formula {
    std::shared_ptr<const series::Problem> problem;
    std::vector<std::string> columns; // those that it names, in the problem's order
    Shape components;                 // of its result, or none for a scalar
    std::vector<std::string> warnings;

    /// They point into the input.
    series::Rows rowsOf(const SimplexSet& input) const;
};

/// Traces the formula as a script. Throws lang::ScriptError, with the place, for any mistake in the text. One
/// of the expansion's parameters hides a column of the same name.
Formula readFormula(const Expansion& expansion, const SimplexSet& input, const Progress& progress = {});

/// The kernel stays the same when the point or a parameter changes, unless the point becomes the origin or
/// the parameter is an index, a count, a condition or a whole exponent. In an adjustable expansion, neither
/// the origin nor an exponent changes it.
series::Plan makePlan(const Expansion& expansion, const SimplexSet& input, const CodeBudget& budget = {},
                      const Progress& progress = {});

/// How many simplices it has. An input without any is a table of its columns, or else one row.
std::size_t rowCountOf(const SimplexSet& input);

} // namespace tessera::taylor
