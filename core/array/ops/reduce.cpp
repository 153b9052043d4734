#include "core/array/ops/reduce.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/exact_arithmetic.h"
#include "core/array/ops/product_derivatives.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/fusion.h"
#include "core/array/runtime/library.h"
#include "core/routines/passes.h"

#include <fmt/format.h>

#include <bit>
#include <cfloat>

namespace tessera::array {
namespace {

constexpr std::int64_t longestLoop = 128; // of one work item; it bounds the rounding error too
constexpr std::int64_t neighbours = 16;   // items that read side by side

// One loop for each result. The axis stays, with length 1.
struct ReduceInKernel {
    static constexpr std::string_view name = "reduce";
    Reduction reduction;
    int axis;

    auto attributes() const { return std::tie(reduction, axis); }

    Element gather(Site& site) const
    {
        const Array& x = site.operand(0);
        Elements axes = site.axes();
        return site.fold(site.length(x.shape()[axis]),
                         neutralOf(site.emitter.builder(), reduction, x.dtype()),
                         [&](Element k, Element sofar) {
                             axes[axis] = k;
                             return foldedIn(reduction, sofar, site.read(0, axes));
                         });
    }
};

Array inOneLoopAlong(const Array& x, int axis, Reduction reduction)
{
    const std::int64_t n = x.shape()[axis];
    if (n == 1)
        return x;
    if (n > INT32_MAX)
        throw LimitError(fmt::format("a window of {} elements is too long", n));
    Shape shape = x.shape();
    shape[axis] = 1;
    const auto steps = static_cast<double>(n);
    return gathered(ReduceInKernel{reduction, axis}, {x.dtype(), std::move(shape)}, {{x, steps}},
                    {6, 2 * steps});
}

// The axis becomes two, of blocks and of `width` neighbours. Each partial result takes `steps` elements.
struct PartialReduce {
    static constexpr std::string_view name = "reduce";
    Reduction reduction;
    int axis;
    std::int64_t width;
    std::int64_t steps;
    bool inTwoLoops;      // the first takes the steps that lie wholly within the axis, and checks nothing
    bool spoilsUnderflow; // a real that falls below the normal numbers becomes NaN

    auto attributes() const { return std::tie(reduction, axis, width, steps, inTwoLoops, spoilsUnderflow); }

    Element withNext(Element sofar, Element x) const
    {
        const Element next = foldedIn(reduction, sofar, x);
        const double smallest = x.dtype() == DType::F32 ? FLT_MIN : DBL_MIN;
        return spoilsUnderflow ? select(magnitude(next) < smallest, next.like(NAN), next) : next;
    }

    Element gather(Site& site) const
    {
        const DType type = site.operand(0).dtype();
        Elements axes = site.axes();
        const Element count = site.integer(steps);
        const Element start = axes[axis] * count * site.fixed(width);
        const Element first = start + axes[axis + 1];
        const Element last = site.integer(site.operand(0).shape()[axis] - 1);
        axes.erase(axes.begin() + axis + 1);
        Element total = neutralOf(site.emitter.builder(), reduction, type);
        const Element whole =
            inTwoLoops ? minimum(count, (last + 1 - start) / site.fixed(width)) : site.fixed(0);
        if (inTwoLoops)
            total = site.fold(whole, total, [&](Element k, Element sofar) {
                axes[axis] = first + k * site.fixed(width);
                return withNext(sofar, site.read(0, axes));
            });
        return site.fold(count - whole, total, [&](Element k, Element sofar) {
            const Element place = first + (whole + k) * site.fixed(width);
            axes[axis] = select(place <= last, place, last);
            const Element next = site.read(0, axes);
            return withNext(sofar,
                            select(place <= last, next, neutralOf(site.emitter.builder(), reduction, type)));
        });
    }
};

// On a GPU, a team takes each stretch of `each` elements of the last axis. It must be the whole of its
// kernel.
struct TeamReduce {
    static constexpr std::string_view name = "reduce";
    Reduction reduction;
    int axis;
    int team;
    std::int64_t each;

    auto attributes() const { return std::tie(reduction, axis, team, each); }

