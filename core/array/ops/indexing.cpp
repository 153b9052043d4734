#include "core/array/ops/indexing.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/checks.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/scatter.h"
#include "core/array/ops/view_primitives.h"
#include "core/array/runtime/fusion.h"
#include "core/array/runtime/library.h"
#include "core/array/runtime/outline.h"
#include "core/base/text.h"
#include "core/device/buffer_pool.h"
#include "core/routines/passes.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

bool isMask(const Subscript& subscript)
{
    const Array* x = std::get_if<Array>(&subscript);
    return x && x->dtype() == DType::Bool;
}

const Array* wholeMaskIn(const Array& x, const std::vector<Subscript>& at)
{
    const Array* mask = at.size() == 1 && isMask(at[0]) ? &std::get<Array>(at[0]) : nullptr;
    return mask && mask->shape() == x.shape() ? mask : nullptr;
}

// From 0 up, after checking every one of them.
Array checkedIndices(const Array& indices, std::int64_t length)
{
    if (indices.size() == 0)
        return astype(indices, DType::I64);
    if (isComplex(indices.dtype()))
        throw InputError("an array of indices must hold integers, or reals that are whole");
    const std::optional<Array> fixed = indices.node().fixed ? decided(indices) : indices;
    Array wide = fixed.value_or(indices);
    if (isInexact(wide.dtype()))
        wide = checked(wide, wide == floor(wide),
                       "an array of indices must hold integers, or reals that are whole",
                       "Round it, or divide with //.");
    wide = fitted(wide, DType::I64);
    giveUpLoopsOn({wide});
    if (wide.node().trace) {
        wide = checked(wide, (wide >= -length) & (wide < length),
                       fmt::format("an index is out of range for an axis of length {}", length),
                       "Indices count from 0.");
        return where(wide < 0, wide + length, wide);
    }
    const std::optional<HostArray> known = knownValues(wide);
    const HostArray extremes = known ? *known : stack({min(wide.evaluate()), max(wide)}).toHost();
    for (const std::int64_t index : extremes.elements<std::int64_t>())
        lang::positionOf(index, length);
    return where(wide < 0, wide + length, wide);
}

// What subscripts pick from an array, by NumPy's rules.
struct Selection {
    Selection(const Array& x, const std::vector<Subscript>& at) : source(x.shape())
    {
        int named = 0;
        for (const Subscript& subscript : at)
            named += isMask(subscript) ? std::get<Array>(subscript).rank() : subscript.index() < 2;
        const auto ellipses =
            std::count_if(at.begin(), at.end(), [](const Subscript& s) { return s.index() == 3; });
        if (named > x.rank() || ellipses > 1)
            throw InputError(ellipses > 1 ? "... stands twice among the indices"
                                          : fmt::format("an array of shape {} takes at most {}, not {}",
                                                        describe(source),
                                                        counted(x.rank(), "index", "indices"), named),
                             "Give one index for each axis.");
        bool picking = false;
        for (const Subscript& subscript : at) {
            const bool picks = std::holds_alternative<Array>(subscript);
            if (picks && !picking)
                blockAt = blockAt ? 0 : std::ssize(shape); // those that stand apart go first
            picking = picks;
            add(subscript, x.rank() - named);
        }
        while (maps.size() < source.size())
            addSlice({});
        placeBlock();
    }

    Shape source;
    Shape shape;
    std::vector<AxisMap> maps;
    std::map<int, Array> indices; // by the source's axis, whose map is then unused
    Shape block;                  // to which they broadcast
    std::optional<int> blockAt;

private:
    std::int64_t nextLength() const { return source[maps.size()]; }

    void add(const Subscript& subscript, int unnamed)
    {
        if (const auto* slice = std::get_if<Slice>(&subscript))
            addSlice(*slice);
        else if (std::holds_alternative<NewAxis>(subscript))
            shape.push_back(1);
        else if (std::holds_alternative<Ellipsis>(subscript))
            for (int k = 0; k < unnamed; ++k)
                addSlice({});
        else if (isMask(subscript))
            addMask(std::get<Array>(subscript));
        else if (const auto& index = std::get<Array>(subscript); index.rank() == 0 && index.node().decidable)
            maps.push_back({.offset = lang::positionOf(index.integer(), nextLength())});
        else
            addIndices(checkedIndices(index, nextLength()));
    }

