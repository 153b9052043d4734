#include "core/array/ops/simplices.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/transforms/transforms.h"
#include "core/base/simplex_set.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

// A function of the last two axes of v, and of the last of any other operand, as its series of order 0.
Array asNumbers(const Arrays& operands, const std::function<Array(const Arrays&)>& function)
{
    const Shape batch = batchWith(operands.back(), {});
    Arrays rows;
    for (const Array& x : operands) {
        Shape shape(x.shape().begin() + std::ssize(batch), x.shape().end());
        shape.insert(shape.begin(), elementCount(batch));
        rows.push_back(reshape(x, std::move(shape)));
    }
    const ArrayFunction value = [&](const Arrays& member) {
        return Arrays{
            taylor([&](const Array&) { return function(member); }, astype(0, member.back().dtype()), 0)};
    };
    return reshape(vmap(value, rows, std::vector<std::optional<std::int64_t>>(rows.size(), 0))[0], batch);
}

std::vector<series::Quantity> quantitiesOf(const Terms& terms)
{
    std::vector<series::Quantity> quantities(terms.size());
    std::ranges::transform(terms, quantities.begin(), &Term::real);
    return quantities;
}

struct SimplexVolume {
    static constexpr std::string_view name = "simplex_volume";
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x)
    {
        return asNumbers(x, [](const Arrays& member) { return simplexVolume(member[0]); });
    }

    // Only for derivatives: Gram's determinant loses twice the digits that a thin simplex must.
    static Array plain(const Arrays& x)
    {
        const Array edges = sliceAlong(x[0], -2, {.start = 1}) - sliceAlong(x[0], -2, {.stop = 1});
        const std::int64_t n = edges.length(-2);
        Array content =
            n == edges.length(-1) ? abs(det(edges)) : sqrt(det(matmul(edges, swapaxes(edges, -1, -2))));
        for (std::int64_t k = 2; k <= n; ++k)
            content /= k;
        return content;
    }

    static std::optional<std::vector<Terms>> seriesIfAny(const SeriesCall& call)
    {
        const TermArray& v = call.operands[0];
        if (std::ranges::any_of(v.elements, &Term::dependsOnU))
            return std::nullopt;
        return std::vector<Terms>{forEachPart(v, 2, [&](const Terms& coordinates) {
            const auto vertices = static_cast<int>(v.shape.end()[-2]);
            return Terms{call.writer.of(
                call.writer.graph.combine(series::Node::Kind::Volume, nodesOf(coordinates), vertices))};
        })};
    }
};

// w . v[i] for each vertex.
Terms heightsOf(const Terms& w, const Terms& v)
{
    Terms heights(v.size() / w.size(), w[0].like(0));
    for (std::size_t k = 0; k < v.size(); ++k)
        heights[k / w.size()] = heights[k / w.size()] + w[k % w.size()] * v[k];
    return heights;
}

Term mgfOfComplexTerms(const Terms& heights)
{
    using Kind = series::Node::Kind;
    TermWriter& writer = *heights[0].writer;
    Terms parts;
    for (const Term& t : heights)
        parts.insert(parts.end(), {t.realPart(), t.imagPart()});
    const series::NodeId both = writer.graph.combine(Kind::ComplexMgf, nodesOf(parts));
    return complexOf(writer.of(writer.graph.combine(Kind::Result, {both}, 0)),
                     writer.of(writer.graph.combine(Kind::Result, {both}, 1)));
}

