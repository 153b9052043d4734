#pragma once

#include "core/mesh/arrangement.h"

namespace tessera::mesh {

/// What a file says of a shell, beyond its shape.
struct ShellListing {
    bool twoSided = false; // every triangle is there with both windings
    int winding = 0;       // 1 if all triangles face out, -1 if all face in
    bool merged = false;   // it is several parts, which share faces or edges
};

/// What a shell is to its body.
struct ShellRole {
    enum Kind {
        Solid,
        Cavity,
        Filled, // a cavity together with the part that fills it
        Empty   // it has no volume
    };

    Kind kind = Empty;
    std::uint32_t owner = none; // of a cavity: the solid that it is in
};

/// A shell inside a solid is a cavity, and one inside a cavity is a solid again. A shell may touch the one
/// that it is in, but one that passes through another is not inside it.
std::vector<ShellRole> rolesOf(const Arrangement& arrangement, std::span<const ShellListing> listings);

} // namespace tessera::mesh
