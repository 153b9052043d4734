#include "core/series/problem.h"

#include "core/series/monomials.h"

namespace tessera::series {

GivenColumns::GivenColumns(const Problem& problem) : end(problem.columns)
{
    for (const NodeId id : problem.graph.nodesFor(problem.results, 0))
        if (const Node& node = problem.graph[id]; node.kind == Node::Kind::Given) {
            first[node.index] = end;
            end += seriesSize(problem.variables, std::min(node.degree, problem.order));
        }
}

} // namespace tessera::series
