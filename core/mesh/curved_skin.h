#pragma once

#include "core/base/progress.h"
#include "core/mesh/curved_map.h"
#include "core/mesh/measures.h"

#include <optional>

namespace tessera::mesh {

/// The true surface of a mesh with curved cells, in triangles as fine as one likes: its cells if they have
/// two dimensions, and if they have three, the faces that no neighbour cancels, wound outwards.
class CurvedSkin {
public:
    struct Triangles {
        Mesh mesh;
        std::vector<int> weights{};           // how many cells have each
        std::vector<std::uint32_t> sources{}; // the first simplex of such a cell
    };

    /// Leaves out the cells whose simplices are marked in `repeats`. The mesh must outlive this.
    CurvedSkin(const Mesh& mesh, const std::vector<bool>& repeats, const Extent& extent,
               const Progress& progress);

    /// The triangles that one step gives.
    std::size_t size() const { return facets_.size(); }

    /// With each edge in so many steps. Neighbours name the same points along it.
    Triangles refined(std::uint32_t steps) const;

private:
    static constexpr std::uint8_t straight = UINT8_MAX;

    // A straight triangle, a curved one, or half of a curved quadrangle.
    struct Facet {
        std::uint32_t source;
        std::uint32_t cell = 0;
        std::uint8_t kind = straight;
        std::uint8_t side = 0;
        std::array<std::uint8_t, 4> ring{}; // corners of the unit square; the last two make the apex
        int weight = 1;                     // negative if it is wound inwards
    };

    void weldCorners(const Extent& extent);
    void addStraight(std::uint32_t simplex);
    void addCurved(std::uint8_t kind, std::uint32_t cell, std::span<const std::size_t> cornerNodes);
    void addFace(Facet face, const std::array<std::uint32_t, 4>& points);
    void addFacet(const Facet& facet, const std::array<std::uint32_t, 3>& points);
    void cancelInnerFacets();
    std::optional<CurvedMap> mapOf(const Facet& facet) const;
    Vector placeOn(std::size_t facet, const std::optional<CurvedMap>& map, double b, double c) const;

    const Mesh& mesh_;
    double scale_;
    const Progress& progress_;
    std::vector<std::uint32_t> names_; // of the mesh's corner points, after welding
    Mesh corners_;                     // a triangle for each facet
    std::vector<Facet> facets_;
};

} // namespace tessera::mesh
