// reduce(), with the caller's own operator.

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/loop_primitive.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/fusion.h"

namespace tessera::array {
namespace {

using Combiner = std::function<Array(const Array&, const Array&)>;

// Its first input has the type of what has been reduced so far.
Recorded recordOperator(const Combiner& f, DType start, DType element, bool alike)
{
    for (DType type = start;;) {
        DType wider = type;
        const ArrayFunction step = [&](const Arrays& x) {
            const Array result = f(x[0], x[1]);
            if (result.rank() > 0)
                throw InputError("the function is not element-wise: it gives an array of shape " +
                                     describe(result.shape()),
                                 "Make it give one number for two.");
            wider = commonType({x[0], result});
            return Arrays{astype(result, wider)};
        };
        Recorded recorded = traced({{type}, {alike ? type : element}}, step, Trace::Purpose::Operator);
        if (!recorded.function->isElementwise())
            throw InputError("the function is not element-wise",
                             "Use only arithmetic, comparisons and where() in it.");
        if (std::exchange(type, wider) == wider)
            return recorded;
    }
}

// Element j of the result folds lines[j * stride + k] for k below `count`, as far as there are such, into
// element j of the start. The operands are the start, the lines and the operator's captures.
struct Fold {
    static constexpr std::string_view name = "reduce";
    SharedRecording f;
    std::int64_t count;
    std::int64_t stride;

    auto attributes() const { return std::tie(f, count, stride); }

    Element gather(Site& site) const
    {
        Elements values(2);
        for (int k = 2; k < std::ssize(f->inputs); ++k)
            values.push_back(site.readHere(k));
        Elements axes = site.axes();
        const Element first = axes[0] * site.integer(stride);
        const Element end = site.integer(site.operand(1).length(0) - 1);
        return site.fold(site.integer(count), site.readHere(0), [&](Element k, Element sofar) {
            axes[0] = minimum(first + k, end);
            values[0] = sofar;
            values[1] = site.read(1, axes);
            return select(first + k <= end, f->emit(site.emitter, values)[0], sofar);
        });
    }
};

Array foldedInto(const Array& start, const Array& lines, std::int64_t count, std::int64_t stride,
                 const Recorded& f)
{
    std::vector<Operand> operands{start, {lines, static_cast<double>(count)}};
    operands.insert(operands.end(), f.captures.begin(), f.captures.end());
    const Effort own = f.function->effort();
    return gathered(Fold{f.function, count, stride}, {start.dtype(), start.shape()}, std::move(operands),
                    {own.weight + 3 * argumentWeight, own.cost * static_cast<double>(count)});
}

} // namespace

Array reduce(const Combiner& f, const Array& x, const std::optional<Array>& initial,
             const ReduceOptions& options)
{
    constexpr std::int64_t group = 128;
    constexpr std::int64_t stretch = 1 << 20; // between chances to cancel
    Array lines = options.axis ? moveaxis(x, *options.axis, 0) : ravel(x);
    if (!initial && lines.length(0) == 0)
        throw InputError("an empty array cannot be reduced without an initial value", "Give one.");
    const Recorded recorded = recordOperator(f, initial ? commonType({lines, *initial}) : lines.dtype(),
                                             lines.dtype(), options.associative);
    const DType type = recorded.function->inputs[0].dtype;
    if (options.associative)
        lines = astype(lines, type);
    while (options.associative && lines.length(0) > group && !isTransforming())
        lines =
            foldedInto(lines[Slice{.step = group}], lines[Slice{1}], group - 1, group, recorded).evaluate();

    Shape shape = lines.shape();
    shape[0] = 1;
    Array result = broadcastTo(astype(initial ? *initial : lines[Slice{0, 1}], type), shape);
    shape.erase(shape.begin());
    if (isTransforming()) { // as a loop, which has every rule
        const Array rest = lines[Slice{initial ? 0 : 1}];
        return scan({{0, 1, rest.length(0)}}, {reshape(result, shape)}, {rest},
                    [&](const Array&, const Arrays& sofar, const Arrays& next) {
                        return Arrays{broadcastTo(astype(f(sofar[0], next[0]), type), shape)};
                    })[0];
    }
    for (std::int64_t done = initial ? 0 : 1; done < lines.length(0); done += stretch) {
        const Array part = lines[Slice{done, done + stretch}];
        result = foldedInto(done > 1 ? result.evaluate() : result, part, part.length(0), 0, recorded);
    }
    return reshape(result, std::move(shape));
}

} // namespace tessera::array
