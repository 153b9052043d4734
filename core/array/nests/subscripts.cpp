#include "core/array/nests/strip.h"

#include <algorithm>
#include <numeric>

namespace tessera::nest {
namespace {

// Counted from the end if it is negative.
Count fromTheStart(const Count& index, const Count& length)
{
    if (index.bounds.low >= 0)
        return index;
    const Count wrapped = index + length;
    if (index.bounds.high < 0)
        return wrapped;
    return {select(index.value < 0, wrapped.value, index.value),
            {std::min(wrapped.bounds.low, 0.0), std::max(index.bounds.high, length.bounds.high - 1)}};
}

Element checkedIndex(Nest& nest, const Count& index, const Count& length)
{
    const Count place = fromTheStart(index, length);
    if (place.bounds.low < 0)
        nest.guard(place.value >= 0);
    if (place.bounds.high >= length.bounds.low)
        nest.guard(place.value < length.value);
    return place.value;
}

// The first place that a slice takes along an axis, and how many it takes, by Python's rules.
std::pair<Count, Count> rangeOf(const Slice& slice, const Count& length)
{
    const bool backwards = slice.step < 0;
    const Count low = length.like(backwards ? -1 : 0);
    const Count high = length + low;
    const auto end = [&](const std::optional<Count>& given, const Count& otherwise) {
        return given ? minimum(maximum(fromTheStart(*given, length), low), high) : otherwise;
    };
    const Count start = end(slice.start, backwards ? high : low);
    const Count stop = end(slice.stop, backwards ? low : high);
    return {start, stepsOver(backwards ? start - stop : stop - start, length.like(std::abs(slice.step)))};
}

// What subscripts pick. An array of indices counts as a whole slice here.
struct Selection {
    Selection(Nest& nest, const Strip& x, const Subscripts& at)
    {
        const auto namesAnAxis = [](const Subscript& s) {
            return std::holds_alternative<Strip>(s) || std::holds_alternative<Slice>(s);
        };
        std::int64_t unnamed = x.rank() - std::ranges::count_if(at, namesAnAxis);
        if (unnamed < 0 ||
            std::ranges::count(at, Subscript(array::Ellipsis()).index(), &Subscript::index) > 1)
            throw Unsuited();
        for (const Subscript& subscript : at) {
            if (const auto* slice = std::get_if<Slice>(&subscript)) {
                addSlice(x, *slice);
            } else if (const auto* index = std::get_if<Strip>(&subscript)) {
                addIndex(nest, x, *index);
            } else if (std::holds_alternative<array::NewAxis>(subscript)) {
                shape.push_back(nest.count(1));
                sources.push_back({0, 0});
            } else {
                for (; unnamed > 0; --unnamed)
                    addSlice(x, {});
            }
        }
        for (; unnamed > 0; --unnamed)
            addSlice(x, {});
    }

    void move(Place& place) const
    {
        for (std::size_t axis = 0; axis < starts.size(); ++axis)
            place.start = place.start + starts[axis] * Element{place.start.builder,
                                                               place.start.builder->i64(place.steps[axis])};
        Shape steps;
        for (const auto& [axis, step] : sources)
            steps.push_back(step == 0 ? 0 : place.steps[axis] * step);
        place.steps = std::move(steps);
    }

    Lengths shape;
    Elements starts;                                           // along each axis of the array
    std::vector<std::pair<std::size_t, std::int64_t>> sources; // for each axis here, the array's and the step
    std::vector<std::pair<int, Strip>> indices;                // arrays of them, by the axis here
    bool hasSingleIndex = false;

private:
    void addSlice(const Strip& x, const Slice& slice)
    {
        constexpr std::int64_t longestStep = INT32_MAX;
        if (slice.step == 0 || slice.step > longestStep || slice.step < -longestStep)
            throw Unsuited();
        const Count& length = x.shape[starts.size()];
        const bool whole = !slice.start && !slice.stop && slice.step == 1;
        const auto [start, count] = whole ? std::pair(length.like(0), length) : rangeOf(slice, length);
        sources.emplace_back(starts.size(), slice.step);
        starts.push_back(start.value);
        shape.push_back({count.value, {count.bounds.low, std::min(count.bounds.high, length.bounds.high)}});
    }

