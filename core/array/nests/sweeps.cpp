// The loops over an array's elements, by which a nest stores and reduces it.
#include "core/array/nests/strip.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace tessera::nest {
namespace {

using kernel::Folding;

constexpr double repaysThreads = 3e5; // operations
constexpr double elementsInAChunk = 32768;

// One loop, which may take in the axes before its own where they continue it.
struct Run {
    int axis;
    Count count;
    bool reduced;
};

Bounds workOn(const Strip& x)
{
    Bounds work{x.formula->cost + 1, x.formula->cost + 1};
    for (const Count& length : x.shape)
        work = work * length.bounds;
    return work;
}

// A part of a product of reals can overflow where the whole does not.
bool goesInOrder(const Strip& x, Folding folding)
{
    return folding == Folding::Product && isInexact(x.dtype);
}

// Visits each element of a value once, and writes it or its reduction to a place of the same rank.
class Sweep {
public:
    Sweep(Nest& nest, const Strip& value, std::optional<Place> target, const std::vector<int>& reduced = {},
          Folding folding = Folding::Sum)
        : nest_(nest), value_(value), target_(std::move(target)), folding_(folding),
          index_(value.rank(), nest.count(0).value)
    {
        forEachPlace(*value.formula, [&](const Place& place) { places_.push_back(&place); });
        if (target_)
            places_.push_back(&*target_);
        for (int axis = 0; axis < value.rank(); ++axis)
            addRun({axis, value.shape[axis], std::ranges::count(reduced, axis) > 0});
    }

    // Without a target all is reduced, and this gives the result.
    Element run()
    {
        const auto best = std::ranges::max_element(runs_.rbegin(), runs_.rend(), {},
                                                   [this](const Run& own) { return meritOf(own); });
        if (best != runs_.rend() && suitsLanes(*best)) {
            lanes_ = *best;
            runs_.erase(std::next(best).base());
        }
        const bool acrossLanes = lanes_ && lanes_->reduced;
        Element total = nest_.local(value_.dtype, !lanes_ || acrossLanes);
        const bool reduces = acrossLanes || std::ranges::any_of(runs_, &Run::reduced);
        Element result;
        const auto oneResult = [&] {
            if (reduces) {
                nest_.set(total, array::neutralOf(nest_.builder(), folding_, value_.dtype));
                loops(0, true, [&] {
                    acrossLanes ? foldLanes(total)
                                : nest_.set(total, foldedIn(folding_, nest_.get(total), element()));
                });
            }
            result = reduces ? nest_.get(total) : element();
            if (target_)
                write(*target_, result);
        };
        loops(0, false, [&] { lanes_ && !acrossLanes ? inLanes(oneResult) : oneResult(); });
        return result;
    }

    // Works the elements out one at a time, in row-major order.
    void inOrder()
    {
        loops(0, false, [&] { element(); });
    }

private:
    void addRun(Run run)
    {
        if (run.count.fixed() == 1)
            return;
        const std::optional<std::int64_t> length = run.count.fixed();
        const auto continues = [&](const Place* place) {
            return place->steps[runs_.back().axis] == place->steps[run.axis] * *length;
        };
        if (length && !runs_.empty() && runs_.back().reduced == run.reduced &&
            std::ranges::all_of(places_, continues)) {
            run.count = runs_.back().count * *length;
            runs_.pop_back();
        }
        runs_.push_back(run);
    }

    bool suitsLanes(const Run& run) const { return !run.reduced || !goesInOrder(value_, folding_); }

    // How well a run suits the lanes of a vector: it is long enough, and few places jump along it.
    std::tuple<bool, bool, std::ptrdiff_t> meritOf(const Run& run) const
    {
        const auto jumps = [&](const Place* place) {
            return place->storage && std::abs(place->steps[run.axis]) > 1;
        };
        return {suitsLanes(run), run.count.bounds.high >= 4, -std::ranges::count_if(places_, jumps)};
    }

    void loops(std::size_t first, bool reduced, const std::function<void()>& body)
    {
        if (first == runs_.size())
            return body();
        if (runs_[first].reduced != reduced)
            return loops(first + 1, reduced, body);
        const int axis = runs_[first].axis;
        nest_.repeat(runs_[first].count, [&](const Count& k) {
            index_[axis] = k.value;
            loops(first + 1, reduced, body);
        });
        index_[axis] = nest_.count(0).value;
    }

    void inLanes(const std::function<void()>& body)
    {
        nest_.builder().each(lanes_->count.value.real, [&](kernel::Value index) {
            lane_ = {&nest_.builder(), index};
            body();
        });
        lane_.reset();
    }

    void foldLanes(Element total)
    {
        inLanes([&] {
            const Element x = element();
            nest_.builder().fold(total.real, folding_, x.real);
            if (x.imag)
                nest_.builder().fold(total.imag, folding_, x.imag);
        });
    }

