#pragma once

#include "core/mesh/body.h"
#include "core/mesh/nesting.h"

/// A density that is constant between the faces of an arrangement is a sum of cones: one on each face, times
/// the amount by which the density is greater behind that face than in front of it.
namespace tessera::mesh {

/// Makes the body's pieces the cones of a solid, and sets its overlap. `sources` has an entry for each
/// triangle.
void takeSolid(const Arrangement& arrangement, std::span<const ShellRole> roles, Overlaps overlaps,
               Indices sources, Body& body);

/// For the boundary of a body's tetrahedra: adds cones that take away what they cover more than once, and
/// sets its overlap.
void takeAwayRepeats(const Arrangement& arrangement, Body& body);

} // namespace tessera::mesh