    void addSlice(const Slice& slice)
    {
        const lang::Range range = slice.within(nextLength());
        const bool whole = !slice.start && range.step > 0;
        maps.push_back({{{static_cast<int>(shape.size()), range.count > 1 ? range.step : 1}},
                        whole ? std::nullopt : std::optional(range.start)});
        shape.push_back(range.count);
    }

    void addMask(const Array& mask)
    {
        if (mask.rank() == 0 ||
            !std::equal(mask.shape().begin(), mask.shape().end(), source.begin() + std::ssize(maps)))
            throw InputError(
                fmt::format("a mask of shape {} does not match an array of shape {} from axis {} on",
                            describe(mask.shape()), describe(source), maps.size()),
                "Give it the lengths of the axes that it picks from.");
        for (const Array& along : nonzero(mask))
            addIndices(along);
    }

    void addIndices(const Array& along)
    {
        block = broadcastShape(block, along.shape());
        indices.emplace(maps.size(), along);
        maps.emplace_back();
    }

    void placeBlock()
    {
        if (indices.empty())
            return;
        shape.insert(shape.begin() + *blockAt, block.begin(), block.end());
        for (AxisMap& map : maps)
            for (AxisMap::Term& term : map.terms)
                term.axis += term.axis >= *blockAt ? static_cast<int>(block.size()) : 0;
    }
};

Array pick(const Array& x, const Selection& selection)
{
    if (selection.indices.empty())
        return view(x, selection.shape, selection.maps);
    Array position = astype(0, DType::I64);
    Shape spread = selection.block;
    spread.resize(selection.shape.size() - *selection.blockAt, 1);
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto found = selection.indices.find(axis);
        const Array place = found == selection.indices.end()
                                ? view(positions({x.shape()[axis]}), selection.shape, {selection.maps[axis]})
                                : reshape(broadcastTo(found->second, selection.block), spread);
        position = axis == 0 ? place : position * x.shape()[axis] + place;
    }
    return elementsAt(x, broadcastTo(position, selection.shape));
}

// The elements of the first operand at the row-major positions in the second.
struct ElementsAt {
    static constexpr std::string_view name = "indexing";
    bool flat;

    auto attributes() const { return flat; }
    static Element gather(Site& site) { return site.readFlat(0, site.readHere(1)); }

    static Array batched(const Batch& batch)
    {
        const Array& x = batch.operands[0];
        if (!batch.mapped[0])
            return elementsAt(x, batch.operands[1]);
        Shape starts(batch.results[0].shape.size(), 1);
        const std::int64_t each = elementCount({x.shape().begin() + 1, x.shape().end()});
        return elementsAt(x, batch.operands[1] + positions(batch.before(std::move(starts))) * each);
    }

    static Array pullback(const Reverse& reverse, int)
    {
        return scatteredBack(reverse.g(), reverse.operands[1], reverse.operands[0].shape());
    }

    static Terms series(const SeriesCall& call)
    {
        const Terms& x = call.operands[0].elements;
        Terms picked;
        for (const Term& position : call.operands[1].elements) {
            const auto fixed = static_cast<std::int64_t>(position.fixed().value_or(-1));
            Term found = fixed >= 0 && fixed < std::ssize(x) ? x[fixed] : position.like(NAN);
            for (std::size_t k = 0; k < x.size() && !position.fixed(); ++k)
                found =
                    k == 0 ? x[0]
                           : select(less(position.like(static_cast<double>(k) - 0.5), position), x[k], found);
            picked.push_back(found);
        }
        return picked;
    }
};

// The buffer of a stored array, if nothing but this one Array can see it.
std::optional<Buffer> bufferToChange(const Array& x)
{
    const auto definition = x.node().definition();
    const Stored* stored = definition->as<Stored>();
    const bool alone = x.handle().use_count() == 1 && definition.use_count() == 2;
    return alone && stored && !stored->host && BufferPool::isSoleLoan(stored->buffer)
               ? std::optional(stored->buffer)
               : std::nullopt;
}

