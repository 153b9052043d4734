// Element-wise work in a nest. A function is traced on single numbers, so it has the types and the arithmetic
// that it has anywhere else.
#include "core/array/ops/elementwise.h"
#include "core/array/graph/trace.h"
#include "core/array/nests/strip.h"
#include "core/array/ops/operation.h"
#include "core/base/error.h"

#include <algorithm>

namespace tessera::nest {
namespace {

using array::Arrays;
using array::Recording;
using kernel::Op;

constexpr double largestPlain = 9e18; // safely within an i64

struct BoundedElement {
    Element value;
    Bounds bounds{};
};
using BoundedElements = std::vector<BoundedElement>;

// A step on integers: the bounds of its result and, if that can wrap around, its value as a real.
struct IntegerStep {
    Bounds bounds{};
    std::optional<Element> estimate{};
};

IntegerStep integerStepOf(const array::Primitive& primitive, const BoundedElements& x)
{
    const std::string_view name = primitive.name();
    const Bounds a = x.front().bounds;
    const Bounds b = x.back().bounds;
    const Element p = cast(x.front().value, DType::F64);
    const Element q = cast(x.back().value, DType::F64);
    if (name == "add")
        return {a + b, p + q};
    if (name == "subtract")
        return {a - b, p - q};
    if (name == "multiply")
        return {a * b, p * q};
    if (name == "negative")
        return {Bounds{0, 0} - a, p};
    if (name == "abs")
        return {{0, a.size()}, p};
    if (const auto* whole = primitive.as<array::WholePower>()) {
        const double most = std::pow(a.size(), whole->n);
        return {{a.low >= 0 ? 0 : -most, most}, wholePower(p, whole->n)};
    }
    if (name == "floor_divide")
        return {a.low >= 0 && b.low >= 1 ? Bounds{0, std::ceil(a.high / b.low)} : Bounds{-a.size(), a.size()},
                p};
    if (name == "mod" && b.low >= 1)
        return {{0, b.high - 1}};
    if (name == "minimum")
        return {{std::min(a.low, b.low), std::min(a.high, b.high)}};
    if (name == "maximum")
        return {{std::max(a.low, b.low), std::max(a.high, b.high)}};
    return {};
}

// A plain integer that would wrap around is a fault, and so is a check that fails.
BoundedElement emitStep(Nest& nest, const Recording::Step& step, const BoundedElements& operands,
                        const std::optional<Element>& plain)
{
    const array::Primitive& primitive = *step.operation.primitive;
    if (primitive.name() == "check") {
        nest.guard(operands[1].value);
        return operands[0];
    }
    if (primitive.traits.form != array::Primitive::Form::Map)
        throw Unsuited();
    Elements elements;
    for (const BoundedElement& operand : operands)
        elements.push_back(operand.value);
    const Element value = primitive.map(nest.emitter, elements);

    const array::ArrayType& type = step.operation.results[0];
    if (type.dtype != DType::I64 && type.dtype != DType::I32)
        return {value};
    const double largest = type.dtype == DType::I32 ? INT32_MAX : largestPlain;
    const IntegerStep found = integerStepOf(primitive, operands);
    if (found.bounds.size() <= 0x1p52 && found.bounds.size() <= largest)
        return {value, found.bounds};
    if (found.estimate && found.bounds.size() > largest && (type.weak || plain)) {
        const Element fits = magnitude(*found.estimate) < largest;
        nest.guard(type.weak ? fits : fits | ~*plain);
    }
    return {value};
}

bool isInteger(const Strip& x)
{
    return !isInexact(x.dtype);
}

// A plain integer that an i32 cannot hold would widen the result.
void requireNarrowIntegers(Nest& nest, const Strips& operands)
{
    if (std::ranges::count(operands, DType::I32, &Strip::dtype) == 0)
        return;
    for (const Strip& x : operands)
        if (x.isPlainInteger() && x.bounds.size() > INT32_MAX && !constantOf(x))
            nest.guard((x.number() >= -INT32_MAX) & (x.number() < 0x1p31));
}

// The function of the operands that are not constants, followed by the numbers that it uses.
struct TracedFunction {
    array::SharedRecording recording;
    Strips inputs;
};

TracedFunction tracedOn(Nest& nest, const std::function<Array(const Arrays&)>& function,
                        const Strips& operands)
{
    TracedFunction found;
    std::vector<array::ArrayType> types;
    for (const Strip& x : operands)
        if (!constantOf(x)) {
            found.inputs.push_back(x);
            types.push_back({x.dtype, {}, x.weak, 1});
        }
    const array::ArrayFunction call = [&](const Arrays& placeholders) {
        Arrays arguments;
        auto next = placeholders.begin();
        for (const Strip& x : operands)
            arguments.push_back(constantOf(x) ? *constantOf(x) : *next++);
        return Arrays{function(arguments)};
    };
    const array::Recorded recorded = traced(types, call, array::Trace::Purpose::Operator);
    found.recording = recorded.function;
    for (const Array& capture : recorded.captures) {
        if (capture.rank() > 0)
            throw Unsuited();
        found.inputs.push_back(imported(nest, capture, true));
    }
    return found;
}

Element is(Element plainness, Plainness kind)
{
    return plainness == static_cast<int>(kind);
}

// The type that the function gives while each widened operand is as narrow as it can be.
array::ArrayType narrowestResultOf(Nest& nest, const std::function<Array(const Arrays&)>& function,
                                   Strips operands)
{
    for (Strip& x : operands)
        if (x.widened) {
            x.dtype = typeOf(x.widened->narrowest);
            x.weak = true;
        }
    return tracedOn(nest, function, operands).recording->resultTypes()[0];
}

// The work is done in the wide types. That stands for the narrow ones if the result has one type either way,
// or if it is a plain number that the wide type holds, and then it is widened too. Otherwise they are a
// fault.
std::optional<Widened> widenedResultOf(Nest& nest, const std::function<Array(const Arrays&)>& function,
                                       const Strips& operands, const array::ArrayType& type)
{
    const auto first = std::ranges::find_if(operands, [](const Strip& x) { return x.widened.has_value(); });
    if (first == operands.end())
        return std::nullopt;
    const array::ArrayType narrowest = narrowestResultOf(nest, function, operands);
    if (narrowest.dtype == type.dtype && narrowest.weak == type.weak)
        return std::nullopt;

    const auto isUnlike = [&](const Strip& x) {
        return x.rank() > 0 || (x.widened && !x.weak && x.dtype != type.dtype && type.dtype != DType::Bool);
    };
    const bool held = narrowest.weak && plainnessOf(narrowest.dtype) <= plainnessOf(type.dtype);
    if (!held || std::ranges::any_of(operands, isUnlike)) {
        for (const Strip& x : operands)
            settled(nest, x);
        return std::nullopt;
    }
    Widened result{plainnessOf(narrowest.dtype),
                   nest.count(static_cast<int>(plainnessOf(narrowest.dtype))).value};
    for (const Strip& x : operands)
        result.now = minimum(maximum(result.now, x.plainness()),
                             result.now.like(static_cast<int>(plainnessOf(type.dtype))));
    for (const Strip& x : operands)
        result.now = select(is(x.plainness(), Plainness::None), x.plainness(), result.now);
    return result;
}

// A plain integer does not round, and a plain real is an f64.
void guardWidened(Nest& nest, const Strip& x)
{
    const bool single = partOf(x.dtype) == Type::F32;
    if (isInexact(x.dtype))
        nest.guard(~is(x.plainness(), Plainness::Integer) |
                   (magnitude(x.number().realPart()) < (single ? 0x1p24 : 0x1p53)));
    if (single)
        nest.guard(x.plainness() < static_cast<int>(Plainness::Real));
}

Lengths commonShapeOf(Nest& nest, const Strips& operands)
{
    Lengths shape;
    for (const Strip& x : operands) {
        if (x.rank() > std::ssize(shape))
            shape.insert(shape.begin(), x.shape.size() - shape.size(), nest.count(1));
        for (auto common = shape.end() - x.rank(); const Count& length : x.shape) {
            if (length.fixed() != 1)
                *common = common->fixed() == 1 ? length : sameLength(nest, *common, length);
            ++common;
        }
    }
    return shape;
}

// Takes the mask off the operands that have one, and gives one of them. All arrays must have the same.
std::optional<Strip> takeMasks(Strips& operands)
{
    const auto found = std::ranges::find_if(operands, [](const Strip& x) { return x.mask != nullptr; });
    if (found == operands.end())
        return std::nullopt;
    Strip masked = *found;
    for (Strip& x : operands) {
        if (x.rank() > 0 && (!x.mask || x.maskName != masked.maskName))
            throw Unsuited();
        x.mask = nullptr;
    }
    return masked;
}

bool isRepeatedIn(const Strip& x, const Lengths& shape)
{
    const auto isLong = [](const Count& length) { return length.fixed() != 1; };
    return std::ranges::count_if(x.shape, isLong) < std::ranges::count_if(shape, isLong);
}

} // namespace

Strip combined(Nest& nest, DType type, Strips operands, std::function<Element(const Elements&)> combine,
               double cost)
{
    constexpr double costliest = 400; // which also bounds the code, where a part is used again and again
    const std::optional<Strip> masked = takeMasks(operands);
    Strip result{.dtype = type, .shape = commonShapeOf(nest, operands)};
    Formula formula{.combine = std::move(combine), .cost = cost};
    for (Strip& x : operands) {
        result.picture |= x.picture;
        if (x.formula->cost > (isRepeatedIn(x, result.shape) ? 3 : costliest))
            x = stored(nest, x);
        formula.parts.push_back(broadcastTo(nest, x, result.shape).formula);
        formula.cost += x.formula->cost;
    }
    nest.charge(cost);
    result.formula = std::make_shared<Formula>(std::move(formula));
    if (masked) {
        result.mask = masked->mask;
        result.maskName = masked->maskName;
    }
    return result.rank() == 0 ? withAxes(nest, result, {}) : result;
}

Strip mapped(Nest& nest, const std::function<Array(const Arrays&)>& function, const Strips& operands)
{
    requireNarrowIntegers(nest, operands);
    const TracedFunction own = tracedOn(nest, function, operands);
    const array::ArrayType type = own.recording->resultTypes()[0];
    if (!type.shape.empty())
        throw Unsuited();

    const std::optional<Widened> widened = widenedResultOf(nest, function, operands, type);
    const std::optional<Element> plain =
        widened ? std::optional(~is(widened->now, Plainness::None)) : std::nullopt;
    const auto emit = [&nest, recording = own.recording, plain](BoundedElements inputs) {
        return recording->walk<BoundedElement>(std::move(inputs),
                                               [&](const Recording::Step& step, const BoundedElements& x) {
                                                   return BoundedElements{emitStep(nest, step, x, plain)};
                                               })[0];
    };

    if (std::ranges::any_of(operands, [](const Strip& x) { return x.rank() > 0; })) {
        const auto onElements = [emit](const Elements& elements) {
            BoundedElements inputs;
            for (const Element& element : elements)
                inputs.push_back({element});
            return emit(std::move(inputs)).value;
        };
        return combined(nest, type.dtype, own.inputs, onElements, own.recording->effort().cost - 1);
    }

    BoundedElements inputs;
    for (const Strip& x : own.inputs)
        inputs.push_back({x.number(), x.bounds});
    nest.charge(own.recording->effort().cost);
    const BoundedElement found = emit(std::move(inputs));
    Strip result = numberOf(found.value, type.weak, found.bounds);
    result.widened = widened;
    if (widened)
        guardWidened(nest, result);
    return result;
}

Strip settled(Nest& nest, Strip x)
{
    if (x.widened)
        nest.guard(is(x.widened->now, plainnessOf(x.dtype, x.weak)));
    x.widened.reset();
    return x;
}

Strip fitted(Nest& nest, const Strip& x, DType type)
{
    if (x.dtype == type && !x.weak && !x.widened)
        return x;
    // The tracing takes a plain integer for a small one.
    Strip strong = x;
    strong.weak = false;
    strong.widened.reset();
    return mapped(nest, [type](const Arrays& own) { return array::fitted(own[0], type); }, {strong});
}

// The sign of an integer exponent decides the type, so one that is not fixed is taken to be from 0 up.
Strip power(Nest& nest, const Strip& x, const Strip& y)
{
    const auto raise = [](const Arrays& own) { return pow(own[0], own[1]); };
    const auto mayBeInteger = [](const Strip& n) {
        return isInteger(n) || (n.widened && n.widened->narrowest < Plainness::Real);
    };
    if (!mayBeInteger(x) || !mayBeInteger(y) || constantOf(y))
        return mapped(nest, raise, {x, y});
    if (!isInteger(x) || !isInteger(y))
        return mapped(nest, raise, {settled(nest, x), settled(nest, y)});
    if (x.rank() > 0 || y.rank() > 0)
        throw Unsuited();

    Strip result = mapped(nest, [](const Arrays& own) { return own[0] * 0 + own[1] * 0 + 1; }, {x, y});
    const Element exponent = cast(y.number(), DType::I64);
    nest.guard(exponent >= 0);
    if (result.weak || result.widened) {
        const Element estimate = call(Op::Pow, cast(x.number(), DType::F64), cast(exponent, DType::F64));
        nest.guard(magnitude(estimate) < (result.dtype == DType::I32 ? INT32_MAX : largestPlain));
    }

    const Element product = nest.local(result.dtype);
    const Element square = nest.local(result.dtype);
    const Element bits = nest.local(DType::I64);
    nest.set(product, result.number());
    nest.set(square, cast(x.number(), result.dtype));
    nest.set(bits, exponent);
    nest.builder().endless([&](Nest::Label label) {
        const Element rest = nest.get(bits);
        const Element factor = nest.get(square);
        nest.leave(label, rest == 0);
        nest.set(product, nest.get(product) * select((rest & rest.like(1)) == 1, factor, factor.like(1)));
        nest.set(square, factor * factor);
        nest.set(bits, call(Op::ShiftRight, rest, rest.like(1)));
    });
    result.formula = numberOf(nest.get(product), false).formula;
    result.bounds = {};
    return result;
}

Strip shifted(Nest& nest, const Strip& x, const Strip& count, bool left)
{
    const auto shift = [left](const Arrays& own) { return left ? own[0] << own[1] : own[0] >> own[1]; };
    const auto mayBePlain = [](const Strip& n) { return isInteger(n) && (n.weak || n.widened); };
    if (!mayBePlain(x) || !mayBePlain(count) || x.dtype == DType::I32 || count.dtype == DType::I32)
        return mapped(nest, shift, {settled(nest, x), settled(nest, count)});

    // Plain integers shift as those of an array do, as long as no bit is lost on the left.
    const Strip steps = numberOf(cast(count.number(), DType::I64), false);
    const Strip bits = numberOf(cast(x.number(), DType::I64), false);
    nest.guard(steps.number() >= 0);
    Strip result = mapped(nest, shift, {bits, steps});
    if (left)
        nest.guard(
            mapped(nest, [](const Arrays& own) { return own[0] >> own[1]; }, {result, steps}).number() ==
            bits.number());
    const Strip model = mapped(nest, [](const Arrays& own) { return own[0] * 0 + own[1] * 0; }, {x, count});
    result.weak = model.weak;
    result.widened = model.widened;
    return result;
}

} // namespace tessera::nest