    // The start, the lane's index and its stride.
    std::tuple<Element, Element, std::int64_t> locate(const Place& place) const
    {
        Element start = place.start;
        for (std::size_t axis = 0; axis < index_.size(); ++axis)
            start = start + index_[axis] * nest_.count(place.steps[axis]).value;
        return {start, lane_.value_or(start.like(0)), lane_ ? place.steps[lanes_->axis] : 0};
    }

    void write(const Place& place, Element x)
    {
        const auto [start, index, stride] = locate(place);
        nest_.write(*place.storage, start, index, stride, x);
    }

    Element element()
    {
        read_.clear();
        return elementOf(*value_.formula);
    }

    Element elementOf(const Formula& formula)
    {
        if (formula.number)
            return *formula.number;
        if (!formula.place) {
            Elements parts;
            for (const SharedFormula& part : formula.parts)
                parts.push_back(elementOf(*part));
            return formula.combine(parts);
        }
        const auto [start, index, stride] = locate(*formula.place);
        const Storage* storage = formula.place->storage.get();
        if (!storage)
            return start + index * nest_.count(stride).value;
        const auto [entry, isNew] = read_.try_emplace({storage, start.real.id, stride});
        if (isNew)
            entry->second = nest_.read(*storage, start, index, stride);
        return entry->second;
    }

    Nest& nest_;
    const Strip& value_;
    std::optional<Place> target_;
    Folding folding_;
    std::vector<const Place*> places_;
    std::vector<Run> runs_;
    std::optional<Run> lanes_;
    Elements index_; // along each axis, but for that of the lanes
    std::optional<Element> lane_;
    std::map<std::tuple<const Storage*, std::int32_t, std::int64_t>, Element> read_; // for this element
};

// Cuts large work along one axis, into chunks that depend on the shape alone.
struct Chunks {
    Chunks(Nest& nest, const Strip& x, int along) : axis(along)
    {
        const double length = x.shape[axis].bounds.high;
        each = static_cast<std::int64_t>(std::ceil(elementsInAChunk * length / x.capacity()));
        if (axis == x.rank() - 1)
            each = (each + 63) / 64 * 64;
        count = stepsOver(x.shape[axis], nest.count(each));
    }

    Strip partOf(Nest& nest, const Strip& x, const Count& k) const
    {
        const Count first = k * each;
        Lengths shape = x.shape;
        shape[axis] = minimum(shape[axis] - first, nest.count(each));
        return viewOf(nest, x, std::move(shape),
                      [&](Place& place) { place.start = place.start + (first * place.steps[axis]).value; });
    }

    int axis;
    std::int64_t each;
    Count count;
};

// The axis to cut along, if the work repays that: the first long one, or else the longest.
std::optional<int> axisToCut(const Strip& x, const std::vector<int>& excluded)
{
    constexpr double manyParts = 16;
    std::optional<int> best;
    if (workOn(x).high < repaysThreads)
        return best;
    for (int axis = 0; axis < x.rank(); ++axis)
        if (std::ranges::count(excluded, axis) == 0 &&
            std::min(x.shape[axis].bounds.high, manyParts) > (best ? x.shape[*best].bounds.high : 1))
            best = axis;
    return best;
}

void sweepInto(Nest& nest, const Strip& target, const Strip& value, const std::vector<int>& reduced = {},
               Folding folding = Folding::Sum)
{
    nest.charge(workOn(value));
    const std::optional<int> axis = axisToCut(value, reduced);
    if (!axis) {
        Sweep(nest, value, target.formula->place, reduced, folding).run();
        return;
    }
    const Chunks chunks(nest, value, *axis);
    nest.spread(chunks.count, [&](const Count& k) {
        Sweep(nest, chunks.partOf(nest, value, k), chunks.partOf(nest, target, k).formula->place, reduced,
              folding)
            .run();
    });
}

// How far a place reaches on either side of its start.
Bounds extentOf(const Place& place, const Lengths& shape)
{
    Bounds extent{0, 0};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto step = static_cast<double>(place.steps[axis]);
        extent = extent + Bounds{0, std::max(0.0, shape[axis].bounds.high - 1)} * Bounds{step, step};
    }
    return extent;
}

// Whether an element of the source may be written before it is read.
bool mayBeOverwritten(const Place& source, const Place& target, const Lengths& shape)
{
    if (source.storage != target.storage)
        return false;
    const std::optional<std::int64_t> apart = fixedDifference(source.start, target.start);
    if (!apart)
        return true;
    bool alike = *apart == 0;
    std::int64_t grain = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis].fixed() != 1) {
            alike &= source.steps[axis] == target.steps[axis];
            grain = std::gcd(grain, std::gcd(source.steps[axis], target.steps[axis]));
        }
    const Bounds reach = extentOf(target, shape) - extentOf(source, shape);
    const auto distance = static_cast<double>(*apart);
    return !alike && grain != 0 && *apart % grain == 0 && distance >= reach.low && distance <= reach.high;
}