// Whether writing a part in place beats a kernel that writes the whole array, which could take in other work.
bool suitsWritingInPlace(const Array& x, const Array& part, const Selection& selection)
{
    constexpr std::int64_t fewest = 4096;
    constexpr int longChain = 200; // the weight of several assignments in a row
    if (x.size() < fewest || 4 * elementCount(selection.shape) > x.size() || x.node().trace ||
        part.node().trace || isTransforming())
        return false;
    if (x.node().definition()->madeBy<ViewReplaced>() && x.node().weight > longChain)
        x.evaluate();
    return x.node().definition()->as<Stored>() != nullptr;
}

void writeInto(const Buffer& buffer, const Shape& shape, const Selection& selection, const Array& value)
{
    const double cost = prepareToRead({value});
    const Givens offsets = offsetsOf(selection.maps);
    const auto write = [&](Emitter& emitter) {
        const Position at = emitter.layOut(value.shape(), true);
        const Elements axes = emitter.axesOf(at, value.shape());
        Elements place;
        for (const AxisMap& map : selection.maps) {
            place.push_back(emitter.given(offsets, place.size()));
            for (const auto [axis, step] : map.terms)
                place.back() =
                    place.back() +
                    (step == 1 ? axes[axis]
                               : axes[axis] * emitter.argument(&map, 0, DType::I64, {{.integer = step}}));
        }
        const Element element = emitter.read(value, at);
        emitter.write(emitter.output(value.dtype()), emitter.flatOf({.axes = place}, shape), element);
        return value.size();
    };
    std::string maps;
    outlineMaps(maps, selection.maps);
    launchKernel(*engineOf(value), {value}, {buffer}, std::tie(shape, maps), cost, write, offsets);
}

Array placesOnHost(const Array& flags)
{
    const HostArray known = flags.toHost();
    const std::span bytes(static_cast<const std::uint8_t*>(known.memory().get()), known.size());
    const std::int64_t total = host::countTrue(bytes);
    const Use use(engineOf(flags));
    return madeOnHost("nonzero", static_cast<double>(flags.size()), {}, DType::I64, {total},
                      [&](HostRoutines&, auto, void* places) {
                          host::findTrue(bytes, std::span(static_cast<std::int64_t*>(places), total));
                      });
}

// The host writes the part into the array, or else into a copy.
Array replacedOnHost(const Array& x, const Array& targets, const Array& part)
{
    const Buffer values = bufferOf(part.evaluate());
    const Buffer places = bufferOf(targets);
    const std::optional<Buffer> own = bufferToChange(x);
    const Buffer whole = own ? *own : copyOf(x);
    const std::shared_ptr<Engine> engine = engineOf({x, targets, part});
    onHost(*engine, "assignment", static_cast<double>(part.size()), [&](HostRoutines&) {
        host::put({x.dtype(), 1, part.size()}, values.memory.get(),
                  static_cast<const std::int64_t*>(places.memory.get()), whole.memory.get());
    });
    return derivedFrom({x, part}, storedOn(engine, x.dtype(), x.shape(), {whole}));
}

// The last of equal indices wins on any device, since each element looks itself up among the sorted targets.
Array withPositionsReplaced(const Array& x, const Array& targets, const Array& part)
{
    if (isOnHost(x) && isOnHost(targets) && isOnHost(part))
        return replacedOnHost(x, targets, part);
    const Array order = argsort(targets);
    const Array sorted = elementsAt(targets, order).evaluate();
    const Array own = positions(x.shape());
    const Array found = maximum(searchsorted(sorted, own, Side::Right) - 1, 0);
    return where(elementsAt(sorted, found) == own, elementsAt(part, elementsAt(order, found)), x);
}

} // namespace

Array Array::operator[](const Subscript& at) const
{
    return index({at});
}

Array Array::index(const std::vector<Subscript>& at) const
{
    if (at.size() == 1 && isMask(at[0]) && std::get<Array>(at[0]).rank() == 0)
        return expandDims(*this, 0)[ravel(std::get<Array>(at[0]))];
    if (const Array* mask = wholeMaskIn(*this, at))
        return elementsAt(*this, flatnonzero(*mask));
    const Selection selection(*this, at);
    if (const std::optional<HostArray> known =
            selection.shape.empty() && selection.indices.empty() ? knownValues(*this) : std::nullopt) {
        std::int64_t position = 0;
        for (int axis = 0; axis < rank(); ++axis)
            position = position * shape()[axis] + *selection.maps[axis].offset;
        char* element = static_cast<char*>(known->memory().get()) + position * sizeOf(dtype());
        return HostArray(dtype(), {}, std::shared_ptr<void>(known->memory(), element));
    }
    return pick(asarray(*this), selection);
}

