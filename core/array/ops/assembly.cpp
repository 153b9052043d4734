#include "core/array/ops/assembly.h"

#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/scatter.h"
#include "core/array/runtime/fusion.h"
#include "core/array/runtime/outline.h"

#include <fmt/format.h>

#include <cstring>

namespace tessera::array {
namespace {

// So that a list of numbers needs no kernel.
std::optional<Array> joinedOnHost(const Arrays& parts, DType type, const Shape& shape)
{
    constexpr std::int64_t most = 1 << 20;
    if (elementCount(shape) > most)
        return std::nullopt;
    std::vector<HostArray> known;
    for (const Array& part : parts) {
        std::optional<HostArray> values = knownValues(part.rank() == 0 ? astype(part, type) : part);
        if (!values || (values->dtype() != type && !isInexact(type)))
            return std::nullopt;
        known.push_back(*std::move(values));
    }
    const HostArray result(type, shape);
    withDType(type, [&]<class T>(T) {
        auto next = result.elements<T>().begin();
        for (const HostArray& values : known)
            if (values.dtype() == type)
                next = std::copy_n(values.elements<T>().begin(), values.size(), next);
            else
                for (std::int64_t k = 0; k < values.size(); ++k) {
                    if constexpr (std::is_arithmetic_v<T>)
                        *next++ = static_cast<T>(values.at(k).real());
                    else
                        *next++ = T(values.at(k));
                }
    });
    return derivedFrom(parts, storedOn(engineOf(parts), type, shape, {.host = result}));
}

// Each element reads all the parts, and keeps one.
struct JoinInKernel {
    static constexpr std::string_view name = "concatenate";
    DType type;
    int axis;
    int count;

    auto attributes() const { return std::tie(type, axis); }

    Element gather(Site& site) const
    {
        Elements axes = site.axes();
        Element place = axes[axis];
        Element result = site.fixed(0, type);
        for (int k = 0; k < count; ++k) {
            const Element length = site.length(site.operand(k).shape()[axis]);
            const Element inside = (place >= 0) & (place < length);
            axes[axis] = select(inside, place, site.fixed(0));
            result = select(inside, cast(site.read(k, axes), type), result);
            place = place - length;
        }
        return result;
    }
};

Array joinedByCopying(const Arrays& parts, DType type, const Shape& shape, int axis)
{
    const std::shared_ptr<Engine> engine = engineOf(parts);
    const Buffer buffer = engine->allocate(type, shape);
    std::int64_t offset = 0;
    for (const Array& part : parts) {
        const double cost = prepareToRead({part});
        const auto write = [&](Emitter& emitter) {
            const Position at = emitter.layOut(part.shape(), true);
            Elements axes = emitter.axesOf(at, part.shape());
            axes[axis] = axes[axis] + emitter.given({offset}, 0);
            const Element value = cast(emitter.read(part, at), type);
            emitter.write(emitter.output(type), emitter.flatOf({.axes = axes}, shape), value);
            return part.size();
        };
        launchKernel(*engine, {part}, {buffer}, std::tie(type, shape, axis), cost, write, {offset});
        offset += part.shape()[axis];
    }
    return derivedFrom(parts, storedOn(engine, type, shape, {buffer}));
}

// Of parts that are not empty.
struct Join {
    static constexpr std::string_view name = "concatenate";
    static constexpr bool rearranges = true;
    DType type;
    Shape shape;
    int axis;

    auto attributes() const { return std::tie(type, axis); }

    Array run(const Arrays& parts) const
    {
        constexpr int mostInOneKernel = 16;
        if (const std::optional<Array> known = axis == 0 ? joinedOnHost(parts, type, shape) : std::nullopt)
            return *known;
        if (std::ssize(parts) > mostInOneKernel)
            return joinedByCopying(parts, type, shape, axis);
        const auto count = static_cast<int>(parts.size());
        return gathered(JoinInKernel{type, axis, count}, {type, shape}, {parts.begin(), parts.end()},
                        {6 * count, 3.0 * count});
    }

    Array batched(const Batch& batch) const
    {
        Arrays parts;
        for (int k = 0; k < std::ssize(batch.operands); ++k)
            parts.push_back(astype(batch.whole(k), type));
        return concatenate(parts, axis + 1);
    }

    Cotangents pullbacks(const Reverse& reverse) const
    {
        Cotangents found(reverse.operands.size());
        std::int64_t start = 0;
        for (std::size_t k = 0; k < found.size(); ++k) {
            const std::int64_t stop = start + reverse.operands[k].shape()[axis];
            if (reverse.wanted[k])
                found[k] = sliceAlong(reverse.g(), axis, {start, stop});
            start = stop;
        }
        return found;
    }

    Terms series(const SeriesCall& call) const
    {
        const std::int64_t rows = elementCount({shape.begin(), shape.begin() + axis});
        Terms joined;
        for (std::int64_t row = 0; row < rows; ++row)
            for (const TermArray& part : call.operands) {
                const std::int64_t width = std::ssize(part.elements) / rows;
                joined.insert(joined.end(), part.elements.begin() + row * width,
                              part.elements.begin() + (row + 1) * width);
            }
        return joined;
    }
};

// By a shift from 0 up to the length.
struct Roll {
    static constexpr std::string_view name = "roll";
    static constexpr bool rearranges = true;
    int axis;
    std::int64_t shift;

