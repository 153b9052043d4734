#include "core/taylor/builtins.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace tessera::taylor {
namespace {

using kernel::Op;

Tensor transpose(const Tensor& x)
{
    Selection selection;
    for (std::size_t axis = x.rank(); axis-- > 0;)
        selection.addAxis(x.shape()[axis], strideOf(x.shape(), axis));
    return gather(x, selection);
}

} // namespace

std::int64_t lengthOf(const Tensor& x)
{
    if (x.rank() == 0)
        throw InputError("a scalar has no length", "Give an array.");
    return x.shape()[0];
}

struct Builtins::Function {
    std::string name;
    std::size_t fewest;
    std::size_t most;
    bool takesAxis; // as its second argument, by position or by name
    std::function<Tensor(Builtins&, const Values&)> run;
};

const std::vector<Builtins::Function>& Builtins::functions()
{
    static const std::vector<Function> table = [] {
        std::vector<Function> all = {
            {"mgf", 1, 1, false, [](Builtins& f, const Values& x) { return f.mgf(x[0]); }},
            {"dot", 2, 2, false, [](Builtins& f, const Values& x) { return f.dot(x[0], x[1]); }},
            {"cross", 2, 2, false, [](Builtins& f, const Values& x) { return f.cross(x[0], x[1]); }},
            {"det", 1, 1, false, [](Builtins& f, const Values& x) { return f.determinant(x[0]); }},
            {"norm", 1, 1, true, [](Builtins& f, const Values& x) { return f.norm(x); }},
            {"sum", 1, 2, true, [](Builtins& f, const Values& x) { return f.reduce(Op::Add, x); }},
            {"prod", 1, 2, true, [](Builtins& f, const Values& x) { return f.reduce(Op::Mul, x); }},
            {"mean", 1, 2, true, [](Builtins& f, const Values& x) { return f.mean(x); }},
            {"transpose", 1, 1, false, [](Builtins&, const Values& x) { return transpose(x[0]); }},
            {"zeros", 1, 1, false, [](Builtins& f, const Values& x) { return f.filled(x[0], 0); }},
            {"ones", 1, 1, false, [](Builtins& f, const Values& x) { return f.filled(x[0], 1); }},
            {"eye", 1, 1, false, [](Builtins& f, const Values& x) { return f.identity(f.integer(x[0])); }},
            {"arange", 1, 3, false, [](Builtins& f, const Values& x) { return f.arange(x); }},
            {"len", 1, 1, false,
             [](Builtins& f, const Values& x) {
                 return Tensor(f.algebra_.constant(double(lengthOf(x[0]))));
             }},
        };
        const std::pair<const char*, Op> analytic[] = {
            {"exp", Op::Exp},     {"log", Op::Log},     {"log1p", Op::Log1p}, {"expm1", Op::Expm1},
            {"sqrt", Op::Sqrt},   {"abs", Op::Abs},     {"sin", Op::Sin},     {"cos", Op::Cos},
            {"tan", Op::Tan},     {"sinh", Op::Sinh},   {"cosh", Op::Cosh},   {"tanh", Op::Tanh},
            {"asin", Op::Asin},   {"acos", Op::Acos},   {"atan", Op::Atan},   {"arcsin", Op::Asin},
            {"arccos", Op::Acos}, {"arctan", Op::Atan}, {"erf", Op::Erf}};
        for (const auto& entry : analytic)
            all.push_back({entry.first, 1, 1, false, [op = entry.second](Builtins& f, const Values& x) {
                               return f.elementwise(op, x[0]);
                           }});
        return all;
    }();
    return table;
}

const std::vector<std::string>& Builtins::names()
{
    static const std::vector<std::string> list = [] {
        std::vector<std::string> all;
        for (const Function& function : functions())
            all.push_back(function.name);
        return all;
    }();
    return list;
}