    void addIndex(Nest& nest, const Strip& x, const Strip& index)
    {
        if (index.dtype == DType::Bool || index.mask || (index.rank() > 0 && isInexact(index.dtype)))
            throw Unsuited();
        if (index.rank() > 0) {
            indices.emplace_back(shape.size(), index);
            return addSlice(x, {});
        }
        hasSingleIndex = true;
        // The check bounds an integer of any size.
        const Count given = isInexact(index.dtype) ? countOf(nest, index)
                                                   : Count{cast(index.number(), DType::I64), index.bounds};
        starts.push_back(checkedIndex(nest, given, x.shape[starts.size()]));
    }
};

// Where the picked elements lie in the storage of a view. Either each axis has an array of indices, or only
// one.
Strip positionsIn(Nest& nest, const Strip& view, const Selection& selection)
{
    const Place& place = *view.formula->place;
    const bool alongAll = std::ssize(selection.indices) == view.rank();
    if (!alongAll && (selection.indices.size() > 1 || selection.hasSingleIndex))
        throw Unsuited();

    Strip positions = numberOf(place.start, false);
    Strips indices;
    for (const auto& entry : selection.indices)
        indices.push_back(entry.second);
    if (!alongAll) {
        // The array's axes take the place of the one that it picks from.
        const int along = selection.indices[0].first;
        std::vector<int> others(view.rank());
        std::iota(others.begin(), others.end(), 0);
        others.insert(others.erase(others.begin() + along), indices[0].rank(), -1);
        positions = withAxes(nest, stripAt(nest, {nullptr, place.start, place.steps}, view.shape), others);

        std::vector<int> own(indices[0].rank());
        std::iota(own.begin(), own.end(), 0);
        own.resize(others.size() - along, -1);
        indices[0] = withAxes(nest, indices[0], own);
    }
    for (std::size_t k = 0; k < indices.size(); ++k) {
        const int axis = selection.indices[k].first;
        const auto further = [&nest, length = view.shape[axis],
                              step = nest.count(place.steps[axis]).value](const Elements& e) {
            return e[0] + checkedIndex(nest, {cast(e[1], DType::I64), {}}, length) * step;
        };
        positions = combined(nest, DType::I64, {positions, indices[k]}, further, 4);
    }
    return positions;
}

const Strip* onlyMaskIn(Nest& nest, const Strip& x, const Subscripts& at)
{
    const Strip* mask = at.size() == 1 ? std::get_if<Strip>(at.data()) : nullptr;
    if (!mask || mask->dtype != DType::Bool)
        return nullptr;
    if (mask->rank() != x.rank() || x.rank() == 0 || mask->mask || x.mask)
        throw Unsuited();
    for (int axis = 0; axis < x.rank(); ++axis)
        sameLength(nest, x.shape[axis], mask->shape[axis]);
    return mask;
}

// As NumPy, this passes over leading axes of length 1.
Strip fittedInto(Nest& nest, Strip value, DType type, const Lengths& shape)
{
    while (value.rank() > std::ssize(shape) && value.shape[0].fixed() == 1)
        value = indexed(nest, value, {numberOf(nest.count(0))});
    return broadcastTo(nest, fitted(nest, value, type), shape);
}

} // namespace

Strip indexed(Nest& nest, const Strip& x, const Subscripts& at, const std::string& name)
{
    nest.charge(1);
    if (const Strip* mask = onlyMaskIn(nest, x, at)) {
        Strip picked = x;
        picked.mask = mask->formula;
        picked.maskName = name;
        return picked;
    }
    if (x.rank() == 0 || x.mask)
        throw Unsuited();
    const Selection selection(nest, x, at);
    Strip view = viewOf(nest, x, selection.shape, [&](Place& place) { selection.move(place); });
    if (selection.indices.empty())
        return view;

    if (!view.formula->place || !view.formula->place->storage)
        view = stored(nest, view);
    const SharedStorage storage = view.formula->place->storage;
    const auto gather = [&nest, storage](const Elements& e) {
        return nest.read(*storage, e[0].like(0), e[0], 1);
    };
    Strip picked = combined(nest, x.dtype, {positionsIn(nest, view, selection)}, gather, 2);
    picked.picture = x.picture;
    // Stored at once, since it may read any element, and so that each index is checked even if it is not
    // used.
    return stored(nest, picked);
}

Strip sliceAlong(Nest& nest, const Strip& x, int axis, const Slice& slice)
{
    Subscripts at(axis, Slice());
    at.emplace_back(slice);
    return indexed(nest, x, at);
}

void assign(Nest& nest, const Strip& x, const Subscripts& at, const Strip& value, const std::string& name)
{
    nest.charge(1);
    if (x.rank() == 0)
        throw Unsuited();
    if (const Strip* mask = onlyMaskIn(nest, x, at)) {
        if (value.rank() > 0 && (!value.mask || value.maskName != name))
            throw Unsuited();
        Strip all = value;
        all.mask = nullptr;
        const auto chosen = [](const Elements& e) { return select(e[0], e[1], e[2]); };
        return store(nest, x, combined(nest, x.dtype, {*mask, fitted(nest, all, x.dtype), x}, chosen));
    }

    const Selection selection(nest, x, at);
    Place place = *x.formula->place;
    selection.move(place);
    if (selection.shape.empty())
        return nest.write(*place.storage, place.start, place.start.like(0), 0,
                          fittedInto(nest, value, x.dtype, {}).number());
    const Strip view = stripAt(nest, place, selection.shape);
    if (selection.indices.empty())
        return store(nest, view, fittedInto(nest, value, x.dtype, view.shape));
    const Strip positions = positionsIn(nest, view, selection);
    scatter(nest, *place.storage, positions, fittedInto(nest, value, x.dtype, positions.shape));
}

} // namespace tessera::nest
