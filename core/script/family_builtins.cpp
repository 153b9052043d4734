// The built-in functions for statistics, random numbers, matrices, signals and networks.

#include "core/array/arrays.h"
#include "core/script/builtins.h"
#include "core/script/operators.h"

namespace tessera::array {
namespace {

using Table = std::vector<Builtin>;

Over overIn(const Value& axis, const Value& keep)
{
    return {axis.optional(&Value::integers), keep.flag()};
}

Array variablesIn(const Value& x, const Value& y, const Value& inRows)
{
    const auto rows = [&](const Array& given) {
        return given.rank() == 1 ? expandDims(given, 0) : inRows.flag() ? given : transpose(given);
    };
    return y.isNone() ? rows(x.array()) : concatenate({rows(x.array()), rows(y.array())});
}

void addStatistics(Table& table)
{
    table.emplace_back("var(x, axis=None, ddof|correction=0, keepdims=False)",
                       [](const Values& a) { return var(a[0].array(), overIn(a[1], a[3]), a[2].real()); });
    table.emplace_back("std(x, axis=None, ddof|correction=0, keepdims=False)",
                       [](const Values& a) { return stddev(a[0].array(), overIn(a[1], a[3]), a[2].real()); });
    for (const auto& [name, whole] : {std::pair<std::string, double>{"quantile", 1}, {"percentile", 100}})
        table.emplace_back(
            name + "(x, q, axis=None, keepdims=False, method=\"linear\")", [top = whole](const Values& a) {
                const int method = a[4].choice({"linear", "lower", "higher", "nearest", "midpoint"});
                return quantile(a[0].array(), top == 1 ? a[1].array() : a[1].array() / top,
                                overIn(a[2], a[3]), static_cast<QuantileMethod>(method));
            });
    table.emplace_back("cov(x, y=None, rowvar=True, bias=False, ddof=None)", [](const Values& a) {
        return cov(variablesIn(a[0], a[1], a[2]), a[4].optional(&Value::real).value_or(!a[3].flag()));
    });
    table.emplace_back("corrcoef(x, y=None, rowvar=True)",
                       [](const Values& a) { return corrcoef(variablesIn(a[0], a[1], a[2])); });
    table.emplace_back("histogram(x, bins=10, range=None, density=False, weights=None)", [](const Values& a) {
        const std::optional<std::vector<double>> range = a[2].optional(&Value::reals);
        if (range && range->size() != 2)
            throw InputError("a range is two numbers", "Write range=[low, high].");
        const auto [counts, edges] =
            histogram(a[0].array(), a[1].array(),
                      range ? std::optional(std::pair((*range)[0], (*range)[1])) : std::nullopt,
                      a[4].optional(&Value::array));
        return Arrays{a[3].flag() ? counts / diff(edges) / sum(counts) : counts, edges};
    });
}

// rand([2, 3]) and rand(2, 3) are the same.
Shape shapeIn(const Value& lengths)
{
    const Values& items = lengths.list()->items;
    return (items.size() == 1 ? items[0] : lengths).integers();
}

void addRandom(Table& table)
{
    table.emplace_back("rand(*shape, seed=None)",
                       [](const Values& a) { return rand(shapeIn(a[0]), a[1].optional(&Value::integer)); });
    table.emplace_back("randn(*shape, seed=None)",
                       [](const Values& a) { return randn(shapeIn(a[0]), a[1].optional(&Value::integer)); });
    table.emplace_back("randint(low, high=None, size=None, seed=None)", [](const Values& a) {
        return randint(a[1].isNone() ? 0 : a[0].integer(), a[a[1].isNone() ? 0 : 1].integer(),
                       a[2].optional(&Value::integers).value_or(Shape()), a[3].optional(&Value::integer));
    });
}

Array normIn(const Values& a)
{
    const Array x = a[0].array();
    const Over over = overIn(a[2], a[3]);
    if (!a[1].as<std::string>())
        return norm(x, a[1].optional(&Value::real), over);
    if (a[1].choice({"fro", "nuc"}) == 0)
        return norm(x, {}, over);
    const std::vector<int> axes = axesOf(over.axes, x.rank());
    if (axes.size() != 2)
        throw InputError("the nuclear norm takes two axes", "Name them with axis=.");
    const Array total = sum(svdvals(withAxesLast(x, axes)), -1);
    Shape kept = x.shape();
    kept[axes[0]] = kept[axes[1]] = 1;
    return over.keep ? reshape(total, kept) : total;
}

Array tensordotIn(const Values& a)
{
    const Value& axes = a[2];
    if (axes.shape() == Shape())
        return tensordot(a[0].array(), a[1].array(), axes.integer());
    const Arrays pair = axes.arrays();
    if (pair.size() != 2)
        throw InputError("axes is a count, or the axes of each of the two arrays",
                         "Write them as in axes=([1, 2], [0, 1]).");
    return tensordot(a[0].array(), a[1].array(), Value(pair[0]).integers(), Value(pair[1]).integers());
}

sparse::Matrix matrixIn(const Value& x)
{
    return x.matrix() ? x.matrix()->matrix() : sparse::Matrix::fromDense(x.array().toHost());
}

void addLinearAlgebra(Table& table)
{
    const std::pair<std::string, Array (*)(const Array&)> unary[] = {
        {"inv", inv}, {"det", det}, {"cholesky", cholesky}, {"svdvals", svdvals}, {"eigvalsh", eigvalsh}};
    const std::pair<std::string, Array (*)(const Array&, const Array&)> binary[] = {{"matmul", matmul},
                                                                                    {"dot", dot}};
    for (const auto& [name, function] : unary)
        table.emplace_back(name + "(a)", [f = function](const Values& a) { return f(a[0].array()); });
    for (const auto& [name, function] : binary)
        table.emplace_back(name + "(a, b)",
                           [f = function](const Values& a) { return productOf(a[0], a[1], f); });
    table.emplace_back("outer(a, b)", [](const Values& a) { return outer(a[0].array(), a[1].array()); });
    table.emplace_back("solve(a, b)", [](const Values& a) {
        const sparse::Operator* matrix = a[0].matrix();
        const Array b = a[1].array();
        return matrix && matrix->matrix().isSquare() && b.rank() <= 2 ? matrix->solve(b)
                                                                      : solve(a[0].array(), b);
    });
    table.emplace_back("solve_batch(a, values, b)", [](const Values& a) {
        return sparse::solveBatch(matrixIn(a[0]), a[1].array(), a[2].array());
    });
    table.emplace_back("entries(a)", [](const Values& a) { return Array(matrixIn(a[0]).values()); });
    table.emplace_back("cross(a, b, axis=-1)", [](const Values& a) {
        const auto vectors = [&](const Value& x) { return moveaxis(x.array(), a[2].integer(), -1); };
        const Array first = vectors(a[0]);
        const Array product = cross(first, vectors(a[1]));
        return first.length(-1) == 2 ? product : moveaxis(product, -1, a[2].integer());
    });
    table.emplace_back("trace(a, offset=0, axis1=0, axis2=1)", [](const Values& a) {
        return sum(diagonal(a[0].array(), a[1].integer(), a[2].integer(), a[3].integer()), -1);
    });
    table.emplace_back("norm(x, ord=None, axis=None, keepdims=False)", normIn);
    table.emplace_back("lstsq(a, b, rcond=None)", [](const Values& a) {
        const auto [x, residuals, rank, s] = lstsq(a[0].array(), a[1].array(), a[2].optional(&Value::real));
        return Arrays{x, residuals, rank, s};
    });
    table.emplace_back("pinv(a, rcond|rtol=None)", [](const Values& a) {
        return a[1].isNone() ? pinv(a[0].array()) : pinv(a[0].array(), a[1].real());
    });
    table.emplace_back("slogdet(a)", [](const Values& a) {
        const auto [sign, logarithm] = slogdet(a[0].array());
        return Arrays{sign, logarithm};
    });
    table.emplace_back("tensordot(a, b, axes=2)", tensordotIn);
    // The order of the products is always chosen, whatever `optimize` says.
    table.emplace_back("einsum(subscripts, *operands, optimize=True)",
                       [](const Values& a) { return einsum(a[0].text(), a[1].arrays()); });
    table.emplace_back("lu(a)", [](const Values& a) {
        const auto [p, l, u] = lu(a[0].array());
        return Arrays{p, l, u};
    });
    table.emplace_back("qr(a)", [](const Values& a) {
        const auto [q, r] = qr(a[0].array());
        return Arrays{q, r};
    });
    table.emplace_back("svd(a, full_matrices=True)", [](const Values& a) {
        const auto [u, s, vh] = svd(a[0].array(), a[1].flag());
        return Arrays{u, s, vh};
    });
    table.emplace_back("eigh(a)", [](const Values& a) {
        const auto [values, vectors] = eigh(a[0].array());
        return Arrays{values, vectors};
    });
}

FftNorm fftNormIn(const Value& norm)
{
    return static_cast<FftNorm>(norm.isNone() ? 0 : norm.choice({"backward", "ortho", "forward"}));
}

// The names that end in 2 differ from those in n only in their usual axes.
void addTransformOfAxes(Table& table, const std::string& stem, decltype(&fftn) transform)
{
    for (const bool two : {true, false})
        table.emplace_back(stem + (two ? "2" : "n") + "(x|a, s=None, axes=None, norm=None)",
                           [=](const Values& a) {
                               FftOptions options{a[1].optional(&Value::integers),
                                                  a[2].optional(&Value::integers), fftNormIn(a[3])};
                               if (two && !options.axes)
                                   options.axes = AxisList{-2, -1};
                               return transform(a[0].array(), options);
                           });
}

void addSignal(Table& table)
{
    const std::pair<std::string, decltype(&fft)> transforms[] = {
        {"fft", fft}, {"ifft", ifft}, {"rfft", rfft}, {"irfft", irfft}};
    for (const auto& [name, function] : transforms)
        table.emplace_back(name + "(x, n=None, axis=-1, norm=None)", [f = function, inverse = name[0] == 'i'](
                                                                         const Values& a) {
            const Array x = a[0].array();
            const int axis = axisOf(a[2].integer(), x.rank());
            const std::optional<std::int64_t> n = a[1].optional(&Value::integer);
            const Array y = f(x, n, axis);
            return renormalised(y, n.value_or((inverse ? y : x).length(axis)), inverse, fftNormIn(a[3]));
        });
    addTransformOfAxes(table, "fft", fftn);
    addTransformOfAxes(table, "ifft", ifftn);
    addTransformOfAxes(table, "rfft", rfftn);
    addTransformOfAxes(table, "irfft", irfftn);
    table.emplace_back("fftfreq(n, d=1)",
                       [](const Values& a) { return fftfreq(a[0].integer(), a[1].real()); });
    table.emplace_back("fftshift(x, axes=None)", [](const Values& a) {
        return fftshift(a[0].array(), a[1].optional(&Value::integers));
    });
    table.emplace_back("ifftshift(x, axes=None)", [](const Values& a) {
        return ifftshift(a[0].array(), a[1].optional(&Value::integers));
    });
    for (const auto& [name, function] :
         {std::pair<std::string, decltype(&convolve)>{"convolve", convolve}, {"fftconvolve", fftconvolve}})
        table.emplace_back(name + "(x|a|in1, weights|v|in2, mode=\"full\")", [f = function](const Values& a) {
            const auto signal = [](const Array& x) { return x.rank() == 0 ? ravel(x) : x; };
            return f(signal(a[0].array()), signal(a[1].array()),
                     static_cast<Overlap>(a[2].choice({"full", "same", "valid"})));
        });
    table.emplace_back("lfilter(b, a, x, axis=-1)", [](const Values& a) {
        return lfilter(a[0].array(), a[1].array(), a[2].array(), a[3].integer());
    });
    table.emplace_back("interp(x, xp, fp, left=None, right=None)", [](const Values& a) {
        const Array x = a[0].array();
        Array y = interp(x, a[1].array(), a[2].array());
        if (!a[3].isNone())
            y = where(x < a[1].array()[0], a[3].array(), y);
        return a[4].isNone() ? y : where(x > a[1].array()[-1], a[4].array(), y);
    });
}

void addNeural(Table& table)
{
    table.emplace_back("relu(x)", [](const Values& a) { return relu(a[0].array()); });
    table.emplace_back("sigmoid(x)", [](const Values& a) { return sigmoid(a[0].array()); });
    table.emplace_back("softmax(x, axis=-1)", [](const Values& a) {
        return softmax(a[0].array(), a[1].optional(&Value::integers));
    });
    table.emplace_back("log_softmax(x, axis=-1)", [](const Values& a) {
        return logSoftmax(a[0].array(), a[1].optional(&Value::integers));
    });
    table.emplace_back("one_hot(labels, classes)",
                       [](const Values& a) { return oneHot(a[0].array(), a[1].integer()); });
    table.emplace_back("conv2d(x, weights, bias=None, stride=1, padding=0)", [](const Values& a) {
        return conv2d(a[0].array(), a[1].array(), a[2].optional(&Value::array), a[3].integer(),
                      a[4].integer());
    });
    table.emplace_back("max_pool(x, size=2, stride=None)", [](const Values& a) {
        return maxPool(a[0].array(), a[1].integer(), a[2].optional(&Value::integer));
    });
    table.emplace_back("avg_pool(x, size=2, stride=None)", [](const Values& a) {
        return avgPool(a[0].array(), a[1].integer(), a[2].optional(&Value::integer));
    });
}

} // namespace

std::vector<Builtin> familyBuiltins()
{
    Table table;
    for (const auto add : {addStatistics, addRandom, addLinearAlgebra, addSignal, addNeural})
        add(table);
    return table;
}

} // namespace tessera::array