// The elements at a place, each of them once.
Strip distinctElementsAt(Nest& nest, const Place& place, Lengths shape)
{
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (place.steps[axis] == 0) // and none if there is nothing to repeat it for
            shape[axis] = minimum(shape[axis], nest.count(1));
    return stripAt(nest, place, std::move(shape));
}

// Arrays are values, so what the store would overwrite is copied first, or else the whole value if that is
// less.
Strip safeToStore(Nest& nest, const Strip& target, Strip value)
{
    const Place& own = *target.formula->place;
    double endangered = 0;
    forEachPlace(*value.formula, [&](const Place& place) {
        if (mayBeOverwritten(place, own, value.shape))
            endangered += distinctElementsAt(nest, place, value.shape).capacity();
    });
    if (endangered > value.capacity())
        return stored(nest, value);
    value.formula = withPlaces(value.formula, [&](Place place) {
        if (mayBeOverwritten(place, own, value.shape)) {
            const Shape steps = place.steps;
            place = *stored(nest, distinctElementsAt(nest, place, value.shape)).formula->place;
            for (std::size_t axis = 0; axis < steps.size(); ++axis)
                place.steps[axis] *= steps[axis] != 0;
        }
        return stripAt(nest, std::move(place), value.shape).formula;
    });
    return value;
}

Strip foldedWhole(Nest& nest, const Strip& x, const std::vector<int>& axes, Folding folding)
{
    nest.charge(workOn(x));
    const std::optional<int> axis = axisToCut(x, {});
    if (!axis || goesInOrder(x, folding))
        return numberOf(Sweep(nest, x, {}, axes, folding).run(), false);
    const Chunks chunks(nest, x, *axis);
    const Strip partials = uninitialised(nest, x.dtype, {chunks.count});
    nest.spread(chunks.count, [&](const Count& k) {
        const Element partial = Sweep(nest, chunks.partOf(nest, x, k), {}, axes, folding).run();
        nest.write(*partials.formula->place->storage, k.value, k.like(0).value, 0, partial);
    });
    return numberOf(Sweep(nest, partials, {}, {0}, folding).run(), false);
}

} // namespace

void store(Nest& nest, const Strip& target, Strip value)
{
    sweepInto(nest, target, safeToStore(nest, target, std::move(value)));
}

Strip uninitialised(Nest& nest, DType type, const Lengths& shape)
{
    constexpr double largest = 1 << 27;
    const double capacity = Strip{.shape = shape}.capacity();
    if (!(capacity <= largest))
        throw Unsuited();
    return stripAt(
        nest, {nest.passing(type, static_cast<std::int64_t>(capacity)), nest.count(0).value, stepsFor(shape)},
        shape);
}

Strip stored(Nest& nest, const Strip& x)
{
    if (x.mask)
        throw Unsuited();
    if (x.rank() == 0)
        return x;
    Strip copy = uninitialised(nest, x.dtype, x.shape);
    copy.picture = x.picture;
    sweepInto(nest, copy, x);
    return copy;
}

Strip folded(Nest& nest, const Strip& x, const std::vector<int>& axes, Folding folding)
{
    if (isComplex(x.dtype) && folding != Folding::Sum)
        throw Unsuited();
    if (x.mask) {
        Strip all = x;
        all.mask = nullptr;
        const Element neutral = array::neutralOf(nest.builder(), folding, x.dtype);
        const auto chosen = [neutral](const Elements& e) { return select(e[0], e[1], neutral); };
        return folded(nest, combined(nest, x.dtype, {{x.mask, DType::Bool, x.shape}, all}, chosen), axes,
                      folding);
    }
    if (std::ssize(axes) == x.rank())
        return foldedWhole(nest, x, axes, folding);

    Lengths kept = x.shape;
    for (const int axis : axes)
        kept[axis] = nest.count(1);
    Strip result = uninitialised(nest, x.dtype, kept);
    result.picture = x.picture;
    sweepInto(nest, broadcastTo(nest, result, x.shape), x, axes, folding);
    return result;
}

void scatter(Nest& nest, const Storage& storage, const Strip& positions, const Strip& values)
{
    const Element zero = nest.count(0).value;
    const Strip writes =
        combined(nest, values.dtype, {stored(nest, positions), stored(nest, values)}, [&](const Elements& e) {
            nest.write(storage, e[0], zero, 0, e[1]);
            return e[1];
        });
    Sweep(nest, writes, {}).inOrder();
}

} // namespace tessera::nest