Tensor Builtins::call(const std::string& name, const lang::Arguments<Tensor>& arguments)
{
    const Function& function = *std::find_if(functions().begin(), functions().end(),
                                             [&](const Function& f) { return f.name == name; });
    Values values = arguments.positional;
    if (values.size() < function.fewest || values.size() > function.most)
        throw InputError(
            fmt::format("{} takes {}{}, not {}", name,
                        function.fewest < function.most ? fmt::format("{} to ", function.fewest) : "",
                        counted(function.most, "argument"), values.size()),
            "Write a vector in square brackets.");
    for (const auto& [key, value] : arguments.named) {
        if (key != "axis" || !function.takesAxis || values.size() != 1)
            throw InputError(name + " cannot take the argument " + quote(key) + " here", "Leave it out.");
        values.push_back(value);
    }
    Tensor result = function.run(*this, values);
    charge(values[0].elements().size() + result.elements().size());
    return result;
}

void Builtins::charge(std::size_t elements)
{
    charged_ += elements;
    if (charged_ > limits::formulaElements)
        throw LimitError("the formula is past the limit of " +
                             counted(limits::formulaElements, "array element"),
                         "Shorten its loops.");
}

double Builtins::fixedNumber(const Quantity& x) const
{
    const Node& node = graph_[x.value];
    if (!node.value)
        throw InputError(std::string("a fixed number is needed here, but this ") +
                             (node.dependsOnU ? "depends on u" : "differs between simplices or is undefined"),
                         "Use numbers, parameters and loop counters.");
    return *node.value;
}

std::int64_t Builtins::integer(const Quantity& x) const
{
    const double value = fixedNumber(x);
    if (value != std::floor(value) || std::fabs(value) > 0x1p53)
        throw InputError(fmt::format("an index or a count must be a whole number below 2^53, not {}", value),
                         "Use // to divide.");
    return static_cast<std::int64_t>(value);
}

std::int64_t Builtins::integer(const Tensor& x) const
{
    if (x.rank() != 0)
        throw InputError("one whole number is needed here, not an array of shape " + describe(x.shape()));
    return integer(x[0]);
}

Tensor Builtins::elementwise(Op op, const Tensor& x)
{
    charge(x.elements().size());
    std::vector<Quantity> elements;
    for (const Quantity& element : x.elements())
        elements.push_back(algebra_.apply(op, element));
    return {x.shape(), std::move(elements)};
}

Tensor Builtins::elementwise(Op op, const Tensor& a, const Tensor& b)
{
    const Shape shape = broadcastShape(a.shape(), b.shape());
    const Tensor left = broadcast(a, shape);
    const Tensor right = broadcast(b, shape);
    std::vector<Quantity> elements(elementCount(shape));
    charge(elements.size());
    for (std::size_t k = 0; k < elements.size(); ++k)
        elements[k] = algebra_.apply(op, left[k], right[k]);
    return {shape, std::move(elements)};
}

Tensor Builtins::dot(const Tensor& a, const Tensor& b)
{
    if (a.rank() == 0 || b.rank() == 0)
        return elementwise(Op::Mul, a, b);
    if (b.rank() > 2 || a.shape().back() != b.shape().front())
        throw InputError("shapes " + describe(a.shape()) + " and " + describe(b.shape()) +
                             " have no dot product",
                         "The last axis of the first must match the first axis of a vector or matrix.");
    Shape shape(a.shape().begin(), a.shape().end() - 1);
    shape.insert(shape.end(), b.shape().begin() + 1, b.shape().end());
    const std::size_t inner = b.shape().front();
    const std::size_t columns = strideOf(b.shape(), 0);
    std::vector<Quantity> elements(elementCount(shape), algebra_.constant(0));
    charge(elements.size() * inner);
    for (std::size_t k = 0; k < elements.size(); ++k)
        for (std::size_t j = 0; j < inner; ++j)
            elements[k] = algebra_.apply(
                Op::Add, elements[k],
                algebra_.apply(Op::Mul, a[k / columns * inner + j], b[j * columns + k % columns]));
    return {shape, std::move(elements)};
}

