// The built-in functions that a compiled loop can call: the element-wise ones, those of the table here, and
// any whose arguments are constants.
#include "core/array/nests/functions.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/views.h"
#include "core/script/loops/operand.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace tessera::array::loops {
namespace {

using nest::Count;
using nest::Lengths;

// It gets one operand for each parameter of the built-in function.
using Translation = std::function<Operand(Nest&, const Operands&)>;
using Translations = std::map<std::string, Translation>;

// The arguments, with what `valueOf` makes of each operand.
Arguments argumentsOf(const Call& call, const std::function<Value(const Operand&)>& valueOf)
{
    Arguments arguments;
    for (const Operand& x : call.positional)
        arguments.positional.push_back(valueOf(x));
    for (const auto& [name, x] : call.named)
        arguments.named.emplace_back(name, valueOf(x));
    return arguments;
}

// Each operand is bound as its own number, within a text that no script can write.
Operands boundTo(const Builtin& function, const Call& call)
{
    Operands given;
    const Arguments tickets = argumentsOf(call, [&](const Operand& x) {
        given.push_back(x);
        return Value(std::string(given.size(), '\n'));
    });

    Operands bound;
    for (const Value& value : function.bind(tickets)) {
        const bool isTicket = value.as<std::string>() && value.text().starts_with('\n');
        bound.push_back(isTicket ? given[value.text().size() - 1] : Operand(value));
    }
    return bound;
}

void requireNone(std::span<const Operand> settings)
{
    if (!std::ranges::all_of(settings, &Operand::isNone))
        throw Unsuited();
}

array::Over overIn(const Operand& axis, const Operand& keep)
{
    return {fixedValueOf(axis).optional(&Value::integers), fixedValueOf(keep).flag()};
}

Count countIn(Nest& nest, const Operand& x)
{
    const std::optional<Value> known = constantOf(x);
    return countOf(nest, known ? nest::imported(nest, known->array(), true) : stripOf(nest, x));
}

Lengths lengthsIn(Nest& nest, const Operand& x)
{
    Lengths shape;
    for (const Operand& length : x.isList() ? itemsOf(nest, x) : Operands{x})
        shape.push_back(countIn(nest, length));
    return shape;
}

Strip unmasked(Nest& nest, const Operand& x)
{
    Strip strip = stripOf(nest, x);
    if (strip.mask)
        throw Unsuited();
    return strip;
}

nest::Strips stripsIn(Nest& nest, const Operand& list)
{
    nest::Strips strips;
    for (const Operand& item : itemsOf(nest, list))
        strips.push_back(unmasked(nest, item));
    if (strips.empty())
        throw Unsuited();
    return strips;
}

Strip typedAs(Nest& nest, const Strip& x, const Operand& type)
{
    return type.isNone() ? asarray(nest, x) : fitted(nest, x, fixedValueOf(type).dtype());
}

Strip filled(Nest& nest, Lengths shape, const Strip& value)
{
    for (Count& length : shape) {
        if (length.bounds.low < 0)
            nest.guard(length.value >= 0);
        length = maximum(length, nest.count(0));
    }
    return broadcastTo(nest, value, shape);
}

Strip filledLike(Nest& nest, const Operand& model, const Strip& value, const Operand& type)
{
    const Strip x = asarray(nest, unmasked(nest, model));
    if (x.picture)
        throw Unsuited();
    return filled(nest, x.shape, fitted(nest, value, type.isNone() ? x.dtype : fixedValueOf(type).dtype()));
}

Operand wholeRange(Nest& nest, const Operands& a)
{
    for (const Operand& bound : std::span(a).first(2))
        if (!bound.isNone() && isInexact(stripOf(nest, bound).dtype))
            throw Unsuited();
    const Count start = a[1].isNone() ? nest.count(0) : countIn(nest, a[0]);
    const Count stop = countIn(nest, a[a[1].isNone() ? 0 : 1]);
    const Array stride = fixedValueOf(a[2]).array();
    if (isInexact(stride.dtype()) || stride.integer() == 0 || std::fabs(stride.item()) > INT32_MAX)
        throw Unsuited();
    const std::int64_t step = stride.integer();
    const Count count = stepsOver(step > 0 ? stop - start : start - stop, nest.count(std::abs(step)));
    return typedAs(nest, stripAt(nest, {nullptr, start.value, {step}}, {count}), a[3]);
}

void addCreation(Translations& table)
{
    for (const auto& [name, value] : {std::pair<std::string, double>{"zeros", 0}, {"ones", 1}}) {
        table[name] = [x = value](Nest& nest, const Operands& a) {
            return filled(nest, lengthsIn(nest, a[0]), typedAs(nest, nest::imported(nest, x, true), a[1]));
        };
        table[name + "_like"] = [x = value](Nest& nest, const Operands& a) {
            return filledLike(nest, a[0], nest::imported(nest, x, true), a[1]);
        };
    }
    table["full"] = [](Nest& nest, const Operands& a) {
        return filled(nest, lengthsIn(nest, a[0]), typedAs(nest, stripOf(nest, a[1]), a[2]));
    };
    table["full_like"] = [](Nest& nest, const Operands& a) {
        return filledLike(nest, a[0], stripOf(nest, a[1]), a[2]);
    };
    table["array"] = table["asarray"] = [](Nest& nest, const Operands& a) {
        return typedAs(nest, stripOf(nest, a[0]), a[1]);
    };
    table["copy"] = [](Nest&, const Operands& a) { return a[0]; };
    table["arange"] = wholeRange;
}

Operand shapeOf(Nest& nest, const Operands& a)
{
    Operands lengths;
    for (const Count& length : unmasked(nest, a[0]).shape)
        lengths.emplace_back(numberOf(length));
    if (lengths.empty())
        throw Unsuited();
    return lengths;
}

Strip reshaped(Nest& nest, const Strip& x, Lengths shape, const Operand& order)
{
    if (fixedValueOf(order).text() != "C" || shape.empty())
        throw Unsuited();
    if (x.rank() == 1 && shape.size() == 1 && shape[0].fixed() == -1)
        return x;
    const Count size = reducedCount(nest, x, {});
    std::int64_t others = 1;
    for (const Count& length : shape)
        others = elementCount({others, std::abs(length.fixed().value_or(1))});
    if (const auto open = std::ranges::find(shape, -1, &Count::fixed); open != shape.end() && others > 0)
        *open = stepsOver(size, nest.count(others));
    return reshape(nest, x, shape);
}

Strip flattened(Nest& nest, const Operand& x)
{
    return reshaped(nest, unmasked(nest, x), {nest.count(-1)}, Value(std::string("C")));
}

Operand transposed(Nest& nest, const Operands& a)
{
    const Strip x = stripOf(nest, a[0]);
    std::vector<int> axes = array::axesOf(fixedValueOf(a[1]).optional(&Value::integers), x.rank());
    if (std::ssize(axes) != x.rank() || x.rank() == 0)
        throw Unsuited();
    if (a[1].isNone())
        std::ranges::reverse(axes);
    return withAxes(nest, x, axes);
}

Operand rolled(Nest& nest, const Operands& a)
{
    const Strip x = unmasked(nest, a[0]);
    if (a[2].isNone() && x.rank() != 1)
        throw Unsuited();
    return roll(nest, x, countIn(nest, a[1]),
                array::axisOf(a[2].isNone() ? 0 : fixedValueOf(a[2]).integer(), x.rank()));
}

Operand stackedUp(Nest& nest, const Operand& list, bool vertically)
{
    nest::Strips parts = stripsIn(nest, list);
    for (Strip& part : parts)
        while (part.rank() < 1 + vertically)
            part = withNewAxis(nest, asarray(nest, part), 0);
    return concatenate(nest, parts, !vertically && parts[0].rank() > 1);
}

Operand differences(Nest& nest, const Operands& a)
{
    requireNone(std::span(a).subspan(3));
    const Strip x = unmasked(nest, a[0]);
    if (fixedValueOf(a[1]).integer() != 1 || x.dtype == DType::Bool)
        throw Unsuited();
    const int axis = array::axisOf(fixedValueOf(a[2]).integer(), x.rank());
    return binary(nest, lang::Operator::Subtract, sliceAlong(nest, x, axis, {.start = nest.count(1)}),
                  sliceAlong(nest, x, axis, {.stop = nest.count(-1)}));
}

void addShaping(Translations& table)
{
    table["len"] = [](Nest& nest, const Operands& a) { return numberOf(lengthOf(nest, a[0])); };
    table["shape"] = shapeOf;
    table["ndim"] = [](Nest& nest, const Operands& a) {
        return numberOf(nest.count(unmasked(nest, a[0]).rank()));
    };
    table["size"] = [](Nest& nest, const Operands& a) {
        return numberOf(
            reducedCount(nest, unmasked(nest, a[0]), fixedValueOf(a[1]).optional(&Value::integers)));
    };
    table["reshape"] = [](Nest& nest, const Operands& a) {
        return reshaped(nest, unmasked(nest, a[0]), lengthsIn(nest, a[1]), a[2]);
    };
    table["ravel"] = table["flatten"] = [](Nest& nest, const Operands& a) {
        return reshaped(nest, unmasked(nest, a[0]), {nest.count(-1)}, a[1]);
    };
    table["transpose"] = transposed;
    table["flip"] = [](Nest& nest, const Operands& a) {
        const Strip x = stripOf(nest, a[0]);
        return flip(nest, x, array::axesOf(fixedValueOf(a[1]).optional(&Value::integers), x.rank()));
    };
    table["roll"] = rolled;
    table["diff"] = differences;
    table["expand_dims"] = [](Nest& nest, const Operands& a) {
        const Strip x = asarray(nest, unmasked(nest, a[0]));
        return withNewAxis(nest, x, array::axisOf(fixedValueOf(a[1]).integer(), x.rank() + 1));
    };
    for (const bool first : {true, false}) {
        table[first ? "vstack" : "hstack"] = [first](Nest& nest, const Operands& a) {
            return stackedUp(nest, a[0], first);
        };
        table[first ? "tril" : "triu"] = [first](Nest& nest, const Operands& a) {
            return triangle(nest, unmasked(nest, a[0]), countIn(nest, a[1]), first);
        };
    }
    table["stack"] = [](Nest& nest, const Operands& a) {
        const nest::Strips parts = stripsIn(nest, a[0]);
        return stack(nest, parts, array::axisOf(fixedValueOf(a[1]).integer(), parts[0].rank() + 1));
    };
    table["concatenate"] = [](Nest& nest, const Operands& a) {
        const nest::Strips parts = stripsIn(nest, a[0]);
        return concatenate(nest, parts, array::axisOf(fixedValueOf(a[1]).integer(), parts[0].rank()));
    };
}

Operand crossProduct(Nest& nest, const Operands& a)
{
    const Strip x = unmasked(nest, a[0]);
    const Strip y = unmasked(nest, a[1]);
    if (fixedValueOf(a[2]).integer() != -1 || x.rank() == 0 || y.rank() == 0 || x.shape.back().fixed() != 3 ||
        y.shape.back().fixed() != 3)
        throw Unsuited();
    const auto turned = [&](const Strip& v, int shift) {
        return roll(nest, v, nest.count(shift), v.rank() - 1);
    };
    return mapped(nest, [](const Arrays& v) { return v[0] * v[1] - v[2] * v[3]; },
                  {turned(x, -1), turned(y, 1), turned(x, 1), turned(y, -1)});
}

void addReductions(Translations& table)
{
    const std::pair<std::string, decltype(&nest::sum)> reductions[] = {
        {"sum", nest::sum}, {"prod", nest::prod},     {"mean", nest::mean},
        {"min", nest::min}, {"max", nest::max},       {"any", nest::any},
        {"all", nest::all}, {"argmin", nest::argmin}, {"argmax", nest::argmax}};
    for (const auto& [name, function] : reductions)
        table[name] = [f = function, exact = name == "sum" || name == "prod"](Nest& nest, const Operands& a) {
            requireNone(std::span(a).subspan(3));
            const Strip x = stripOf(nest, a[0]);
            if (exact && a[0].isList() && !isInexact(x.dtype)) // which may give a plain integer
                throw Unsuited();
            return f(nest, x, overIn(a[1], a[2]));
        };
    table["count_nonzero"] = [](Nest& nest, const Operands& a) {
        return sum(nest, binary(nest, lang::Operator::NotEqual, stripOf(nest, a[0]), numberOf(nest.count(0))),
                   overIn(a[1], a[2]));
    };
    table["norm"] = [](Nest& nest, const Operands& a) {
        requireNone(std::span(a).subspan(1, 1));
        return norm(nest, stripOf(nest, a[0]), overIn(a[2], a[3]));
    };
    for (const bool root : {false, true})
        table[root ? "std" : "var"] = [root](Nest& nest, const Operands& a) {
            const Strip variance =
                var(nest, stripOf(nest, a[0]), overIn(a[1], a[3]), fixedValueOf(a[2]).real());
            return root ? mapped(nest, [](const Arrays& own) { return sqrt(own[0]); }, {variance}) : variance;
        };
    table["dot"] = table["matmul"] = [](Nest& nest, const Operands& a) {
        return matmul(nest, stripOf(nest, a[0]), stripOf(nest, a[1]));
    };
    table["outer"] = [](Nest& nest, const Operands& a) {
        return binary(nest, lang::Operator::Multiply, withNewAxis(nest, flattened(nest, a[0]), 1),
                      flattened(nest, a[1]));
    };
    table["cross"] = crossProduct;
}

// A single number becomes a plain integer.
Operand wholePartOf(Nest& nest, const Operands& a)
{
    const Strip x = stripOf(nest, a[0]);
    if (x.rank() > 0)
        return mapped(nest, [](const Arrays& own) { return astype(own[0], DType::I64); }, {x});
    Strip whole = fitted(nest, x, DType::I64);
    whole.weak = true;
    return whole;
}

// These are element-wise, but look at the values of plain numbers.
void addArithmetic(Translations& table)
{
    const std::pair<std::string, lang::Operator> operators[] = {{"power", lang::Operator::Power},
                                                                {"pow", lang::Operator::Power},
                                                                {"left_shift", lang::Operator::ShiftLeft},
                                                                {"right_shift", lang::Operator::ShiftRight}};
    for (const auto& [name, op] : operators)
        table[name] = [own = op](Nest& nest, const Operands& a) {
            return binary(nest, own, stripOf(nest, a[0]), stripOf(nest, a[1]));
        };
    table["int"] = wholePartOf;
}

const Translations& translations()
{
    static const Translations all = [] {
        Translations table;
        for (const auto add : {addCreation, addShaping, addReductions, addArithmetic})
            add(table);
        return table;
    }();
    return all;
}

// Each step is to have random numbers of its own.
Operand calledOnce(Nest& nest, const Builtin& function, const Call& call)
{
    const std::int64_t draws = nest.engine()->unseededDraws();
    const Value result = function.call(argumentsOf(call, fixedValueOf));
    if (nest.engine()->unseededDraws().exchange(draws) != draws)
        throw Unsuited();
    return result.as<Array>() && !result.isListLike() ? nest::imported(nest, result.array(), true)
                                                      : imported(nest, result, true);
}

Strip calledOnElements(Nest& nest, const Builtin& function, const Call& call)
{
    const auto isNumeric = [](const Operand& x) { return x.as<Strip>() || x.isList(); };
    nest::Strips strips;
    argumentsOf(call, [&](const Operand& x) {
        if (isNumeric(x))
            strips.push_back(stripOf(nest, x));
        return Value();
    });
    const auto onElements = [&](const Arrays& own) {
        auto next = own.begin();
        return function
            .call(argumentsOf(
                call, [&](const Operand& x) { return isNumeric(x) ? Value(*next++) : fixedValueOf(x); }))
            .array();
    };
    return mapped(nest, onElements, strips);
}

} // namespace

bool isElementwise(const std::string& builtin)
{
    static const std::set<std::string> names = [] {
        std::set<std::string> found{"relu", "sigmoid"};
        for (const Builtin& function : elementBuiltins())
            found.insert(function.name());
        found.erase("allclose");
        return found;
    }();
    return names.contains(builtin);
}

Operand called(Nest& nest, const Builtin& function, const Call& call)
{
    const auto isConstant = [](const Operand& x) { return constantOf(x).has_value(); };
    if (std::ranges::all_of(call.positional, isConstant) &&
        std::ranges::all_of(call.named, isConstant, &std::pair<std::string, Operand>::second))
        return calledOnce(nest, function, call);
    if (const auto found = translations().find(function.name()); found != translations().end())
        return found->second(nest, boundTo(function, call));
    if (!isElementwise(function.name()))
        throw Unsuited();
    return calledOnElements(nest, function, call);
}

} // namespace tessera::array::loops
