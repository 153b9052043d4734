// The built-in functions for statistics, random numbers, matrices, signals, images and networks.

#include "core/array/arrays.h"
#include "core/array/builtins.h"

namespace tessera::array {
namespace {

using Table = std::vector<Builtin>;
using Arrays = std::vector<Array>;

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
    table.emplace_back("var(x, axis=None, ddof=0, keepdims=False)",
                       [](const Values& a) { return var(a[0].array(), overIn(a[1], a[3]), a[2].real()); });
    table.emplace_back("std(x, axis=None, ddof=0, keepdims=False)",
                       [](const Values& a) { return stddev(a[0].array(), overIn(a[1], a[3]), a[2].real()); });
    table.emplace_back("quantile(x, q, axis=None, keepdims=False)", [](const Values& a) {
        return quantile(a[0].array(), a[1].array(), overIn(a[2], a[3]));
    });
    table.emplace_back("percentile(x, q, axis=None, keepdims=False)", [](const Values& a) {
        return quantile(a[0].array(), a[1].array() / 100, overIn(a[2], a[3]));
    });
    table.emplace_back("cov(x, y=None, rowvar=True, bias=False, ddof=None)", [](const Values& a) {
        return cov(variablesIn(a[0], a[1], a[2]), a[4].optional(&Value::real).value_or(!a[3].flag()));
    });
    table.emplace_back("corrcoef(x, y=None, rowvar=True)",
                       [](const Values& a) { return corrcoef(variablesIn(a[0], a[1], a[2])); });
    table.emplace_back("histogram(x, bins=10, range=None, density=False)", [](const Values& a) {
        const std::optional<std::vector<double>> range = a[2].optional(&Value::reals);
        if (range && range->size() != 2)
            throw InputError("a range is two numbers", "Write range=[low, high].");
        const auto [counts, edges] =
            histogram(a[0].array(), a[1].array(),
                      range ? std::optional(std::pair((*range)[0], (*range)[1])) : std::nullopt);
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

void addLinearAlgebra(Table& table)
{
    const std::pair<std::string, Array (*)(const Array&)> unary[] = {
        {"inv", inv},           {"det", det},         {"trace", trace},
        {"cholesky", cholesky}, {"svdvals", svdvals}, {"eigvalsh", eigvalsh}};
    const std::pair<std::string, Array (*)(const Array&, const Array&)> binary[] = {
        {"matmul", matmul}, {"dot", dot}, {"outer", outer}, {"cross", cross}, {"solve", solve}};
    for (const auto& [name, function] : unary)
        table.emplace_back(name + "(a)", [f = function](const Values& a) { return f(a[0].array()); });
    for (const auto& [name, function] : binary)
        table.emplace_back(name + "(a, b)",
                           [f = function](const Values& a) { return f(a[0].array(), a[1].array()); });
    table.emplace_back("norm(x, ord=None, axis=None, keepdims=False)", [](const Values& a) {
        const bool frobenius = a[1].as<std::string>() && a[1].choice({"fro"}) == 0;
        return norm(a[0].array(), frobenius ? std::nullopt : a[1].optional(&Value::real), overIn(a[2], a[3]));
    });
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

void addSignal(Table& table)
{
    const std::pair<std::string, decltype(&fft)> transforms[] = {
        {"fft", fft}, {"ifft", ifft}, {"rfft", rfft}, {"irfft", irfft}};
    for (const auto& [name, function] : transforms)
        table.emplace_back(name + "(x, n=None, axis=-1)", [f = function](const Values& a) {
            return f(a[0].array(), a[1].optional(&Value::integer), a[2].integer());
        });
    table.emplace_back("fft2(x)", [](const Values& a) { return fft2(a[0].array()); });
    table.emplace_back("ifft2(x)", [](const Values& a) { return ifft2(a[0].array()); });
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
        table.emplace_back(name + "(x, weights, mode=\"full\")", [f = function](const Values& a) {
            return f(a[0].array(), a[1].array(),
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

Sampling samplingIn(const Value& order, const Value& fill)
{
    return {static_cast<int>(std::clamp<std::int64_t>(order.integer(), -1, 2)), fill.real()};
}

// SciPy's names, which differ from those of NumPy's pad.
Padding edgesIn(const Value& mode)
{
    return static_cast<Padding>(mode.choice({"constant", "nearest", "mirror", "reflect", "wrap"}));
}

void addImage(Table& table)
{
    table.emplace_back("affine_transform(x, matrix, offset=0, output_shape=None, order=1, cval=0)",
                       [](const Values& a) {
                           return affineTransform(a[0].array(), a[1].array(), a[2].array(),
                                                  a[3].optional(&Value::integers), samplingIn(a[4], a[5]));
                       });
    table.emplace_back("translate(x, offsets, order=1, cval=0)", [](const Values& a) {
        return translate(a[0].array(), a[1].array(), samplingIn(a[2], a[3]));
    });
    table.emplace_back("scale(x, factor, order=1, cval=0)", [](const Values& a) {
        return scale(a[0].array(), a[1].array(), samplingIn(a[2], a[3]));
    });
    table.emplace_back("rotate(x, degrees, order=1, cval=0)", [](const Values& a) {
        return rotate(a[0].array(), a[1].real(), samplingIn(a[2], a[3]));
    });
    table.emplace_back("resize(x, shape, order=1)", [](const Values& a) {
        return resize(a[0].array(), a[1].integers(), samplingIn(a[2], Array(0)).order);
    });
    table.emplace_back("gaussian_filter(x, sigma, mode=\"reflect\")", [](const Values& a) {
        return gaussianFilter(a[0].array(), a[1].reals(), edgesIn(a[2]));
    });
    table.emplace_back("median_filter(x, size=3, mode=\"reflect\")", [](const Values& a) {
        return medianFilter(a[0].array(), a[1].integers(), edgesIn(a[2]));
    });
    table.emplace_back("erode(x, footprint=3)",
                       [](const Values& a) { return erode(a[0].array(), a[1].array()); });
    table.emplace_back("dilate(x, footprint=3)",
                       [](const Values& a) { return dilate(a[0].array(), a[1].array()); });
    table.emplace_back("sobel(x, axis=-1)",
                       [](const Values& a) { return sobel(a[0].array(), a[1].integer()); });
    table.emplace_back("picture(x)", [](const Values& a) { return picture(a[0].array()); });
    table.emplace_back("rgb2gray(x)", [](const Values& a) { return rgb2gray(a[0].array()); });
    table.emplace_back("harris(x, k=0.05, sigma=1)",
                       [](const Values& a) { return harris(a[0].array(), a[1].real(), a[2].real()); });
    table.emplace_back("harris_corners(x, threshold=0.1, radius=2)", [](const Values& a) {
        return harrisCorners(a[0].array(), a[1].real(), a[2].integer());
    });
    table.emplace_back("match_template(x, template)",
                       [](const Values& a) { return matchTemplate(a[0].array(), a[1].array()); });
}

void addNeural(Table& table)
{
    table.emplace_back("relu(x)", [](const Values& a) { return relu(a[0].array()); });
    table.emplace_back("sigmoid(x)", [](const Values& a) { return sigmoid(a[0].array()); });
    table.emplace_back("softmax(x, axis=-1)",
                       [](const Values& a) { return softmax(a[0].array(), a[1].integer()); });
    table.emplace_back("log_softmax(x, axis=-1)",
                       [](const Values& a) { return logSoftmax(a[0].array(), a[1].integer()); });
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
    for (const auto add : {addStatistics, addRandom, addLinearAlgebra, addSignal, addImage, addNeural})
        add(table);
    return table;
}

} // namespace tessera::array
