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
                        bool perhapsPlain)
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
    if (found.estimate && found.bounds.size() > largest && (type.weak || perhapsPlain))
        nest.guard(magnitude(*found.estimate) < largest);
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

    const auto mayBePlain = [](const Strip& x) { return x.isPlainInteger() || x.perhapsPlain; };
    const bool perhapsPlain =
        std::ranges::all_of(operands, mayBePlain) && std::ranges::any_of(operands, &Strip::perhapsPlain);
    const auto emit = [&nest, recording = own.recording, perhapsPlain](BoundedElements inputs) {
        return recording->walk<BoundedElement>(
            std::move(inputs), [&](const Recording::Step& step, const BoundedElements& x) {
                return BoundedElements{emitStep(nest, step, x, perhapsPlain)};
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
    result.perhapsPlain = perhapsPlain && type.dtype != DType::Bool;
    if (result.perhapsPlain && isInexact(type.dtype))
        nest.guard(~(magnitude(found.value) >= (partOf(type.dtype) == Type::F32 ? 0x1p24 : 0x1p53)));
    return result;
}

Strip fitted(Nest& nest, const Strip& x, DType type)
{
    if (x.dtype == type && !x.weak)
        return x;
    // The tracing takes a plain integer for a small one.
    Strip strong = x;
    strong.weak = strong.perhapsPlain = false;
    return mapped(nest, [type](const Arrays& own) { return array::fitted(own[0], type); }, {strong});
}

// The sign of an integer exponent decides the type, so one that is not fixed is taken to be from 0 up.
Strip power(Nest& nest, const Strip& x, const Strip& y)
{
    if (!isInteger(x) || !isInteger(y) || constantOf(y))
        return mapped(nest, [](const Arrays& own) { return pow(own[0], own[1]); }, {x, y});
    if (x.rank() > 0 || y.rank() > 0)
        throw Unsuited();

    Strip result = mapped(nest, [](const Arrays& own) { return own[0] * 0 + own[1] * 0 + 1; }, {x, y});
    const Element exponent = cast(y.number(), DType::I64);
    nest.guard(exponent >= 0);
    if (result.weak || result.perhapsPlain) {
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
    const auto mayBePlain = [](const Strip& n) { return isInteger(n) && (n.weak || n.perhapsPlain); };
    if (!mayBePlain(x) || !mayBePlain(count))
        return mapped(nest, shift, {x, count});
    if (x.dtype == DType::I32 || count.dtype == DType::I32)
        throw Unsuited();

    // Plain integers shift as those of an array do, as long as no bit is lost on the left.
    const Strip steps = numberOf(cast(count.number(), DType::I64), false);
    const Strip bits = numberOf(cast(x.number(), DType::I64), false);
    nest.guard(steps.number() >= 0);
    Strip result = mapped(nest, shift, {bits, steps});
    if (left)
        nest.guard(
            mapped(nest, [](const Arrays& own) { return own[0] >> own[1]; }, {result, steps}).number() ==
            bits.number());
    result.weak = x.weak && count.weak;
    result.perhapsPlain = !result.weak;
    return result;
}

} // namespace tessera::nest
