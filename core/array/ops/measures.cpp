#include "core/array/ops/measures.h"

#include "core/array/ops/elementwise.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/replay.h"

#include <algorithm>

namespace tessera::array {
namespace {

// Powers of two. After `shrink`, no sum of squares overflows. A root below `faint` may have lost digits to
// underflow, and after `enlarge` the square of even the least number is a normal one.
struct Rescaling {
    double shrink;
    double enlarge;
    double faint;
};

Rescaling rescalingFor(DType type)
{
    return partOf(type) == Type::F32 ? Rescaling{0x1p-80, 0x1p90, 0x1p-50}
                                     : Rescaling{0x1p-600, 0x1p600, 0x1p-450};
}

bool isRoot(Measure measure)
{
    return measure == Measure::Length || measure == Measure::Spread;
}

bool isCentred(Measure measure)
{
    return measure == Measure::Variance || measure == Measure::Spread;
}

Array timesReal(const Array& x, const Array& factor)
{
    return isComplex(x.dtype()) ? makeComplex(real(x) * factor, imag(x) * factor) : x * factor;
}

Array centredOn(const Array& x, const Over& over)
{
    return x - sum(x, {over.axes, true}) / static_cast<double>(reducedCount(x, over));
}

Array meanSquare(const Array& x, const Over& over, double divisor)
{
    const Array squares = isComplex(x.dtype()) ? real(x) * real(x) + imag(x) * imag(x) : x * x;
    const Array total = sum(squares, over);
    return divisor == 1 ? total : total / divisor;
}

Array plainMeasure(Measure measure, const Array& x, const Over& over, double divisor)
{
    if (measure == Measure::Mean)
        return sum(x, over) / divisor;
    const Array square = meanSquare(isCentred(measure) ? centredOn(x, over) : x, over, divisor);
    return isRoot(measure) ? sqrt(square) : square;
}

// A long reduction stores its partial sums anyway, so the host can look at the result, and start more
// kernels only if it must. A GPU's loop always runs them, and can then be replayed.
Array mendedByHost(Measure measure, const Array& plain, const Array& x, const Over& over, double divisor)
{
    const Rescaling by = rescalingFor(x.dtype());
    const auto isSound = [&](const Array& r) {
        return isRoot(measure) ? isfinite(r) & (r >= by.faint) : isfinite(r);
    };
    plain.evaluate();
    if (!Replay::isWatchingAGpu() &&
        all(isSound(plain.size() == 1 ? Array(reshape(plain, {}).toHost()) : plain)).item() != 0)
        return plain;

    Shape kept = x.shape();
    std::vector<Subscript> first(x.rank(), Slice{});
    for (const int axis : axesOf(over.axes, x.rank())) {
        kept[axis] = 1;
        first[axis] = Slice{0, 1};
    }
    const Over keeping{over.axes, true};
    const Array underflowed = reshape(isfinite(plain), kept);
    const DType part = dtypeOf(partOf(x.dtype()));
    const Array shrink = where(underflowed, 1, astype(by.shrink, part));
    const Array enlarge = where(underflowed, astype(by.enlarge, part), 1);
    Array terms = timesReal(x, shrink);
    if (isCentred(measure)) // from the first element, so that equal numbers have no spread at all
        terms = centredOn(terms - terms.index(first), over);
    Array mended = measure == Measure::Mean
                       ? timesReal(sum(terms, keeping) / divisor, 1 / shrink)
                       : sqrt(meanSquare(timesReal(terms, enlarge), keeping, divisor)) / (shrink * enlarge);
    if (measure == Measure::Variance)
        mended = mended * mended;
    return where(isSound(plain), plain, reshape(mended, plain.shape()));
}

// Reads the elements that go into one result, by their number.
class ReducedElements {
public:
    ReducedElements(Site& site, int operand, const Over& over) : site_(site), operand_(operand)
    {
        const Shape& shape = site.operand(operand).shape();
        reduced_ = axesOf(over.axes, static_cast<int>(shape.size()));
        std::sort(reduced_.begin(), reduced_.end());
        axes_ = site.axes();
        for (const int axis : reduced_) {
            lengths_.push_back(shape[axis]);
            if (!over.keep)
                axes_.insert(axes_.begin() + axis, site.fixed(0));
        }
    }

    Element operator[](Element k)
    {
        const Elements within = site_.emitter.axesOf({.flat = k}, lengths_);
        for (std::size_t j = 0; j < reduced_.size(); ++j)
            axes_[reduced_[j]] = within[j];
        return site_.read(operand_, axes_);
    }

private:
    Site& site_;
    int operand_;
    std::vector<int> reduced_;
    Shape lengths_;
    Elements axes_;
};

// A short reduction stays lazy. The same steps as above follow it in its kernel, in loops that have no steps
// where the plain result is sound.
struct MendInKernel {
    static constexpr std::string_view name = "mean";
    Measure measure;
    Over over;
    double divisor;