Array& Array::set(const std::vector<Subscript>& at, const Array& part)
{
    Array value = fitted(part, asarray(*this).dtype());
    if (const Array* mask = wholeMaskIn(*this, at); mask && part.rank() == 0)
        return *this = where(*mask, value, *this);
    const Selection selection(*this, at);
    while (value.rank() > std::ssize(selection.shape) && value.length(0) == 1)
        value = value[0];
    value = broadcastTo(value, selection.shape);
    if (value.size() == 0)
        return *this;
    if (!selection.indices.empty())
        return *this =
                   withPositionsReplaced(*this, ravel(pick(positions(shape()), selection)).evaluate(), value);
    if (suitsWritingInPlace(*this, part, selection)) {
        if (!bufferToChange(*this)) // the part may be what holds it
            part.evaluate();
        if (const std::optional<Buffer> buffer = bufferToChange(*this)) {
            const Use use(engineOf({*this, value}));
            writeInto(*buffer, shape(), selection, value);
            return *this = derivedFrom({*this}, storedOn(node_->engine, dtype(), shape(), {*buffer}));
        }
    }
    const auto isPlain = [](const AxisMap& map) { return !map.offset && map.terms.size() == 1; };
    const bool whole =
        selection.shape == shape() && std::all_of(selection.maps.begin(), selection.maps.end(), isPlain);
    return *this = whole ? value : withViewReplaced(*this, selection.maps, value);
}

Array flatnonzero(const Array& x)
{
    const Array flags = concrete(astype(x, DType::Bool));
    if (isOnHost(flags))
        return placesOnHost(flags);
    const Array counts = cumsum(flags);
    const std::int64_t total = x.size() == 0 ? 0 : counts[-1].integer();
    const std::shared_ptr<Engine> engine = engineOf(counts);
    const Buffer buffer = engine->allocate(DType::I64, {total});
    if (total > 0) {
        const auto write = [&](Emitter& emitter) {
            const Element own = *emitter.layOut(counts.shape(), false).flat;
            const Element previous = emitter.read(counts, {.flat = select(own > 0, own - 1, own)});
            const Element before = select(own > 0, previous, own);
            const kernel::BufferId output = emitter.output(DType::I64);
            emitter.loop(emitter.read(counts, {.flat = own}) - before, {}, [&](Element, const Elements&) {
                emitter.write(output, before, own);
                return Emitter::Iteration{};
            });
            return counts.size();
        };
        launchKernel(*engine, {counts}, {buffer}, std::tuple(), 10, write);
    }
    return storedOn(engine, DType::I64, {total}, {buffer});
}

std::vector<Array> nonzero(const Array& x)
{
    if (x.rank() == 0)
        throw InputError("a single number has no axis along which to give places", "Put it in a list.");
    const Array found = flatnonzero(x);
    std::vector<Array> places;
    places.reserve(x.rank());
    for (int axis = 0; axis < x.rank(); ++axis)
        places.push_back(x.rank() == 1 ? found : elementsAt(coordinates(x.shape(), axis), found));
    return places;
}

Array take(const Array& x, const Array& indices, std::int64_t axis)
{
    std::vector<Subscript> at(axisOf(axis, x.rank()), Slice{});
    at.emplace_back(indices.dtype() == DType::Bool ? astype(indices, DType::I64) : indices);
    return x.index(at);
}

Array repeatEach(const Array& x, const Array& counts, std::int64_t axis)
{
    const std::int64_t length = x.length(axisOf(axis, x.rank()));
    if (counts.shape() != Shape{length} || any((counts < 0) | (counts != floor(counts))).item() != 0)
        throw InputError(
            fmt::format("repeat needs one count, or {} of them, each whole and from 0 up", length));
    if (length == 0)
        return x;
    const Array ends = cumsum(fitted(counts, DType::I64));
    return take(x, searchsorted(ends, positions({ends[-1].integer()}), Side::Right), axis);
}

Array elementsAt(const Array& x, const Array& positions)
{
    return gathered(ElementsAt{positions.rank() <= 1}, {x.dtype(), positions.shape()},
                    {x, astype(positions, DType::I64)}, {2, 4});
}

} // namespace tessera::array
