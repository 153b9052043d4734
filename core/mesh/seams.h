#pragma once

#include "core/mesh/incidence.h"
#include "core/mesh/measures.h"

#include <array>
#include <optional>

namespace tessera::mesh {

/// How welded triangles in space hang together. An edge of exactly two triangles joins them into a patch,
/// and any other edge is a seam. Sides are numbered as facetsOf() numbers them.
class Seams {
public:
    struct Use {
        std::uint32_t side;
        bool forward; // the triangle runs along the seam from `from` to `to`

        std::uint32_t triangle() const { return side / 3; }
    };

    struct Seam {
        std::uint32_t from;
        std::uint32_t to;
        std::uint32_t firstUse;
        std::uint32_t count;

        bool open() const { return count % 2 != 0; }
    };

    /// A triangle without width that fills the crack at a T-junction. It is wound like the one that it
    /// borders.
    struct Sliver {
        std::uint32_t beside;
        std::array<std::uint32_t, 3> points;
    };

    /// No triangle may be collapsed.
    Seams(const Mesh& triangles, const Progress& progress);

    const std::vector<Seam>& all() const { return seams_; }
    std::span<const Use> usesOf(const Seam& seam) const { return {&uses_[seam.firstUse], seam.count}; }
    bool closed() const;

    /// A triangle is opposite to another of its patch if one must be reversed for their windings to agree.
    SignedSets& patches() { return patches_; }

    /// Makes one patch of two triangles that continue each other across an edge.
    void join(const Use& a, const Use& b);

    /// A triangle of a patch that has only one side, like a Moebius strip.
    std::optional<std::uint32_t> twisted() const { return twisted_; }

    /// If all open edges lie along each other, within a scaled distance, cuts them at each other's ends,
    /// which closes the surface. Otherwise changes nothing.
    bool closeTJunctions(const Mesh& triangles, double scale, double distance, const Progress& progress);

    /// What the T-junctions that were closed would need to be watertight.
    const std::vector<Sliver>& slivers() const { return slivers_; }

    /// Hands over, for each side, the triangle beyond it, or `none` at a seam.
    std::vector<std::uint32_t> takeNeighbours() { return std::move(neighbours_); }

private:
    void add(std::uint32_t from, std::uint32_t to, std::span<const Use> uses);

    SignedSets patches_;
    std::vector<std::uint32_t> neighbours_;
    std::vector<Sliver> slivers_;
    std::vector<Seam> seams_;
    std::vector<Use> uses_;
    std::optional<std::uint32_t> twisted_;
};

} // namespace tessera::mesh