    Element gather(Site& site) const
    {
        const Array& x = site.operand(0);
        Elements axes = site.axes();
        const Element start = axes[axis] * site.fixed(each);
        const Element count = minimum(site.fixed(each), site.integer(x.shape()[axis]) - start);
        const Element neutral = neutralOf(site.emitter.builder(), reduction, x.dtype());
        return site.emitter.foldInTeam(team, count, neutral, reduction, [&](Element k) {
            axes[axis] = start + k;
            return site.read(0, axes);
        });
    }
};

// Of complex numbers only a sum goes part by part, and a team has too many factors for a Scaled product.
std::optional<Array> partialsByTeams(const Array& x, int axis, Reduction reduction)
{
    constexpr std::int64_t stepsOfAThread = 16;
    constexpr std::int64_t elementsForAWarp = 256;
    const int warp = engineOf(x)->device().info().budget.warp;
    const bool adds = reduction == Reduction::Sum;
    const bool multiplies = reduction == Reduction::Product;
    if (warp == 0 || (isComplex(x.dtype()) && !adds) || (isInexact(x.dtype()) && multiplies) ||
        (x.dtype() == DType::Bool && (adds || multiplies)))
        return std::nullopt;
    const std::int64_t n = x.shape()[axis];
    const int team = warp * static_cast<int>(std::bit_floor(
                                static_cast<unsigned>(std::clamp<std::int64_t>(n / elementsForAWarp, 1, 8))));
    const std::int64_t each = team * stepsOfAThread;
    Shape shape = x.shape();
    shape[axis] = (n - 1) / each + 1;
    const auto reads = static_cast<double>(n) / static_cast<double>(shape[axis]);
    return gathered(TeamReduce{reduction, axis, team, each}, {x.dtype(), shape}, {{x, reads}},
                    {10 + argumentWeight, 3 * reads});
}

// A kernel would go down the columns of long rows, where the host's memory is far faster along them.
std::optional<Array> partialSumsOnHost(const Array& x, int axis, std::int64_t steps)
{
    constexpr std::int64_t fewest = 1 << 20;
    constexpr std::int64_t longRow = 256;
    const Lines rows = rowsAlong(x, axis);
    if (x.size() < fewest || rows.length < longRow || x.dtype() < DType::I64 || isComplex(x.dtype()) ||
        !isOnHost(x) || x.node().definition()->fuses())
        return std::nullopt;
    Shape shape = x.shape();
    shape[axis] = (rows.count - 1) / steps + 1;
    return madeOnHost("sum", static_cast<double>(x.size()), {x}, x.dtype(), shape,
                      [&](HostRoutines& on, auto given, void* sums) {
                          host::sumRows(on.workers(), x.size() / (rows.count * rows.length), rows, steps,
                                        given[0], sums);
                      });
}

// Shortens a long axis to partial results, which are stored. Along the last axis, neighbouring items
// read neighbouring elements.
Array shortened(const Array& x, int axis, Reduction reduction, bool spoilsUnderflow = false)
{
    const std::int64_t n = x.shape()[axis];
    const std::int64_t width =
        elementCount({x.shape().begin() + axis + 1, x.shape().end()}) == 1 ? neighbours : 1;
    const auto parts = [](std::int64_t total, std::int64_t each) { return (total - 1) / each + 1; };
    const std::int64_t steps = parts(n, width * parts(n, width * longestLoop));
    const std::int64_t blocks = parts(n, width * steps);
    if (const std::optional<Array> sums =
            reduction == Reduction::Sum ? partialSumsOnHost(x, axis, steps) : std::nullopt)
        return *sums;
    Shape shape = x.shape();
    shape[axis] = blocks;
    shape.insert(shape.begin() + axis + 1, width);

    const auto reads = static_cast<double>(n) / static_cast<double>(blocks * width);
    constexpr int light = 60;
    constexpr std::int64_t many = 1 << 20; // elements, which repay a second copy of the code
    const bool inTwoLoops = width > 1 && x.size() >= many && x.node().weight <= light;
    const std::optional<Array> byTeams = width > 1 ? partialsByTeams(x, axis, reduction) : std::nullopt;
    const Array partials =
        byTeams ? *byTeams
                : gathered(PartialReduce{reduction, axis, width, steps, inTwoLoops, spoilsUnderflow},
                           {x.dtype(), shape}, {{x, reads, 1 + inTwoLoops}},
                           {10 + 2 * argumentWeight, 3 * reads});
    try {
        partials.evaluate();
    } catch (const LimitError&) {
        throw LimitError("an array of shape " + describe(x.shape()) +
                             " is too large for memory, even to reduce",
                         "Work on a part at a time.");
    }
    shape = x.shape();
    shape[axis] = byTeams ? partials.shape()[axis] : blocks * width;
    return reshape(partials, std::move(shape));
}

// Scaling takes a second pass over memory. The host tries without, as it sees the outcome at once.
std::optional<Array> partialProductsInRange(const Array& x, int axis)
{
    constexpr std::int64_t fewest = 1 << 18;
    if (x.size() < fewest || x.shape()[axis] <= longestLoop || isComplex(x.dtype()) || !isOnHost(x))
        return std::nullopt;
    Array partials = shortened(x, axis, Reduction::Product, true);
    return all(isfinite(partials)).item() != 0 ? std::optional(std::move(partials)) : std::nullopt;
}

Array scaledProduct(const Array& x, const std::vector<int>& axes)
{
    static_assert(longestLoop <= Scaled::mostFactors);
    Scaled product{x};
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        product.fraction = partialProductsInRange(product.fraction, *axis).value_or(product.fraction);
        while (product.fraction.shape()[*axis] > 1) {
            const auto [fractions, exponents] = Scaled{product.fraction}.split();
            product.exponent = product.exponent + Reduce{Reduction::Sum, axes}(exponents);
            product.fraction = fractions.shape()[*axis] > longestLoop
                                   ? shortened(fractions, *axis, Reduction::Product)
                                   : inOneLoopAlong(fractions, *axis, Reduction::Product).evaluate();
        }
    }
    return product.value();
}

// The axes, which have been moved to the end, as one.
Array asLines(const Array& moved, const std::vector<int>& axes)
{
    Shape shape(moved.shape().begin(), moved.shape().end() - std::ssize(axes));
    shape.push_back(-1);
    return reshape(moved, shape);
}

// A part of a product can overflow where the whole does not, so the factors go in their order or are scaled.
Array inexactProduct(const Array& x, const std::vector<int>& axes)
{
    constexpr std::int64_t fewForAProcessor = 1 << 14;
    const bool few = x.size() <= fewForAProcessor && engineOf(x)->device().info().budget.warp == 0;
    const Over over(AxisList(axes.begin(), axes.end()), true);
    if (!few && reducedCount(x, over) > longestLoop)
        return scaledProduct(x, axes);
    if (axes.size() == 1)
        return inOneLoopAlong(x, axes[0], Reduction::Product);
    const Array lines = asLines(withAxesLast(x, axes), axes);
    return reshape(inOneLoopAlong(lines, lines.rank() - 1, Reduction::Product), reducedShape(x, over));
}

Array cotangentInProduct(const Array& x, const std::vector<int>& axes, const Array& g)
{
    const Array moved = withAxesLast(x, axes);
    Array found = reshape(cotangentOfFactors(asLines(moved, axes), asLines(withAxesLast(g, axes), axes)),
                          moved.shape());
    for (std::size_t k = 0; k < axes.size(); ++k)
        found = moveaxis(found, x.rank() - std::ssize(axes) + static_cast<std::int64_t>(k), axes[k]);
    return found;
}

} // namespace