    auto attributes() const { return std::tie(axis, shift); }
    void outline(std::string& key) const { appendKey(key, axis); }
    Givens givens() const { return {shift}; }
    Array batched(const Batch& batch) const { return roll(batch.operands[0], shift, axis + 1); }
    Array pullback(const Reverse& reverse, int) const { return roll(reverse.g(), -shift, axis); }

    Element gather(Site& site) const
    {
        Elements axes = site.axes();
        const Element place = axes[axis] - site.given(0);
        axes[axis] = select(place < 0, place + site.length(site.operand(0).shape()[axis]), place);
        return site.read(0, std::move(axes));
    }
};

DType typeOfParts(const Arrays& parts)
{
    if (parts.empty())
        throw InputError("there is nothing to join", "Give at least one array.");
    Arrays all = parts;
    all.push_back(asarray(false)); // so that plain numbers take the engine's precision
    return commonType(all);
}

// A vector stands for a square matrix with it in each row.
Shape matrixShapeOf(const Array& x)
{
    return {x.length(x.rank() == 1 ? 0 : -2), x.length(-1)};
}

// Where a place outside an axis leads. Margins that are short need no division, and stay vector loads.
Element foldedPlace(Element place, Element length, Padding mode, bool near)
{
    const Element last = length - 1;
    if (mode == Padding::Constant || mode == Padding::Edge)
        return select(place < 0, place.like(0), select(last < place, last, place));
    if (mode == Padding::Wrap)
        return near ? select(place < 0, place + length, select(last < place, place - length, place))
                    : modulo(place, length);
    const Element mirror = mode == Padding::Reflect ? last + last : last + length; // twice its place
    const Element period = mode == Padding::Reflect ? mirror : length + length;
    place = near ? select(place < 0, mirror - period - place, place) : modulo(place, period);
    return select(last < place, mirror - place, place);
}

Array paddedWith(const Array& x, const std::vector<Margin>& margins, Padding mode, const Array& filler);

// The second operand lies outside if the mode is Constant. It broadcasts against the result.
struct Pad {
    static constexpr std::string_view name = "pad";
    static constexpr bool rearranges = true;
    std::vector<Margin> margins;
    Padding mode;

    auto attributes() const { return std::tie(margins, mode); }

    Element gather(Site& site) const
    {
        Elements axes = site.axes();
        Element inside = site.fixed(1, DType::Bool);
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const auto [before, after] = margins[axis];
            if (before + after == 0)
                continue;
            const std::int64_t n = site.operand(0).shape()[axis];
            const Element place = axes[axis] - site.integer(before);
            inside = inside & (place >= 0) & (place < site.length(n));
            axes[axis] = foldedPlace(place, site.length(n), mode, std::max(before, after) < n);
        }
        const Element own = site.read(0, std::move(axes));
        return mode == Padding::Constant ? select(inside, own, site.readHere(1)) : own;
    }

    Array batched(const Batch& batch) const
    {
        std::vector<Margin> all = margins;
        all.insert(all.begin(), Margin());
        return paddedWith(batch.whole(0), all, mode, batch.aligned(1, static_cast<int>(margins.size())));
    }

    std::optional<Array> pullback(const Reverse& reverse, int k) const
    {
        const Array& g = reverse.g();
        const Shape& shape = reverse.operands[0].shape();
        if (mode != Padding::Constant)
            return k == 0 ? std::optional(scatteredBack(g, pad(positions(shape), margins, mode), shape))
                          : std::nullopt;
        if (k == 1)
            return where(pad(ones(shape, DType::Bool), margins), 0, g);
        std::vector<Subscript> inside;
        inside.reserve(shape.size());
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            inside.emplace_back(Slice{margins[axis].before, margins[axis].before + shape[axis]});
        return g.index(inside);
    }
};

Array paddedWith(const Array& x, const std::vector<Margin>& margins, Padding mode, const Array& filler)
{
    Shape shape = x.shape();
    for (int axis = 0; axis < x.rank(); ++axis)
        shape[axis] += margins[axis].before + margins[axis].after;
    return gathered(Pad{margins, mode}, {x.dtype(), std::move(shape)}, {x, filler}, {16 * x.rank(), 12});
}

// The array repeated along new axes of these lengths, each of which then joins the axis after it or before
// it.
Array spreadAlongNewAxes(const Array& x, const Shape& counts, bool before)
{
    Shape own;
    Shape spread;
    Shape joined;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const std::int64_t length = x.shape()[axis];
        joined.push_back(elementCount({counts[axis], length}));
        own.push_back(length);
        spread.push_back(length);
        if (counts[axis] != 1) {
            own.insert(own.end() - before, 1);
            spread.insert(spread.end() - before, counts[axis]);
        }
    }
    return reshape(broadcastTo(reshape(x, std::move(own)), spread), std::move(joined));
}

} // namespace

