#pragma once

#include "core/array/graph/node.h"
#include "core/array/ops/views.h"

/// The primitives behind views.h.
namespace tessera::array {

/// The maps of a view that changes nothing.
std::vector<AxisMap> unchangedAxes(int rank);

/// What a kernel's code takes from the maps, and what it is given: an offset for each.
void outlineMaps(std::string& key, const std::vector<AxisMap>& maps);
Givens offsetsOf(const std::vector<AxisMap>& maps);

/// The same elements in row-major order.
struct Reshape {
    static constexpr std::string_view name = "reshape";
    static constexpr bool flat = true;
    static constexpr bool rearranges = true;

    static Element gather(Site& site);
    static Array batched(const Batch& batch);
    static Array pullback(const Reverse& reverse, int);
    static Terms series(const SeriesCall& call) { return call.operands[0].elements; }
};

struct View {
    static constexpr std::string_view name = "indexing";
    static constexpr bool rearranges = true;
    std::vector<AxisMap> maps;

    auto attributes() const { return std::tie(maps); }
    void outline(std::string& key) const { outlineMaps(key, maps); }
    Givens givens() const { return offsetsOf(maps); }
    Element gather(Site& site) const;
    Array batched(const Batch& batch) const;
    Array pullback(const Reverse& reverse, int) const;
};

/// The first operand, with the second in the place of a view.
struct ViewReplaced {
    static constexpr std::string_view name = "assignment";
    static constexpr bool rearranges = true;
    std::vector<AxisMap> maps;

    auto attributes() const { return std::tie(maps); }
    void outline(std::string& key) const { outlineMaps(key, maps); }
    Givens givens() const { return offsetsOf(maps); }
    Element gather(Site& site) const;
    Array batched(const Batch& batch) const;
    Array pullback(const Reverse& reverse, int k) const;
};

} // namespace tessera::array
