// The taylorEval() of maps.h.

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/kernel_shelf.h"
#include "core/array/runtime/replay.h"
#include "core/array/transforms/maps.h"
#include "core/array/transforms/polynomials.h"
#include "core/series/monomials.h"

namespace tessera::array {
namespace {

using HornerTree = std::vector<series::HornerNode>;

// a * b + c
Element multiplyAdd(Element a, Element b, Element c)
{
    return a.imag ? a * b + c : Element{a.builder, a.builder->fma(a.real, b.real, c.real)};
}

Term multiplyAdd(const Term& a, const Term& b, const Term& c)
{
    return b.fixed() == 0 && b.writer->graph[b.real.value].kind == series::Node::Kind::Constant ? c
                                                                                                : a * b + c;
}

// The children go from the last, whose sums are the shortest.
template <class Number, class Coefficient>
Number hornerSum(const HornerTree& tree, int node, const std::vector<Number>& x,
                 const Coefficient& coefficient)
{
    Number sum = coefficient(tree[node].column);
    for (std::size_t k = tree[node].children.size(); k-- > 0;) {
        const int child = tree[node].children[k];
        sum = multiplyAdd(x[tree[child].variable], hornerSum(tree, child, x, coefficient), sum);
    }
    return sum;
}

// By point, a work item takes all the outputs at one, and its neighbours share each coefficient.
kernel::Kernel hornerKernel(DType type, std::int64_t variables, int order, bool byPoint)
{
    kernel::Builder b;
    const kernel::BufferId coefficients = b.input("coefficients", partOf(type));
    const kernel::BufferId offsets = b.input("offsets", partOf(type));
    const kernel::BufferId values = b.output("values", partOf(type));
    const Element count{&b, b.scalar("outputs", Type::I64)};
    const Element item{&b, b.item()};
    const Element point = byPoint ? item : item / count;
    const Element member =
        byPoint ? Element{&b, b.grid().row} : point / Element{&b, b.scalar("points", Type::I64)};
    const auto load = [&](kernel::BufferId buffer, Element first, int k) -> Element {
        if (!isComplex(type))
            return {&b, b.load(buffer, first.real, k)};
        return {&b, b.loadPart(buffer, (first + k).real, 0), b.loadPart(buffer, (first + k).real, 1)};
    };
    std::vector<Element> at(variables);
    for (int j = 0; j < std::ssize(at); ++j)
        at[j] = load(offsets, point * static_cast<double>(at.size()), j);
    const HornerTree tree = series::hornerTree(static_cast<int>(at.size()), order);
    const auto write = [&](Element output) {
        const Element first = (member * count + output) * static_cast<double>(tree.size());
        const Element y =
            hornerSum(tree, 0, at, [&](int column) { return load(coefficients, first, column); });
        const Element place = point * count + output;
        y.imag ? b.storeParts(values, place.real, y.real, y.imag) : b.store(values, place.real, y.real);
    };
    if (byPoint)
        b.repeat(b.convert(Type::I32, count.real), [&](kernel::Value k) {
            write({&b, b.convert(Type::I64, k)});
        });
    else
        write(item - point * count);
    return std::move(b).finish();
}

// Of shape (batch, points, coefficients).
Array monomialsAt(const Array& x, int order)
{
    const auto times = [&](const Array& lower, int j) { return lower * sliceAlong(x, -1, {j, j + 1}); };
    const Array one = ones({x.length(0), x.length(1), 1}, x.dtype());
    return monomialsFrom(one, static_cast<int>(x.length(2)), order, -1, times);
}

// The operands have the shapes (batch, outputs, coefficients) and (batch, points, variables), and one type.
// The result has the shape (batch, points, outputs).
struct TaylorEval {
    static constexpr std::string_view name = "taylor_eval";
    static constexpr bool lazy = true;
    int order;

    auto attributes() const { return order; }

    Array operator()(const Array& c, const Array& x) const
    {
        const Shape shape{x.length(0), x.length(1), c.length(1)};
        return elementCount(shape) == 0 ? zeros(shape, c.dtype())
                                        : routine(*this, {{c.dtype(), shape}}, {c, x})[0];
    }

    Array run(const Arrays& operands) const
    {
        constexpr std::int64_t longestUnrolled = 4000;
        const Array& c = operands[0];
        const Array& x = operands[1];
        if (c.length(2) * (isComplex(c.dtype()) ? 4 : 1) <= longestUnrolled)
            return inOneKernel(c, x);
        const std::int64_t chunk = 1 + (1 << 20) / (c.length(0) * c.length(2));
        Arrays parts;
        for (std::int64_t first = 0; first < x.length(1); first += chunk)
            parts.push_back(
                matmul(monomialsAt(sliceAlong(x, 1, {first, first + chunk}), order), swapaxes(c, 1, 2))
                    .evaluate());
        return concatenate(parts, 1);
    }

