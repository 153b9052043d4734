#pragma once

#include "core/mesh/mesh.h"

/// Bodies that need no file.
namespace tessera::mesh {

/// A tilted, lopsided ring with a round cavity in its thick side, as about 6 steps^2 triangles.
Mesh hollowRing(int steps);

/// Half of the ring's skin, open at both ends.
Mesh openHorn(int steps);

/// A bent bar with a hole through one arm, as tetrahedra. Its arms are `steps` cubes thick.
Mesh bracket(int steps);

} // namespace tessera::mesh