    auto attributes() const { return std::tie(measure, over.axes, over.keep, divisor); }

    Element gather(Site& site) const
    {
        const std::int64_t count = reducedCount(site.operand(1), over);
        const DType type = site.operand(1).dtype();
        const Rescaling by = rescalingFor(type);
        const DType part = dtypeOf(partOf(type));
        const Element given = site.readHere(0);
        const Element finite =
            (magnitude(given.realPart()) < INFINITY) & (magnitude(given.imagPart()) < INFINITY);
        const Element sound = isRoot(measure) ? finite & (given >= by.faint) : finite;
        const Element steps = select(sound, site.fixed(0), site.length(count));
        const Element shrink = select(finite, site.fixed(1, part), site.fixed(by.shrink, part));
        const Element enlarge = select(finite, site.fixed(by.enlarge, part), site.fixed(1, part));
        const Element parts = site.real(divisor, part);
        const Element zero = site.fixed(0, type);
        ReducedElements elements(site, 1, over);
        if (measure == Measure::Mean) {
            const Element total = site.fold(steps, zero, [&](Element k, Element sofar) {
                return sofar + timesReal(elements[k], shrink);
            });
            return select(sound, given, timesReal(total / cast(parts, type), 1 / shrink));
        }

        Elements centre{zero, zero}; // the first element, and the sum of the differences from it
        if (isCentred(measure))
            centre = site.emitter.loop(steps, centre, [&](Element k, const Elements& sofar) {
                const Element term = timesReal(elements[k], shrink);
                const Element first = select(k == 0, term, sofar[0]);
                return Emitter::Iteration{{first, sofar[1] + (term - first)}};
            });
        const Element offset = centre[1] / cast(site.length(count), type);
        const Element squares = site.fold(steps, site.fixed(0, part), [&](Element k, Element sofar) {
            const Element d = timesReal(timesReal(elements[k], shrink) - centre[0] - offset, enlarge);
            return sofar + d.realPart() * d.realPart() + d.imagPart() * d.imagPart();
        });
        const Element root = call(kernel::Op::Sqrt, squares / parts) / (shrink * enlarge);
        return select(sound, given, isRoot(measure) ? root : root * root);
    }
};

// Its operand is inexact, and the axes stay.
struct Measured {
    Measure measure;
    AxisList axes; // from the end, so that they serve a batch too
    double divisor;
    static constexpr bool takesBatches = true;

    std::string_view name() const
    {
        return measure == Measure::Mean ? "mean" : isCentred(measure) ? "var" : "norm";
    }
    auto attributes() const { return std::tie(measure, axes, divisor); }
    Array plain(const Arrays& x) const { return plainMeasure(measure, x[0], {axes, true}, divisor); }

    Array run(const Arrays& operands) const
    {
        constexpr std::int64_t longestInKernel = 128;
        const Array& x = operands[0];
        const Over over(axes, true);
        const Array first = plain(operands);
        if (reducedCount(x, over) > longestInKernel)
            return mendedByHost(measure, first, x, over, divisor);
        return gathered(MendInKernel{measure, over, divisor}, {first.dtype(), first.shape()},
                        {first, {x, 0, isCentred(measure) ? 2 : 1}}, {24, 3});
    }

    Array pullback(const Reverse& reverse, int) const
    {
        const Array& x = reverse.operands[0];
        const Array share = reverse.g() / divisor;
        if (measure == Measure::Mean)
            return broadcastTo(share, x.shape());
        const Over over(axes, true);
        const auto count = static_cast<double>(reducedCount(x, over));
        const Array deviation = conj(isCentred(measure) ? x - measured(Measure::Mean, x, over, count) : x);
        return isRoot(measure) ? share * (deviation / reverse.results[0]) : 2 * share * deviation;
    }
};

} // namespace

Array measured(Measure measure, const Array& x, const Over& over, double divisor)
{
    const Array values = inexact(x);
    const std::int64_t count = reducedCount(x, over);
    const Shape shape = reducedShape(x, over);
    if (count == 1 && measure == Measure::Length)
        return reshape(abs(values), shape);
    const bool staysInRange = count == 1 || (!isInexact(x.dtype()) && values.dtype() == DType::F64);
    if (staysInRange || x.size() == 0 || !(divisor > 0))
        return plainMeasure(measure, values, over, divisor);
    const DType type = measure == Measure::Mean ? values.dtype() : dtypeOf(partOf(values.dtype()));
    return reshape(routine(Measured{measure, axesFromTheEnd(x, over), divisor},
                           {{type, reducedShape(x, {over.axes, true})}}, {values})[0],
                   shape);
}

AxisList axesFromTheEnd(const Array& x, const Over& over)
{
    AxisList axes;
    for (const int axis : axesOf(over.axes, x.rank()))
        axes.push_back(axis - x.rank());
    return axes;
}

} // namespace tessera::array
