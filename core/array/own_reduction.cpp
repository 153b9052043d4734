// reduce(), with the caller's own operator.

#include "core/array/creation.h"
#include "core/array/elementwise.h"
#include "core/array/fusion.h"
#include "core/array/reductions.h"
#include "core/array/trace.h"

namespace tessera::array {
namespace {

using Combiner = std::function<Array(const Array&, const Array&)>;

struct Recorded {
    std::shared_ptr<const Recording> recording;
    DType type; // of what has been reduced so far
};

Recorded recordOperator(const Combiner& f, DType start, DType element, bool alike)
{
    for (DType type = start;;) {
        Trace trace;
        const Array sofar = trace.placeholder(type, {});
        const Array result = f(sofar, trace.placeholder(alike ? type : element, {}));
        if (result.rank() > 0)
            throw InputError("the function gives an array of shape " + describe(result.shape()),
                             "Make it give one number for two.");
        const DType wider = commonType({sofar, result});
        if (wider == type)
            return {std::make_shared<Recording>(trace.record({astype(result, type)})), type};
        type = wider;
    }
}

// Element j of the result folds lines[j * stride + k] for k below `count`, as far as there are such, into
// element j of `start`.
Array foldedInto(const Array& start, const Array& lines, std::int64_t count, std::int64_t stride,
                 const Recorded& f)
{
    const std::int64_t last = lines.length(0) - 1;
    std::vector<Operand> operands{start, {lines, static_cast<double>(count)}};
    operands.insert(operands.end(), f.recording->captures.begin(), f.recording->captures.end());
    const auto read = [=, recording = f.recording](Site& site) {
        Elements values(2);
        for (int k = 0; k < std::ssize(recording->captures); ++k)
            values.push_back(site.readHere(2 + k));
        Elements axes = site.axes();
        const Element first = axes[0] * site.integer(stride);
        const Element end = site.integer(last);
        return site.fold(site.integer(count), site.readHere(0), [&](Element k, Element sofar) {
            axes[0] = minimum(first + k, end);
            values[0] = sofar;
            values[1] = site.read(1, axes);
            return select(first + k <= end, recording->run(site.emitter, values)[0], sofar);
        });
    };
    const Effort own = f.recording->effort;
    return gathered(f.type, start.shape(), std::move(operands),
                    {own.weight + 3 * argumentWeight, own.cost * static_cast<double>(count)}, {read});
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
    if (options.associative)
        lines = astype(lines, recorded.type);
    while (options.associative && lines.length(0) > group)
        lines =
            foldedInto(lines[Slice{.step = group}], lines[Slice{1}], group - 1, group, recorded).evaluate();

    Shape shape = lines.shape();
    shape[0] = 1;
    Array result = broadcastTo(astype(initial ? *initial : lines[Slice{0, 1}], recorded.type), shape);
    for (std::int64_t done = initial ? 0 : 1; done < lines.length(0); done += stretch) {
        const Array part = lines[Slice{done, done + stretch}];
        result = foldedInto(done > 1 ? result.evaluate() : result, part, part.length(0), 0, recorded);
    }
    return reshape(result, {shape.begin() + 1, shape.end()});
}

} // namespace tessera::array
