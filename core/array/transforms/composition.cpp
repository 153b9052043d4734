// The taylorCompose() and taylorInvert() of maps.h. Real numbers have kernels of their own. Complex ones, and
// coefficients that are themselves series, go by the definitions.

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/kernel_shelf.h"
#include "core/array/transforms/maps.h"
#include "core/array/transforms/polynomials.h"
#include "core/array/transforms/series_of.h"
#include "core/array/transforms/series_run.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/series/map_kernel.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

Array withoutConstants(const Array& c)
{
    Array offsets = c;
    return offsets.set({Ellipsis(), Array(0)}, 0);
}

Array originOf(std::int64_t variables, DType type)
{
    return zeros({variables}, dtypeOf(partOf(type)));
}

// A function of matrices, on each member of the operands' batch.
Array overMaps(const Arrays& operands, const std::function<Array(const Arrays&)>& f)
{
    if (operands[0].rank() == 2)
        return f(operands);
    const ArrayFunction each = [&](const Arrays& own) { return Arrays{overMaps(own, f)}; };
    return vmap(each, operands, std::vector<std::optional<std::int64_t>>(operands.size(), 0))[0];
}

// A row for each map of the batch, through a kernel that is written once for each size.
Array throughKernel(const char* name, const std::function<series::Problem()>& problemOf,
                    const Arrays& operands, const lang::Origin& origin)
{
    const std::shared_ptr<Engine> engine = Engine::current();
    series::Rows rows{static_cast<std::size_t>(elementCount(batchWith(operands[0], {})))};
    std::string key = name;
    std::vector<HostArray> held;
    for (const Array& x : operands) {
        const std::size_t width = x.length(-2) * x.length(-1);
        const double* first = held.emplace_back(doublesOf(x)).elements<double>().data();
        for (std::size_t k = 0; k < width; ++k)
            rows.columns.push_back({first + k, width});
        appendKey(key, std::tuple(x.length(-2), x.length(-1), x.dtype(), origin.source, origin.span.begin));
    }
    const auto prepared = engine->plans().obtain<series::Prepared>(key, [&] {
        const Stopwatch watch;
        const auto problem = std::make_shared<series::Problem>(problemOf());
        problem->precision = partOf(operands[0].dtype());
        Device& device = engine->device();
        auto made = std::make_shared<series::Prepared>(
            makePlan(problem, rows, device.info().budget, engine->progress()), device);
        engine->chargeCompiling(watch.seconds());
        return made;
    });
    return seriesOfRows(name, prepared, rows);
}

// Row m holds the series of inner's monomial m.
Array powersOf(const Array& inner, int variables, int order)
{
    const Array matrices = productMatrices(withoutConstants(inner), variables, order);
    const Array one =
        broadcastTo(astype(eye(1, inner.length(-1)), inner.dtype()), batchWith(inner, {1, inner.length(-1)}));
    return monomialsFrom(one, static_cast<int>(inner.length(-2)), order, -2, [&](const Array& lower, int j) {
        return matmul(lower, matrices(Ellipsis(), j, Slice{}, Slice{}));
    });
}

// The cotangents of the series d[j] in sum_j slopes[i][j] d[j], from those of each such sum.
Array backThroughSlopes(const Array& g, const Array& slopes, int variables, int order)
{
    return sum(squeeze(matmul(productMatrices(slopes, variables, order), expandDims(expandDims(g, -2), -1)),
                       AxisList{-1}),
               -3);
}

// With the highest degree as zeros, which no product with a change of a map reads.
Array paddedDerivatives(const Array& c, int variables, int order)
{
    const Array slopes = derivativesOf(c, variables, order);
    std::vector<Margin> margins(slopes.rank());
    margins.back().after = c.length(-1) - slopes.length(-1);
    return pad(slopes, margins);
}

// The operands are the outer and the inner series, as matrices of one type and one batch shape.
struct Compose {
    static constexpr std::string_view name = "taylor_compose";
    static constexpr bool takesBatches = true;
    int variables; // of the inner
    int order;
    lang::Origin origin;

    auto attributes() const { return std::tie(variables, order); }
    bool needsStage() const { return order > SeriesOf::highestByJacobians; }

    Array run(const Arrays& x) const
    {
        const auto problem = [&] {
            return series::compositionProblem(static_cast<int>(x[0].length(-2)),
                                              static_cast<int>(x[1].length(-2)), variables, order, origin);
        };
        if (isComplex(x[0].dtype()))
            return plain(x);
        return reshape(throughKernel("taylor_compose", problem, x, origin),
                       batchWith(x[0], {x[0].length(-2), x[1].length(-1)}));
    }

    Array plain(const Arrays& operands) const
    {
        return overMaps(operands, [&](const Arrays& x) {
            const Array offsets = withoutConstants(x[1]);
            return taylor([&](const Array& u) { return taylorEval(x[0], taylorEval(offsets, u)); },
                          originOf(variables, x[0].dtype()), order);
        });
    }

