#pragma once

#include "core/base/progress.h"
#include "core/mesh/mesh.h"

#include <string_view>

namespace tessera::mesh {

enum class Kind { Volume, Solid, Surface, Planar, Curve, Points };

/// Such as "solid".
std::string_view nameOf(Kind kind);

/// "volume", "area", "length" or "count".
std::string_view nameOfMeasure(Kind kind);

/// What the user wants a mesh to be taken as.
enum class Treatment { Automatic, Solid, Surface };

/// How space counts that several parts of a mesh share: once, or once for each.
enum class Overlaps { Union, Add };

/// A closed surface without an inside, such as a Klein bottle.
class OrientationError : public InputError {
public:
    using InputError::InputError;
};

/// The curved parts of a body. Its moments are theirs, and those of the pieces that they do not replace.
struct Bends {
    /// A curved cell, a face of one, or the cone from a solid's apex to one.
    struct Patch {
        std::uint32_t kind; // in `source.curved`
        std::uint32_t cell;
        int side = -1;          // of the cell, if only that face is meant
        std::uint32_t apex = 0; // of a cone, among the points of the body's pieces
        bool inward = false;    // whether a cone's cell is wound against the solid
    };

    Mesh source{}; // the mesh's points and curved cells, without its simplices
    std::vector<Patch> patches{};
    std::vector<bool> replaced{}; // for each piece; empty if nothing is curved
};

/// What a mesh stands for, as a signed sum of simplices.
struct Body {
    Kind kind = Kind::Volume;
    std::size_t simplices = 0; // in the mesh

    /// For a solid, these are cones: an apex, and then a triangle of the boundary, wound outwards. Other
    /// bodies have their simplices, and then pieces that take away what those cover more than once.
    Mesh pieces{};

    /// For each piece of dimension k, its signed measure times k! scale^k. They add up to more than zero.
    std::vector<double> contents{};
    double scale = 1;

    /// For each piece, the simplex of the mesh that it comes from. The cap of a hole has none, nor has
    /// a piece that takes away.
    std::vector<std::uint32_t> sources{};
    static constexpr std::uint32_t noSource = UINT32_MAX;

    Bends bends{}; // what takes the place of pieces where cells are curved

    std::size_t solids = 0; // shells with the solid inside them
    std::size_t cavities = 0;
    std::size_t reversed = 0;          // triangles that were wound against the rest
    std::size_t repeated = 0;          // simplices that were left out as copies of others
    std::vector<std::uint32_t> flat{}; // simplices of the mesh that are thinner than the welding distance
    Mesh openEdges{};                  // segments, for triangles
    double overlap = 0; // the measure that the union left out; 0 exactly if nothing was cut or taken away

    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
};

/// Welds and orients a mesh, and decides what kind of body it is. Throws InputError, which names `file`, if
/// it has no measure or cannot be what is asked.
Body makeBody(const Mesh& mesh, Treatment treatment = Treatment::Automatic, const std::string& file = {},
              const Progress& progress = {}, Overlaps overlaps = Overlaps::Union);

/// The facets that belong to one simplex alone, after welding, numbered as facetsOf() numbers them.
std::vector<std::uint32_t> outerFacets(const Mesh& mesh, const Progress& progress = {});

} // namespace tessera::mesh
