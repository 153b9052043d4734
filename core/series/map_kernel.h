#pragma once

#include "core/series/planner.h"

/// Kernels that compose and invert maps. Their coefficients are too many to be nodes of a graph.
namespace tessera::series {

/// The problem whose results are `outputs` series in `inputs` variables, each after the same `inputs` series.
/// The columns hold the former and then the latter, whose constant terms are passed over.
Problem compositionProblem(int outputs, int inputs, int variables, int order, const lang::Origin& origin);

/// The problem whose results are the inverse of the map in the columns, without its constant terms.
Problem inversionProblem(int variables, int order, const lang::Origin& origin);

/// A matrix counts as singular if the sum of |A[i][j] A^-1[j][i]| reaches this. Rounding its entries can then
/// change its determinant by a good part of itself.
inline double singularSensitivity(Type precision)
{
    return precision == Type::F32 ? 0x1p22 : 0x1p51;
}

bool isMapProblem(const Problem& problem);
Plan planMapKernel(const Problem& problem, const PlannerSettings& settings, Layout layout,
                   const Progress& progress);

} // namespace tessera::series
