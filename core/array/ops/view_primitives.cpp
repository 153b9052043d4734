#include "core/array/ops/view_primitives.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/scatter.h"
#include "core/array/runtime/emitter.h"

namespace tessera::array {
namespace {

std::vector<AxisMap> withBatchAxis(std::vector<AxisMap> maps)
{
    for (AxisMap& map : maps)
        for (AxisMap::Term& term : map.terms)
            ++term.axis;
    maps.insert(maps.begin(), AxisMap{{{0}}});
    return maps;
}

// Windows hold x[w + stride * k] at place w of axis `within` and place k of axis `start`. This adds up all
// that belongs to one element of x, which then lies along `start`.
Array overlapAdded(Array g, int within, AxisMap::Term start, std::int64_t length)
{
    const std::int64_t width = g.shape()[within];
    Shape shape = g.shape();
    std::vector<AxisMap> maps = unchangedAxes(g.rank());
    shape[start.axis] = length + width - 1;
    maps[start.axis] = {{start}, width - 1};
    g = withViewReplaced(zeros(shape, g.dtype()), maps, g);
    shape[start.axis] = length;
    maps[start.axis] = {{{start.axis}, {within, -1}}, width - 1};
    return sum(view(g, shape, maps), {within, true});
}

} // namespace

std::vector<AxisMap> unchangedAxes(int rank)
{
    std::vector<AxisMap> maps(rank);
    for (int axis = 0; axis < rank; ++axis)
        maps[axis].terms = {{axis}};
    return maps;
}

void outlineMaps(std::string& key, const std::vector<AxisMap>& maps)
{
    appendKey(key, maps.size());
    for (const AxisMap& map : maps) {
        appendKey(key, map.terms);
        appendKey(key, map.offset.has_value());
    }
}

Givens offsetsOf(const std::vector<AxisMap>& maps)
{
    Givens offsets(maps.size());
    std::ranges::transform(maps, offsets.begin(), [](const AxisMap& map) { return map.offset.value_or(0); });
    return offsets;
}

Element Reshape::gather(Site& site)
{
    return site.readFlat(0, site.flat());
}

Array Reshape::batched(const Batch& batch)
{
    return reshape(batch.operands[0], batch.before(batch.results[0].shape));
}

Array Reshape::pullback(const Reverse& reverse, int)
{
    return reshape(reverse.g(), reverse.operands[0].shape());
}

Element View::gather(Site& site) const
{
    const Elements axes = site.axes();
    Elements source;
    source.reserve(maps.size());
    for (const AxisMap& map : maps) {
        Element place = map.offset ? site.given(source.size()) : site.fixed(0);
        for (const auto [axis, step] : map.terms)
            place = step == 1    ? place + axes[axis]
                    : step == -1 ? place - axes[axis]
                                 : place + axes[axis] * site.integer(step);
        source.push_back(place);
    }
    return site.read(0, std::move(source));
}

Array View::batched(const Batch& batch) const
{
    return view(batch.operands[0], batch.before(batch.results[0].shape), withBatchAxis(maps));
}

Array View::pullback(const Reverse& reverse, int) const
{
    const Shape& source = reverse.operands[0].shape();
    Array g = reverse.g();
    std::vector<int> uses(g.rank());
    bool simple = true; // no diagonal, and no windows but those of windows()
    for (const AxisMap& map : maps) {
        for (const AxisMap::Term& term : map.terms)
            simple &= ++uses[term.axis] == 1;
        simple &= map.terms.size() < 2 || (!map.offset && map.terms[0].step == 1 && map.terms[1].step > 0);
    }
    if (!simple || g.size() == 0)
        return scatteredBack(g, view(positions(source), g.shape(), maps), source);

    std::vector<AxisMap> slices = maps;
    for (std::size_t axis = 0; axis < maps.size(); ++axis)
        if (const auto& terms = maps[axis].terms; terms.size() == 2) {
            g = overlapAdded(g, terms[0].axis, terms[1], source[axis]);
            slices[axis] = {{{terms[1].axis}}};
        }
    for (int axis = 0; axis < g.rank(); ++axis)
        if (uses[axis] == 0 && g.shape()[axis] > 1)
            g = sum(g, {axis, true});
    return withViewReplaced(zeros(source, g.dtype()), std::move(slices), g);
}

// Each element works out whether it lies in the view, and where.
Element ViewReplaced::gather(Site& site) const
{
    const Shape& shape = site.operand(1).shape();
    const Elements axes = site.axes();
    Elements inner(shape.size(), site.fixed(0));
    Element inside = site.fixed(1, DType::Bool);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const AxisMap& map = maps[axis];
        const auto [own, step] = map.terms.empty() ? AxisMap::Term{-1} : map.terms[0];
        const std::int64_t count = own < 0 ? 1 : shape[own];
        Element place = map.offset ? axes[axis] - site.given(axis) : axes[axis];
        if (map.offset || step != 1 || count != site.operand(0).shape()[axis]) {
            place = step < 0 ? -place : place;
            Element within = place >= 0;
            if (std::abs(step) > 1) {
                const Element stride = site.integer(std::abs(step));
                within = within & (place / stride * stride == place);
                place = place / stride;
            }
            within = within & (place < site.integer(count));
            inside = inside & within;
            place = select(within, place, site.fixed(0));
        }
        if (own >= 0)
            inner[own] = place;
    }
    return select(inside, site.read(1, std::move(inner)), site.readHere(0));
}

Array ViewReplaced::batched(const Batch& batch) const
{
    return withViewReplaced(batch.whole(0), withBatchAxis(maps), batch.whole(1));
}

Array ViewReplaced::pullback(const Reverse& reverse, int k) const
{
    const Array& g = reverse.g();
    const Shape& part = reverse.operands[1].shape();
    return k == 0 ? withViewReplaced(g, maps, zeros(part, g.dtype())) : view(g, part, maps);
}

} // namespace tessera::array