Tensor Builtins::reduce(Op op, const Values& arguments)
{
    const Tensor& x = arguments[0];
    const auto rank = static_cast<std::int64_t>(x.rank());
    std::vector<bool> reduced(rank, arguments.size() == 1);
    for (const Quantity& given : arguments.size() > 1 ? arguments[1].elements() : std::vector<Quantity>()) {
        const std::int64_t axis = integer(given);
        if (axis < -rank || axis >= rank)
            throw InputError(fmt::format("axis {} is out of range for shape {}", axis, describe(x.shape())),
                             "Axes count from 0.");
        reduced[(axis + rank) % rank] = true;
    }
    Selection kept;
    Selection across;
    for (std::int64_t axis = 0; axis < rank; ++axis)
        (reduced[axis] ? across : kept).addAxis(x.shape()[axis], strideOf(x.shape(), axis));
    std::vector<Quantity> elements(kept.positions.size(), algebra_.constant(op == Op::Mul));
    for (std::size_t k = 0; k < elements.size(); ++k)
        for (const std::size_t offset : across.positions)
            elements[k] = algebra_.apply(op, elements[k], x[kept.positions[k] + offset]);
    return {kept.shape, std::move(elements)};
}

Tensor Builtins::mean(const Values& arguments)
{
    const Tensor sums = reduce(Op::Add, arguments);
    const std::size_t count =
        arguments[0].elements().size() / std::max<std::size_t>(1, sums.elements().size());
    return elementwise(Op::Div, sums, Tensor(algebra_.constant(static_cast<double>(count))));
}

Tensor Builtins::norm(const Values& arguments)
{
    Values squares = arguments;
    squares[0] = elementwise(Op::Mul, arguments[0], arguments[0]);
    return elementwise(Op::Sqrt, reduce(Op::Add, squares));
}

Tensor Builtins::cross(const Tensor& a, const Tensor& b)
{
    if (a.shape() != b.shape() || (a.shape() != Shape{2} && a.shape() != Shape{3}))
        throw InputError("cross takes two vectors of length 2 or 3, not shapes " + describe(a.shape()) +
                         " and " + describe(b.shape()));
    const auto minor = [&](int i, int j) {
        return algebra_.determinant(std::vector{a[i], a[j], b[i], b[j]}, 2);
    };
    return a.shape()[0] == 2 ? Tensor(minor(0, 1)) : Tensor({3}, {minor(1, 2), minor(2, 0), minor(0, 1)});
}

Tensor Builtins::determinant(const Tensor& x)
{
    if (x.rank() != 2 || x.shape()[0] != x.shape()[1])
        throw InputError("det takes a square matrix, not shape " + describe(x.shape()),
                         "The edges of a simplex are v[1:] - v[0].");
    return Tensor(algebra_.determinant(x.elements(), static_cast<int>(x.shape()[0])));
}

Tensor Builtins::mgf(const Tensor& w)
{
    if (w.shape() != Shape{dimension_} && !(dimension_ == 1 && w.rank() == 0))
        throw InputError(
            fmt::format("mgf takes a vector of length {}, not shape {}", dimension_, describe(w.shape())),
            "Give one entry for each dimension.");
    return Tensor(algebra_.mgf(w.elements()));
}

Tensor Builtins::filled(const Tensor& shape, double x)
{
    Shape lengths;
    for (const Quantity& length : shape.elements())
        lengths.push_back(integer(length));
    return {lengths, std::vector(elementCount(lengths), algebra_.constant(x))};
}

Tensor Builtins::identity(std::int64_t n)
{
    std::vector<Quantity> elements(elementCount({n, n}));
    for (std::size_t k = 0; k < elements.size(); ++k)
        elements[k] = algebra_.constant(k % (n + 1) == 0);
    return {{n, n}, std::move(elements)};
}

Tensor Builtins::arange(const Values& arguments)
{
    std::vector<std::int64_t> bounds;
    for (const Tensor& argument : arguments)
        bounds.push_back(integer(argument));
    const lang::Range range = lang::Range::of(bounds);
    std::vector<Quantity> elements(elementCount({range.count}));
    for (std::int64_t k = 0; k < range.count; ++k)
        elements[k] = algebra_.constant(static_cast<double>(range[k]));
    return {{range.count}, std::move(elements)};
}

} // namespace tessera::taylor