Array concatenate(const Arrays& parts, std::int64_t axis)
{
    const DType type = typeOfParts(parts);
    Shape shape = parts[0].shape();
    if (shape.empty())
        throw InputError("a single number has no axis to join along", "Put it in a list, or use stack.");
    const int along = axisOf(axis, parts[0].rank());
    shape[along] = 0;
    Arrays filled;
    for (const Array& part : parts) {
        Shape others = part.shape();
        if (others.size() == shape.size())
            others[along] = shape[along];
        if (others != shape)
            throw InputError(fmt::format("shapes {} and {} cannot be joined along axis {}",
                                         describe(parts[0].shape()), describe(part.shape()), along),
                             "All the other lengths must be equal.");
        shape[along] += part.shape()[along];
        if (elementCount(shape) > 0 && part.size() > 0)
            filled.push_back(part);
    }
    if (filled.empty())
        return HostArray(type, shape);
    if (filled.size() == 1)
        return astype(filled[0], type);
    return routine(Join{type, shape, along}, {{type, shape}}, filled)[0];
}

Array stack(const Arrays& parts, std::int64_t axis)
{
    const DType type = typeOfParts(parts);
    for (const Array& part : parts)
        if (part.shape() != parts[0].shape())
            throw InputError("shapes " + describe(parts[0].shape()) + " and " + describe(part.shape()) +
                                 " do not match",
                             "Give every item of a list or a stack one shape.");
    Shape shape = parts[0].shape();
    const int along = axisOf(axis, parts[0].rank() + 1);
    shape.insert(shape.begin() + along, std::ssize(parts));
    if (const std::optional<Array> known = along == 0 ? joinedOnHost(parts, type, shape) : std::nullopt)
        return *known;
    Arrays layers;
    layers.reserve(parts.size());
    for (const Array& part : parts)
        layers.push_back(expandDims(part.rank() == 0 ? astype(part, type) : part, along));
    return concatenate(layers, along);
}

Array roll(const Array& x, std::int64_t shift, std::optional<std::int64_t> axis)
{
    if (!axis)
        return reshape(roll(ravel(x), shift, 0), x.shape());
    const int along = axisOf(*axis, x.rank());
    const std::int64_t n = x.shape()[along];
    if (n <= 1)
        return x;
    return gathered(Roll{along, (shift % n + n) % n}, {x.dtype(), x.shape()}, {x}, {4 + argumentWeight, 2});
}

Array pad(const Array& x, std::vector<Margin> margins, Padding mode, const Array& value)
{
    if (margins.size() == 1)
        margins.resize(x.rank(), Margin(margins[0]));
    if (std::ssize(margins) != x.rank() || value.size() != 1)
        throw InputError(fmt::format("padding shape {} takes one value, and margins for 1 or {} axes",
                                     describe(x.shape()), x.rank()),
                         "Write them as in [[1, 1], [0, 2]].");
    Shape shape = x.shape();
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto [before, after] = margins[axis];
        if (before < 0 || after < 0)
            throw InputError("a margin cannot be negative", "Use a slice to crop.");
        if (shape[axis] == 0 && before + after > 0 && mode != Padding::Constant)
            throw InputError("an empty axis has nothing to pad with", "Pad with a constant.");
        shape[axis] += elementCount({before}) + elementCount({after});
    }
    if (shape == x.shape())
        return x;
    const Array filler = fitted(value, x.dtype());
    if (x.size() == 0)
        return full(shape, reshape(filler, {}));
    return paddedWith(x, margins, mode, reshape(filler, {}));
}

Array tile(const Array& x, Shape counts)
{
    Shape own = x.shape();
    own.insert(own.begin(), std::max(own.size(), counts.size()) - own.size(), 1);
    counts.insert(counts.begin(), own.size() - counts.size(), 1);
    return spreadAlongNewAxes(reshape(asarray(x), own), counts, true);
}

Array repeat(const Array& x, std::int64_t count, std::optional<std::int64_t> axis)
{
    if (!axis)
        return repeat(ravel(x), count, 0);
    Shape counts(x.rank(), 1);
    counts[axisOf(*axis, x.rank())] = count;
    return spreadAlongNewAxes(x, counts, false);
}

Array tril(const Array& x, std::int64_t diagonal)
{
    const Shape matrix = matrixShapeOf(x);
    return where(coordinates(matrix, 1) <= coordinates(matrix, 0) + diagonal, x, false);
}

Array triu(const Array& x, std::int64_t diagonal)
{
    const Shape matrix = matrixShapeOf(x);
    return where(coordinates(matrix, 1) >= coordinates(matrix, 0) + diagonal, x, false);
}

Array diag(const Array& x, std::int64_t offset)
{
    if (x.rank() != 1 && x.rank() != 2)
        throw InputError("diag takes a vector or a matrix, not shape " + describe(x.shape()));
    if (x.rank() == 2)
        return diagonal(x, offset);
    const std::int64_t right = std::max<std::int64_t>(offset, 0);
    const std::int64_t down = -std::clamp<std::int64_t>(offset, -INT64_MAX, 0);
    return pad(triu(tril(x)), {{down, right}, {right, down}});
}

} // namespace tessera::array
