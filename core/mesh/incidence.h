#pragma once

#include "core/base/progress.h"
#include "core/mesh/mesh.h"

#include <span>

namespace tessera::mesh {

using Indices = std::span<const std::uint32_t>;

/// `rows` holds sets of `width` points each. Visits the numbers of the rows that hold the same set, in
/// rising order, for each set. The time is about linear.
void forEachEqualSet(std::vector<std::uint32_t> rows, int width, std::size_t points,
                     const std::function<void(Indices)>& visit, const Progress& progress);

/// Visits the positions that have the same key, in rising order, for each key that occurs. Keys are below
/// `end`.
void forEachGroup(Indices keys, std::size_t end, const std::function<void(Indices)>& visit,
                  const Progress& progress);

/// 0, 1, 2 and so on.
std::vector<std::uint32_t> numbersBelow(std::size_t end);

/// Facet f of a mesh is simplex f / vertices without its vertex f % vertices.
std::vector<std::uint32_t> facetsOf(const Mesh& mesh);

/// Whether a simplex names some point twice.
bool collapsed(const Mesh& mesh, std::size_t simplex);

/// Disjoint sets, in which each member is either like its set's root or opposite to it.
class SignedSets {
public:
    struct Root {
        std::uint32_t index;
        bool opposite;
    };

    explicit SignedSets(std::size_t members);

    Root find(std::uint32_t member);

    /// False if they are in one set already, the other way round.
    bool join(std::uint32_t a, std::uint32_t b, bool opposite = false);

private:
    std::vector<Root> parents_;
};

} // namespace tessera::mesh