Term mgfOfTerms(Terms w, Terms v)
{
    if (std::ranges::any_of(w, [](const Term& x) { return x.imag.has_value(); }))
        return mgfOfComplexTerms(heightsOf(w, v));
    const std::size_t vertices = v.size() / w.size();
    const Term zero = w[0].like(0);
    // Only the numbers w . v[i] matter, so vertices that are series become those of a standard simplex.
    if (std::ranges::any_of(v, &Term::dependsOnU)) {
        Terms heights = heightsOf(w, v);
        v.assign(vertices * vertices, zero);
        for (std::size_t i = 0; i < vertices; ++i)
            v[i * vertices + i] = zero.like(1);
        w = std::move(heights);
    }
    // As mean(v, 0) has it, so that the two cancel.
    Terms centroid(w.size(), zero);
    for (std::size_t k = 0; k < v.size(); ++k)
        centroid[k % w.size()] = centroid[k % w.size()] + v[k];
    for (Term& x : centroid)
        x = x / zero.like(static_cast<double>(vertices));
    return {zero.writer, zero.writer->algebra.mgf(quantitiesOf(w), quantitiesOf(v), quantitiesOf(centroid))};
}

// The operands are w and v, with one batch shape. Vertices may repeat, and be more than a simplex has.
struct Mgf {
    static constexpr std::string_view name = "mgf";
    static constexpr bool takesBatches = true;

    static Array of(const Array& w, const Array& v)
    {
        return routine(Mgf(), {{w.dtype(), batchWith(v, {})}}, {w, v})[0];
    }

    static Array run(const Arrays& x)
    {
        return asNumbers(x, [](const Arrays& member) { return of(member[0], member[1]); });
    }

    // It is a divided difference of exp at the nodes w . v[i], whose derivative in a node repeats that node.
    static Cotangents pullbacks(const Reverse& reverse)
    {
        const Array& w = reverse.operands[0];
        const Array& v = reverse.operands[1];
        const std::int64_t vertices = v.length(-2);
        Arrays slopes;
        for (std::int64_t i = 0; i < vertices; ++i)
            slopes.push_back(reverse.g() * of(w, concatenate({v, sliceAlong(v, -2, {i, i + 1})}, -2)) /
                             vertices);
        const Array ofNodes = expandDims(stack(slopes, -1), -1);
        return {sum(ofNodes * v, -2), ofNodes * expandDims(w, -2)};
    }

    static Terms series(const SeriesCall& call)
    {
        const std::int64_t dimension = call.operands[0].shape.back();
        auto w = call.operands[0].elements.begin();
        return forEachPart(call.operands[1], 2, [&](Terms v) {
            w += dimension;
            return Terms{mgfOfTerms({w - dimension, w}, std::move(v))};
        });
    }
};

void requireSimplices(const Array& v, const char* function)
{
    requireReal(v.dtype(), function);
    if (v.rank() < 2)
        throw InputError(
            fmt::format("{} needs a matrix of vertices, not shape {}", function, describe(v.shape())),
            "Put one vertex in each row.");
    const auto clamped = [](std::int64_t n) {
        return static_cast<int>(std::min<std::int64_t>(n, INT32_MAX));
    };
    SimplexShape{clamped(v.length(-2)), clamped(v.length(-1))}.validate();
}

} // namespace

Array simplexVolume(const Array& v)
{
    requireSimplices(v, "simplex_volume");
    const Array vertices = inexact(v);
    if (v.length(-2) == 1)
        return ones(batchWith(v, {}), vertices.dtype());
    return routine(SimplexVolume(), {{vertices.dtype(), batchWith(v, {})}}, {vertices})[0];
}

Array mgf(const Array& w, const Array& v)
{
    requireSimplices(v, "mgf");
    const std::int64_t dimension = v.length(-1);
    const Array point = w.rank() == 0 && dimension == 1 ? ravel(w) : w;
    if (point.rank() == 0 || point.length(-1) != dimension)
        throw InputError(
            fmt::format("mgf takes a vector of length {}, not shape {}", dimension, describe(w.shape())),
            "Give one entry for each dimension.");
    const DType type = inexactType({asarray(point), v});
    Shape shape = broadcastShape({point.shape().begin(), point.shape().end() - 1}, batchWith(v, {}));
    shape.push_back(dimension);
    const Array points = broadcastTo(astype(point, type), shape);
    shape.insert(shape.end() - 1, v.length(-2));
    return Mgf::of(points, broadcastTo(astype(v, dtypeOf(partOf(type))), shape));
}

} // namespace tessera::array
