#include "core/array/nests/strip.h"

#include "core/array/graph/copy.h"

#include <algorithm>
#include <numeric>

namespace tessera::nest {
namespace {

SharedFormula formulaAt(Place place)
{
    return std::make_shared<Formula>(Formula{.place = std::move(place)});
}

// The one element of a formula whose places have no axes left.
Element onlyElementOf(Nest& nest, const Formula& formula)
{
    if (formula.number)
        return *formula.number;
    if (const std::optional<Place>& place = formula.place)
        return place->storage ? nest.read(*place->storage, place->start, place->start.like(0), 0)
                              : place->start;
    Elements parts;
    for (const SharedFormula& part : formula.parts)
        parts.push_back(onlyElementOf(nest, *part));
    return formula.combine(parts);
}

Strip importedNumber(Nest& nest, const Array& x, bool fixed)
{
    if (x.node().huge)
        throw Unsuited{true};
    const auto definition = x.node().definition();
    if (const auto* known = definition->as<array::Scalar>(); known && fixed) {
        const auto n = static_cast<double>(isInexact(x.dtype()) ? 0 : known->real.integer);
        return numberOf(nest.emitter.literal(x.dtype(), *known), x.node().weak,
                        isInexact(x.dtype()) ? Bounds() : Bounds{n, n});
    }
    // A load, unlike a read, is done once, before the loops.
    kernel::Builder& builder = nest.builder();
    const kernel::BufferId buffer = nest.input(x)->id;
    const kernel::Value real = builder.load(buffer, builder.i64(0));
    return numberOf(
        {&builder, real, isComplex(x.dtype()) ? builder.load(buffer, builder.i64(1)) : kernel::Value()},
        x.node().weak);
}

} // namespace

Plainness plainnessOf(DType type, bool weak)
{
    return static_cast<Plainness>(weak ? 1 + (type != DType::Bool) + isInexact(type) + isComplex(type) : 0);
}

DType typeOf(Plainness plainness)
{
    constexpr DType types[] = {DType::Bool, DType::I64, DType::F64, DType::C128};
    return types[static_cast<int>(plainness) - 1];
}

Element Strip::plainness() const
{
    return widened ? widened->now
                   : constant(*number().builder, DType::I64, static_cast<int>(plainnessOf(dtype, weak)));
}

double Strip::capacity() const
{
    double most = 1;
    for (const Count& length : shape)
        most *= length.bounds.high;
    return most;
}

bool Strip::reads(const Storage& storage) const
{
    bool found = false;
    forEachPlace(*formula, [&](const Place& place) { found |= place.storage.get() == &storage; });
    return found;
}

Strip numberOf(Element x, bool weak, Bounds bounds)
{
    if (const std::optional<double> n = x.builder->constantOf(x.real); n && !isInexact(x.dtype()))
        bounds = {*n, *n};
    else if (x.dtype() == DType::Bool)
        bounds = {0, 1};
    return {.formula = std::make_shared<Formula>(Formula{.number = x, .cost = 0}),
            .dtype = x.dtype(),
            .weak = weak,
            .bounds = bounds};
}

Strip numberOf(const Count& n)
{
    return numberOf(n.value, true, n.bounds);
}

Strip stripAt(Nest& nest, Place place, Lengths shape)
{
    const DType type = place.storage ? place.storage->type : DType::I64;
    const SharedFormula formula = formulaAt(std::move(place));
    return shape.empty() ? numberOf(onlyElementOf(nest, *formula), false)
                         : Strip{formula, type, std::move(shape)};
}

Strip imported(Nest& nest, const Array& x, bool fixed)
{
    if (x.rank() == 0)
        return importedNumber(nest, x, fixed);
    Lengths shape;
    for (const std::int64_t length : x.shape())
        shape.push_back(nest.count(length));

    // An array of one number, as zeros() makes, need not be stored.
    const auto definition = x.node().definition();
    const bool isFilled = definition->madeBy<array::Copy>() && definition->operands[0].array.rank() == 0 &&
                          definition->operands[0].array.dtype() == x.dtype() && !x.node().trace;
    Strip whole = isFilled
                      ? broadcastTo(nest, importedNumber(nest, definition->operands[0].array, false), shape)
                      : stripAt(nest, {nest.input(x), nest.count(0).value, stepsFor(shape)}, shape);
    whole.picture = x.node().fromPicture;
    return whole;
}

std::optional<Array> constantOf(const Strip& x)
{
    if (x.rank() > 0)
        return std::nullopt;
    const Element number = x.number();
    const std::optional<kernel::Cell> real = number.builder->cellOf(number.real);
    const std::optional<kernel::Cell> imag =
        number.imag ? number.builder->cellOf(number.imag) : kernel::Cell{};
    return real && imag && !x.widened ? std::optional(array::scalarOf(x.dtype, {*real, *imag}, x.weak))
                                      : std::nullopt;
}

Count countOf(Nest& nest, const Strip& x)
{
    constexpr double largest = 0x1p52;
    if (x.rank() > 0 || isComplex(x.dtype))
        throw Unsuited();
    Count n{cast(x.number(), DType::I64), x.bounds};
    if (isInexact(x.dtype))
        nest.guard(cast(n.value, x.dtype) == x.number());
    if (n.bounds.size() > largest) {
        nest.guard((n.value > -largest) & (n.value < largest));
        n.bounds = {std::clamp(n.bounds.low, -largest, largest),
                    std::clamp(n.bounds.high, -largest, largest)};
    }
    return n.fixed() ? n.like(*n.fixed()) : n;
}

Shape stepsFor(const Lengths& shape)
{
    Shape steps(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;)
        steps[axis - 1] = steps[axis] * static_cast<std::int64_t>(shape[axis].bounds.high);
    return steps;
}

void forEachPlace(const Formula& formula, const std::function<void(const Place&)>& visit)
{
    if (formula.place)
        visit(*formula.place);
    for (const SharedFormula& part : formula.parts)
        forEachPlace(*part, visit);
}

SharedFormula withPlaces(const SharedFormula& formula,
                         const std::function<SharedFormula(const Place&)>& replace)
{
    if (formula->parts.empty())
        return formula->place ? replace(*formula->place) : formula;
    const auto changed = std::make_shared<Formula>(*formula);
    for (SharedFormula& part : changed->parts)
        part = withPlaces(part, replace);
    return changed;
}

Strip viewOf(Nest& nest, const Strip& x, Lengths shape, const std::function<void(Place&)>& change)
{
    if (x.mask)
        throw Unsuited();
    const SharedFormula formula = withPlaces(x.formula, [&](Place place) {
        change(place);
        return formulaAt(std::move(place));
    });
    if (shape.empty())
        return numberOf(onlyElementOf(nest, *formula), false);
    return {.formula = formula, .dtype = x.dtype, .shape = std::move(shape), .picture = x.picture};
}

Strip withAxes(Nest& nest, const Strip& x, const std::vector<int>& axes)
{
    Lengths shape;
    for (const int axis : axes)
        shape.push_back(axis < 0 ? nest.count(1) : x.shape[axis]);
    return viewOf(nest, x, std::move(shape), [&](Place& place) {
        Shape steps;
        for (const int axis : axes)
            steps.push_back(axis < 0 ? 0 : place.steps[axis]);
        place.steps = std::move(steps);
    });
}

Strip withNewAxis(Nest& nest, const Strip& x, int axis)
{
    std::vector<int> axes(x.rank());
    std::iota(axes.begin(), axes.end(), 0);
    axes.insert(axes.begin() + axis, -1);
    return withAxes(nest, x, axes);
}

Strip broadcastTo(Nest& nest, const Strip& x, const Lengths& shape)
{
    const int added = static_cast<int>(shape.size()) - x.rank();
    if (added < 0)
        throw Unsuited();
    if (shape.empty())
        return x;
    for (int axis = 0; axis < x.rank(); ++axis)
        if (x.shape[axis].fixed() != 1)
            sameLength(nest, x.shape[axis], shape[added + axis]);
    return viewOf(nest, x, shape, [&](Place& place) {
        for (int axis = 0; axis < x.rank(); ++axis)
            place.steps[axis] *= x.shape[axis].fixed() != 1;
        place.steps.insert(place.steps.begin(), added, 0);
    });
}

Count sameLength(Nest& nest, const Count& x, const Count& y)
{
    const std::optional<std::int64_t> difference = fixedDifference(x.value, y.value);
    if (difference.value_or(0) != 0)
        throw Unsuited();
    if (!difference)
        nest.guard(x.value == y.value);
    return y.fixed() || (!x.fixed() && y.bounds.high < x.bounds.high) ? y : x;
}

} // namespace tessera::nest
