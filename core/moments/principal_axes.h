#pragma once

#include <vector>

namespace tessera::taylor {

struct PrincipalAxes {
    std::vector<long double> variances; // falling, and never negative
    std::vector<double> axes;           // a unit row for each, in a right-handed frame
};

/// By Jacobi's rotations, which keep the digits of a thin body's small variances. Where variances are
/// equal, as for a cube, the axes stay those of the coordinates.
PrincipalAxes principalAxesOf(std::vector<long double> covariance, int dimension);

} // namespace tessera::taylor