    Array inOneKernel(const Array& c, const Array& x) const
    {
        constexpr std::int64_t manyPoints = 4;
        const std::shared_ptr<Engine> engine = Engine::current();
        const DType type = c.dtype();
        const std::int64_t points = x.length(1);
        const std::int64_t outputs = c.length(1);
        const Shape shape{x.length(0), points, outputs};
        const bool byPoint = points >= manyPoints && outputs <= INT32_MAX;
        const Buffer result = engine->allocate(type, shape);
        const std::int64_t variables = x.length(2);
        std::string key;
        appendKey(key, std::tuple(&typeid(TaylorEval), type, variables, order, byPoint));
        const auto prepared = engine->kernels().obtain<Launch>(key, [&] {
            const Stopwatch watch;
            kernel::Kernel kernel = hornerKernel(type, variables, order, byPoint);
            engine->chargeCompiling(watch.seconds());
            return std::make_shared<Launch>(engine->prepare(std::move(kernel)));
        });
        const std::int64_t each = byPoint ? outputs : 1;
        engine->launch(prepared->on(elementCount(shape) / each,
                                    {bufferOf(c), bufferOf(x), result, outputs, points},
                                    static_cast<double>(each * c.length(2))));
        return storedOn(engine, type, shape, {result});
    }

    // What the members share is not copied: they become more points, or more outputs.
    Array batched(const Batch& batch) const
    {
        const Shape& own = batch.results[0].shape;
        const auto joined = [&](int k, int axis) {
            const Array moved = moveaxis(batch.operands[k], 0, axis);
            Shape shape = moved.shape();
            shape[axis + 1] *= shape[axis];
            shape.erase(shape.begin() + axis);
            return reshape(moved, shape);
        };
        if (batch.mapped[0] && batch.mapped[1])
            return reshape((*this)(joined(0, 0), joined(1, 0)), batch.before(own));
        const int axis = batch.mapped[0] ? 2 : 1;
        Shape shape = own;
        shape.insert(shape.begin() + axis, batch.size);
        const Array all = batch.mapped[0] ? (*this)(joined(0, 1), batch.operands[1])
                                          : (*this)(batch.operands[0], joined(1, 1));
        return moveaxis(reshape(all, shape), axis, 0);
    }

    std::optional<Array> pullback(const Reverse& reverse, int k) const
    {
        const Array& c = reverse.operands[0];
        const Array& x = reverse.operands[1];
        if (k == 0)
            return matmul(swapaxes(reverse.g(), 1, 2), monomialsAt(x, order));
        if (order == 0)
            return std::nullopt;
        const Array slopes = derivativesOf(c, static_cast<int>(x.length(2)), order);
        const Array values = TaylorEval{order - 1}(reshape(slopes, {c.length(0), -1, slopes.length(-1)}), x);
        return sum(reshape(values, {x.length(0), x.length(1), c.length(1), x.length(2)}) *
                       expandDims(reverse.g(), -1),
                   2);
    }

    Terms series(const SeriesCall& call) const
    {
        const TermArray& c = call.operands[0];
        const TermArray& x = call.operands[1];
        const HornerTree tree = series::hornerTree(static_cast<int>(x.shape[2]), order);
        std::int64_t point = 0;
        return forEachPart(x, 1, [&](const Terms& at) {
            const std::int64_t member = point++ / x.shape[1];
            Terms values;
            for (std::int64_t output = 0; output < c.shape[1]; ++output) {
                const Term* own = &c.elements[(member * c.shape[1] + output) * c.shape[2]];
                values.push_back(hornerSum(tree, 0, at, [&](int column) { return own[column]; }));
            }
            return values;
        });
    }
};

} // namespace

Array taylorEval(const Array& c, const Array& dx)
{
    const Use use(engineOf({c, dx}));
    const Array offsets = dx.rank() == 0 ? ravel(dx) : dx;
    const std::int64_t variables = offsets.length(-1);
    const int order = orderOfSeries(c, variables, "taylor_eval",
                                    "Give each point as a row; in one variable, that is x[:, None].");
    Shape shape(offsets.shape().begin(), offsets.shape().end() - 1);
    const std::int64_t points = elementCount(shape);
    shape.insert(shape.end(), c.shape().begin(), c.shape().end() - 1);
    const DType type = inexactType({c, dx});
    return reshape(TaylorEval{order}(reshape(astype(c, type), {1, c.size() / c.length(-1), c.length(-1)}),
                                     reshape(astype(offsets, type), {1, points, variables})),
                   shape);
}

} // namespace tessera::array
