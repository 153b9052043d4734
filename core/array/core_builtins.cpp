// The built-in functions that make, shape, combine and reduce arrays.

#include "core/array/arrays.h"
#include "core/array/builtins.h"
#include "core/array/node.h"
#include "core/array/plain_integers.h"

#include <numbers>

namespace tessera::array {
namespace {

using Table = std::vector<Builtin>;
using Unary = Array (*)(const Array&);
using Binary = Array (*)(const Array&, const Array&);

Array typed(const Array& x, const Value& type)
{
    return type.isNone() ? asarray(x) : astype(x, type.dtype());
}

std::optional<AxisList> axesIn(const Value& value)
{
    return value.optional(&Value::integers);
}

// A single number becomes a plain integer, as in Python.
Array wholePart(const Array& x)
{
    if (x.rank() > 0 || (x.node().trace && !x.node().weak))
        return astype(x, DType::I64);
    if (isInexact(x.dtype()))
        return plainIntegerOf(x.item());
    return x.node().weak ? x + 0 : Array(x.integer());
}

void addElementwise(Table& table)
{
    const std::pair<std::string, Unary> unary[] = {
        {"exp", exp}, {"expm1", expm1}, {"log", log}, {"log1p", log1p}, {"log2", log2}, {"log10", log10},
        {"sqrt", sqrt}, {"cbrt", cbrt}, {"sin", sin}, {"cos", cos}, {"tan", tan}, {"sinh", sinh},
        {"cosh", cosh}, {"tanh", tanh}, {"asin", asin}, {"acos", acos}, {"atan", atan}, {"asinh", asinh},
        {"acosh", acosh}, {"atanh", atanh}, {"arcsin", asin}, {"arccos", acos}, {"arctan", atan},
        {"arcsinh", asinh}, {"arccosh", acosh}, {"arctanh", atanh}, {"erf", erf}, {"abs", abs},
        {"absolute", abs}, {"sign", sign}, {"floor", floor}, {"ceil", ceil}, {"trunc", trunc}, {"real", real},
        {"imag", imag}, {"conj", conj}, {"angle", angle}, {"isnan", isnan}, {"isinf", isinf},
        {"isfinite", isfinite},
        {"negative", operator- },
         {"rint", [](const Array& x) { return round(x); }},
         {"square", [](const Array& x) { return x * x; }},
         {"exp2", [](const Array& x) { return pow(2.0, x); }},
         {"degrees", [](const Array& x) { return x * (180 / std::numbers::pi); }},
         {"radians", [](const Array& x) { return x * (std::numbers::pi / 180); }},
         {"logical_not", [](const Array& x) { return x == 0; }},
         {"int", wholePart},
         {"float", [](const Array& x) { return x * 1.0; }}};
    const std::pair<std::string, Binary> binary[] = {
        {"add", operator+ },
         {"subtract", operator- },
          {"multiply", operator* },
           {"divide", operator/ }, {"floor_divide", floorDivide},
            {"mod", operator% },
             {"power", pow},
             {"pow", pow},
             {"atan2", atan2},
             {"arctan2", atan2},
             {"hypot", hypot},
             {"minimum", minimum},
             {"maximum", maximum},
             {"logical_and", [](const Array& x, const Array& y) { return (x != 0) & (y != 0); }},
             {"logical_or", [](const Array& x, const Array& y) { return (x != 0) | (y != 0); }},
             {"logical_xor", [](const Array& x, const Array& y) { return (x != 0) != (y != 0); }},
             {"bitwise_xor", [](const Array& x, const Array& y) { return (x | y) & ~(x & y); }}};
    for (const auto& [name, function] : unary)
        table.emplace_back(name + "(x)", [f = function](const Values& a) { return f(a[0].array()); });
    for (const auto& [name, function] : binary)
        table.emplace_back(name + "(a, b)",
                           [f = function](const Values& a) { return f(a[0].array(), a[1].array()); });
    table.emplace_back("complex(real, imag=0)",
                       [](const Values& a) { return makeComplex(a[0].array(), a[1].array()); });
    table.emplace_back("round(x, decimals=0)",
                       [](const Values& a) { return round(a[0].array(), a[1].integer()); });
    table.emplace_back("astype(x, dtype)",
                       [](const Values& a) { return astype(a[0].array(), a[1].dtype()); });
    table.emplace_back("clip(x, low=None, high=None)", [](const Values& a) {
        const Array raised = a[1].isNone() ? a[0].array() : maximum(a[0].array(), a[1].array());
        return a[2].isNone() ? raised : minimum(raised, a[2].array());
    });
    table.emplace_back("where(condition, x=None, y=None)", [](const Values& a) {
        return a[1].isNone() && a[2].isNone() ? Value(nonzero(a[0].array()))
                                              : where(a[0].array(), a[1].array(), a[2].array());
    });
    table.emplace_back("isclose(a, b, rtol=0.00001, atol=0.00000001)", [](const Values& a) {
        const Array x = a[0].array();
        const Array y = a[1].array();
        return ((abs(x - y) <= a[3].array() + a[2].array() * abs(y)) & isfinite(y)) | (x == y);
    });
}

void addCreation(Table& table)
{
    for (const std::string name : {"array", "asarray"})
        table.emplace_back(name + "(x, dtype=None)",
                           [](const Values& a) { return typed(a[0].array(), a[1]); });
    for (const auto& [name, value] : {std::pair<std::string, double>{"zeros", 0}, {"ones", 1}}) {
        table.emplace_back(name + "(shape, dtype=None)",
                           [x = value](const Values& a) { return full(a[0].integers(), typed(x, a[1])); });
        table.emplace_back(name + "_like(x, dtype=None)", [x = value](const Values& a) {
            const Array like = typed(a[0].array(), a[1]);
            return full(like.shape(), astype(x, like.dtype()));
        });
    }
    table.emplace_back("full(shape, value, dtype=None)",
                       [](const Values& a) { return full(a[0].integers(), typed(a[1].array(), a[2])); });
    table.emplace_back("full_like(x, value)", [](const Values& a) {
        return full(a[0].array().shape(), astype(a[1].array(), asarray(a[0].array()).dtype()));
    });
    table.emplace_back("eye(rows, columns=None, k=0, dtype=None)", [](const Values& a) {
        return typed(eye(a[0].integer(), a[1].optional(&Value::integer), a[2].integer()), a[3]);
    });
    table.emplace_back("identity(n)", [](const Values& a) { return eye(a[0].integer()); });
    table.emplace_back("arange(start, stop=None, step=1, dtype=None)", [](const Values& a) {
        return typed(a[1].isNone() ? arange(0, a[0].array(), a[2].array())
                                   : arange(a[0].array(), a[1].array(), a[2].array()),
                     a[3]);
    });
    table.emplace_back("linspace(start, stop, num=50, endpoint=True, dtype=None)", [](const Values& a) {
        return typed(linspace(a[0].array(), a[1].array(), a[2].integer(), a[3].flag()), a[4]);
    });
    table.emplace_back("meshgrid(*vectors, indexing=\"xy\")", [](const Values& a) {
        return meshgrid(a[0].arrays(), a[1].choice({"xy", "ij"}) == 1);
    });
}

std::vector<Margin> marginsIn(const Array& widths)
{
    const Shape pairs = broadcastShape(widths.shape(), {1, 2});
    if (pairs.size() > 2)
        throw InputError("margins of shape " + describe(widths.shape()) + " are not pairs");
    const std::vector<std::int64_t> flat = Value(ravel(widths)).integers();
    const std::size_t each = widths.size() == 2 * pairs[0] ? 2 : 1;
    std::vector<Margin> margins;
    for (std::size_t k = 0; k < flat.size(); k += each)
        margins.push_back({flat[k], flat[k + each - 1]});
    return margins;
}

Array rolled(const Values& a)
{
    const AxisList shifts = a[1].integers();
    const AxisList axes = a[2].isNone() ? AxisList() : a[2].integers();
    Array x = a[0].array();
    if (axes.empty())
        return roll(x, a[1].integer());
    const std::int64_t count = broadcastShape({std::ssize(shifts)}, {std::ssize(axes)})[0];
    for (std::int64_t k = 0; k < count; ++k)
        x = roll(x, shifts[k % shifts.size()], axes[k % axes.size()]);
    return x;
}

std::vector<Array> withRankOf(std::vector<Array> parts, int rank)
{
    for (Array& part : parts)
        while (part.rank() < rank)
            part = expandDims(part, 0);
    return parts;
}

void addShaping(Table& table)
{
    table.emplace_back("shape(x)", [](const Values& a) { return asarray(a[0].array().shape()); });
    table.emplace_back("ndim(x)", [](const Values& a) { return Array(a[0].array().rank()); });
    table.emplace_back("size(x, axis=None)",
                       [](const Values& a) { return Array(reducedCount(a[0].array(), axesIn(a[1]))); });
    table.emplace_back("len(x)", [](const Values& a) {
        return Array(a[0].list() ? std::ssize(a[0].list()->items) : a[0].array().length(0));
    });
    table.emplace_back("reshape(x, shape)",
                       [](const Values& a) { return reshape(a[0].array(), a[1].integers()); });
    for (const std::string name : {"ravel", "flatten"})
        table.emplace_back(name + "(x)", [](const Values& a) { return ravel(a[0].array()); });
    table.emplace_back("broadcast_to(x, shape)",
                       [](const Values& a) { return broadcastTo(a[0].array(), a[1].integers()); });
    table.emplace_back("transpose(x, axes=None)",
                       [](const Values& a) { return transpose(a[0].array(), axesIn(a[1])); });
    table.emplace_back("swapaxes(x, first, second)", [](const Values& a) {
        return swapaxes(a[0].array(), a[1].integer(), a[2].integer());
    });
    table.emplace_back("moveaxis(x, source, destination)", [](const Values& a) {
        return moveaxis(a[0].array(), a[1].integer(), a[2].integer());
    });
    table.emplace_back("expand_dims(x, axis)",
                       [](const Values& a) { return expandDims(a[0].array(), a[1].integer()); });
    table.emplace_back("squeeze(x, axis=None)",
                       [](const Values& a) { return squeeze(a[0].array(), axesIn(a[1])); });
    table.emplace_back("flip(x, axis=None)",
                       [](const Values& a) { return flip(a[0].array(), axesIn(a[1])); });
    table.emplace_back("unstack(x, axis=0)",
                       [](const Values& a) { return unstack(a[0].array(), a[1].integer()); });
    table.emplace_back("stack(arrays, axis=0)",
                       [](const Values& a) { return stack(a[0].arrays(), a[1].integer()); });
    table.emplace_back("concatenate(arrays, axis=0)", [](const Values& a) {
        std::vector<Array> parts = a[0].arrays();
        if (a[1].isNone())
            std::transform(parts.begin(), parts.end(), parts.begin(), ravel);
        return concatenate(parts, a[1].optional(&Value::integer).value_or(0));
    });
    table.emplace_back("vstack(arrays)",
                       [](const Values& a) { return concatenate(withRankOf(a[0].arrays(), 2)); });
    table.emplace_back("hstack(arrays)", [](const Values& a) {
        const std::vector<Array> parts = withRankOf(a[0].arrays(), 1);
        return concatenate(parts, !parts.empty() && parts[0].rank() > 1);
    });
    table.emplace_back("roll(x, shift, axis=None)", rolled);
    table.emplace_back("pad(x, pad_width, mode=\"constant\", constant_values=0)", [](const Values& a) {
        const auto mode =
            static_cast<Padding>(a[2].choice({"constant", "edge", "reflect", "symmetric", "wrap"}));
        return pad(a[0].array(), marginsIn(a[1].array()), mode, a[3].array());
    });
    table.emplace_back("tile(x, reps)", [](const Values& a) { return tile(a[0].array(), a[1].integers()); });
    table.emplace_back("repeat(x, repeats, axis=None)", [](const Values& a) {
        return repeat(a[0].array(), a[1].integer(), a[2].optional(&Value::integer));
    });
    table.emplace_back("take(x, indices, axis=None)", [](const Values& a) {
        const Array x = a[2].isNone() ? ravel(a[0].array()) : a[0].array();
        std::vector<Subscript> at(a[2].isNone() ? 0 : axisOf(a[2].integer(), x.rank()), Slice{});
        at.emplace_back(a[1].array());
        return x.index(at);
    });
    table.emplace_back("nonzero(x)", [](const Values& a) { return nonzero(a[0].array()); });
    table.emplace_back("argwhere(x)", [](const Values& a) { return stack(nonzero(a[0].array()), 1); });
    table.emplace_back("diag(x)", [](const Values& a) { return diag(a[0].array()); });
    table.emplace_back("diagonal(x)", [](const Values& a) { return diagonal(a[0].array()); });
    table.emplace_back("tril(x, k=0)", [](const Values& a) { return tril(a[0].array(), a[1].integer()); });
    table.emplace_back("triu(x, k=0)", [](const Values& a) { return triu(a[0].array(), a[1].integer()); });
}

void addAlgorithms(Table& table)
{
    const std::pair<std::string, Array (*)(const Array&, const Over&)> reductions[] = {
        {"sum", sum},
        {"prod", prod},
        {"min", min},
        {"max", max},
        {"any", any},
        {"all", all},
        {"argmin", argmin},
        {"argmax", argmax},
        {"mean", mean},
        {"median", median},
        {"count_nonzero", [](const Array& x, const Over& over) { return sum(x != 0, over); }}};
    for (const auto& [name, function] : reductions)
        table.emplace_back(
            name + "(x, axis=None, keepdims=False)", [f = function, own = name](const Values& a) {
                if ((own == "min" || own == "max") && a[0].array().rank() == 0 && !a[1].isNone())
                    throw InputError("the second argument of " + own + " is an axis",
                                     "To compare two values, use " + own + "imum.");
                return f(a[0].array(), {axesIn(a[1]), a[2].flag()});
            });
    table.emplace_back("reduce(f, x, initial=None, axis=None, associative=False)", [](const Values& a) {
        const auto f = [&given = a[0].function()](const Array& x, const Array& y) {
            return given.call({{x, y}, {}}).array();
        };
        return reduce(f, a[1].array(), a[2].optional(&Value::array),
                      {a[3].optional(&Value::integer), a[4].flag()});
    });
    table.emplace_back("cumsum(x, axis=None)",
                       [](const Values& a) { return cumsum(a[0].array(), a[1].optional(&Value::integer)); });
    table.emplace_back("cumprod(x, axis=None)",
                       [](const Values& a) { return cumprod(a[0].array(), a[1].optional(&Value::integer)); });
    table.emplace_back("diff(x, n=1, axis=-1)",
                       [](const Values& a) { return diff(a[0].array(), a[1].integer(), a[2].integer()); });
    table.emplace_back("sort(x, axis=-1)", [](const Values& a) {
        return a[1].isNone() ? sort(ravel(a[0].array())) : sort(a[0].array(), a[1].integer());
    });
    table.emplace_back("argsort(x, axis=-1, kind=\"stable\")", [](const Values& a) {
        return a[1].isNone() ? argsort(ravel(a[0].array())) : argsort(a[0].array(), a[1].integer());
    });
    table.emplace_back("unique(x)", [](const Values& a) { return unique(a[0].array()); });
    table.emplace_back("searchsorted(sorted, values, side=\"left\")", [](const Values& a) {
        return searchsorted(a[0].array(), a[1].array(), static_cast<Side>(a[2].choice({"left", "right"})));
    });
}

} // namespace

std::vector<Builtin> coreBuiltins()
{
    Table table;
    addElementwise(table);
    addCreation(table);
    addShaping(table);
    addAlgorithms(table);
    return table;
}

} // namespace tessera::array