    Array pullback(const Reverse& reverse, int k) const
    {
        const Array& outer = reverse.operands[0];
        const Array& inner = reverse.operands[1];
        const Array powers = powersOf(inner, variables, order);
        if (k == 0)
            return matmul(reverse.g(), swapaxes(powers, -1, -2));
        const Array slopes = matmul(paddedDerivatives(outer, static_cast<int>(inner.length(-2)), order),
                                    expandDims(powers, -3));
        return withoutConstants(backThroughSlopes(reverse.g(), slopes, variables, order));
    }
};

struct Invert {
    static constexpr std::string_view name = "taylor_invert";
    static constexpr bool takesBatches = true;
    int variables;
    int order;
    lang::Origin origin;

    auto attributes() const { return std::tie(variables, order); }
    bool needsStage() const { return order > SeriesOf::highestByJacobians; }

    Array run(const Arrays& x) const
    {
        const auto problem = [&] { return series::inversionProblem(variables, order, origin); };
        return isComplex(x[0].dtype())
                   ? plain(x)
                   : reshape(throughKernel("taylor_invert", problem, x, origin), x[0].shape());
    }

    Array plain(const Arrays& operands) const
    {
        return overMaps(operands, [&](const Arrays& c) {
            const Array offsets = withoutConstants(c[0]);
            const Array zero = originOf(variables, offsets.dtype());
            const auto inverse = [&](const Array& y) {
                return root([&](const Array& x) { return taylorEval(offsets, x) - y; }, zero);
            };
            return withoutConstants(taylor(inverse, zero, order));
        });
    }

    // F(G) = y, so dG = -G' dF(G).
    Array pullback(const Reverse& reverse, int) const
    {
        const Array& inverse = reverse.results[0];
        const Array ofValues =
            backThroughSlopes(reverse.g(), paddedDerivatives(inverse, variables, order), variables, order);
        return withoutConstants(-matmul(ofValues, swapaxes(powersOf(inverse, variables, order), -1, -2)));
    }
};

Array asMap(const Array& c, DType type)
{
    return astype(c.rank() < 2 ? reshape(c, {1, c.size()}) : c, type);
}

// Those of the inner series, whose order is that of the outer.
int innerVariables(const Array& inner, int order)
{
    for (int variables = 1; variables <= limits::dimension; ++variables)
        if (series::seriesSize(variables, order) == inner.length(-1)) {
            series::validateOrder(order, variables, Type::F64);
            return variables;
        }
    throw InputError(
        fmt::format("the outer series of taylor_compose has order {}, and no inner one of that order has {}",
                    order, counted(inner.length(-1), "coefficient")),
        "Give both one order. A series' first coefficients are those of a lower order.");
}

} // namespace

Array taylorCompose(const Array& outer, const Array& inner)
{
    const Use use(engineOf({outer, inner}));
    const DType type = inexactType({asarray(outer), asarray(inner)});
    const Array right = asMap(inner, type);
    const int order = orderOfSeries(outer, right.length(-2), "taylor_compose",
                                    "Give the inner map a row for each variable of the outer.");
    const int variables = innerVariables(right, order);
    if (order == 0)
        return astype(outer, type);
    // Without a batch of inner maps, every axis of the outer but its last counts outputs.
    const bool single = right.rank() == 2;
    const Array left =
        asMap(single ? reshape(outer, {outer.size() / outer.length(-1), outer.length(-1)}) : outer, type);
    Shape shape = single ? outer.shape()
                         : broadcastShape(batchWith(left, {1, 1}), batchWith(right, {left.length(-2), 1}));
    shape.back() = right.length(-1);
    if (elementCount(shape) == 0)
        return zeros(shape, type);
    // Many outputs are a batch, since a kernel holds all those of a row.
    constexpr std::int64_t mostOutputs = 32;
    const Array rows = single && left.length(0) > mostOutputs ? expandDims(left, 1) : left;
    const Shape batch = broadcastShape(batchWith(rows, {}), batchWith(right, {}));
    const auto inBatch = [&](std::int64_t height, std::int64_t width) {
        Shape own = batch;
        own.insert(own.end(), {height, width});
        return own;
    };
    const Arrays operands{broadcastTo(rows, inBatch(rows.length(-2), rows.length(-1))),
                          broadcastTo(right, inBatch(right.length(-2), right.length(-1)))};
    const ArrayType result{type, inBatch(rows.length(-2), right.length(-1))};
    return reshape(routine(Compose{variables, order, currentOrigin()}, {result}, operands)[0], shape);
}

Array taylorInvert(const Array& c)
{
    const Use use(engineOf(c));
    Array map = asMap(c, inexactType({asarray(c)}));
    const int order = orderOfSeries(map, map.length(-2), "taylor_invert",
                                    "A map that can be inverted has a row for each of its variables.");
    if (order == 0)
        throw InputError("taylor_invert needs a map of order 1 or more",
                         "Its linear part decides the inverse.");
    if (map.size() == 0)
        return map;
    const Invert invert{static_cast<int>(map.length(-2)), order, currentOrigin()};
    return reshape(routine(invert, {{map.dtype(), map.shape()}}, {map})[0], c.shape());
}

} // namespace tessera::array