std::string_view Reduce::name() const
{
    constexpr std::string_view names[] = {"sum", "prod", "min", "max"};
    return names[static_cast<int>(reduction)];
}

Array Reduce::operator()(const Array& x) const
{
    Shape shape = x.shape();
    for (const int axis : axes)
        shape[axis] = 1;
    if (shape == x.shape())
        return x;
    Reduce own = *this;
    own.onBools = x.dtype() == DType::Bool;
    return routine(std::move(own), {{x.dtype(), std::move(shape)}}, {x})[0];
}

Array Reduce::run(const Arrays& operands) const
{
    Array x = operands[0];
    if (reduction == Reduction::Product && isInexact(x.dtype()))
        return inexactProduct(x, axes);
    std::vector<int> order = axes;
    // The last axis goes first, unless it is about as long as is best for a row of items.
    if (inOneLoop || x.length(-1) > longestLoop || x.length(-1) < neighbours)
        std::ranges::reverse(order);
    std::int64_t steps = 1; // that an item of the lazy result takes
    for (const int axis : order) {
        for (; !inOneLoop && x.shape()[axis] > longestLoop; steps = 1)
            x = shortened(x, axis, reduction);
        steps *= x.shape()[axis];
        if (!inOneLoop && steps > longestLoop * neighbours)
            steps = x.evaluate().shape()[axis];
        x = inOneLoopAlong(x, axis, reduction);
    }
    return x;
}

Array Reduce::batched(const Batch& batch) const
{
    Reduce later = *this;
    for (int& axis : later.axes)
        ++axis;
    return later(batch.operands[0]);
}

Array Reduce::pullback(const Reverse& reverse, int) const
{
    const Array& x = reverse.operands[0];
    if (reduction == Reduction::Sum)
        return broadcastTo(reverse.g(), x.shape());
    if (reduction == Reduction::Product)
        return cotangentInProduct(x, axes, reverse.g());
    // Equal extremes share the cotangent, as in JAX.
    const Array chosen = astype(x == reverse.results[0], x.dtype());
    return chosen * (reverse.g() / Reduce{Reduction::Sum, axes, inOneLoop}(chosen));
}

Terms Reduce::series(const SeriesCall& call) const
{
    const auto combined = [this](const Term& sofar, const Term& x) {
        const bool rises = reduction == Reduction::Sum || reduction == Reduction::Maximum;
        if (onBools)
            return rises ? select(sofar, sofar, x) : select(sofar, x, sofar);
        if (reduction == Reduction::Sum || reduction == Reduction::Product)
            return rises ? sofar + x : sofar * x;
        return select(rises ? less(sofar, x) : less(x, sofar), x, sofar);
    };
    const TermArray& x = call.operands[0];
    const Shape& kept = call.results[0].shape;
    Terms results(elementCount(kept));
    for (std::int64_t position = 0; position < std::ssize(x.elements); ++position) {
        Term& sofar = results[broadcastPosition(position, x.shape, kept)];
        sofar = sofar.writer ? combined(sofar, x.elements[position]) : x.elements[position];
    }
    return results;
}

} // namespace tessera::array
