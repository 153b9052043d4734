#pragma once

#include "core/base/simplex_set.h"
#include "core/taylor/graph.h"

namespace tessera::taylor {

/// A formula as a graph of scalar operations, for simplices of one shape.
struct Formula {
    Graph graph;
    NodeId result = -1;
    std::vector<std::string> columns; // the per-simplex parameters that it names, by Node::index
    std::vector<std::string> warnings;
};

/// Throws lang::ScriptError, with the place, for any mistake in the text.
/// A parameter given in `parameters` hides a per-simplex one of the same name.
Formula readFormula(const lang::Source& source, const SimplexSet& simplices,
                    const std::map<std::string, double>& parameters);

} // namespace tessera::taylor
