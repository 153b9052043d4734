#include "core/array/nests/functions.h"

#include "core/array/ops/elementwise.h"

#include <algorithm>

namespace tessera::nest {
namespace {

using array::Arrays;
using array::Over;
using kernel::Folding;

std::vector<int> reducedAxesOf(const Strip& x, const Over& over)
{
    if (x.rank() == 0 || (x.mask && (over.axes || over.keep)))
        throw Unsuited();
    return array::axesOf(over.axes, x.rank());
}

Strip reduced(Nest& nest, const Strip& x, const Over& over, Folding folding)
{
    const std::vector<int> axes = reducedAxesOf(x, over);
    Strip result = folded(nest, x, axes, folding);
    if (result.rank() == 0)
        return over.keep ? withAxes(nest, result, std::vector(x.rank(), -1)) : result;
    std::vector<int> left;
    for (int axis = 0; axis < x.rank(); ++axis)
        if (over.keep || std::ranges::count(axes, axis) == 0)
            left.push_back(axis);
    return withAxes(nest, result, left);
}

Strip converted(Nest& nest, const Strip& x, DType type)
{
    return x.dtype == type && !x.weak
               ? x
               : mapped(nest, [type](const Arrays& own) { return astype(own[0], type); }, {x});
}

Strip widened(Nest& nest, const Strip& x)
{
    return isInexact(x.dtype) ? x : converted(nest, x, DType::I64);
}

Strip inexact(Nest& nest, const Strip& x)
{
    return isInexact(x.dtype) ? x : converted(nest, x, nest.engine()->real());
}

Strip extreme(Nest& nest, const Strip& x, const Over& over, Folding folding)
{
    nest.guard(reducedCount(nest, x, over).value > 0);
    return reduced(nest, x, over, folding);
}

Strip placeOfExtreme(Nest& nest, const Strip& x, const Over& over, Folding folding)
{
    const std::vector<int> axes = reducedAxesOf(x, over);
    const bool strides =
        std::all_of(x.shape.begin() + 1, x.shape.end(), [](const Count& n) { return n.fixed().has_value(); });
    if (x.mask || (over.axes ? axes.size() != 1 : !strides))
        throw Unsuited();
    Shape steps = over.axes ? Shape(x.rank()) : stepsFor(x.shape);
    if (over.axes)
        steps[axes[0]] = 1;
    const Strip places = stripAt(nest, {nullptr, nest.count(0).value, steps}, x.shape);
    const auto candidate = [](const Elements& e) {
        return select((e[0] == e[1]) | isNan(e[0]), e[2], e[2].like(0x1p62));
    };
    const Strip best = extreme(nest, x, {over.axes, true}, folding);
    return reduced(nest, combined(nest, DType::I64, {x, best, places}, candidate, 3), over, Folding::Minimum);
}

// A mean or a norm whose terms leave the range is a fault, which the ordinary way mends.
void guardEach(Nest& nest, const Strip& holds)
{
    nest.guard((holds.rank() == 0 ? holds : all(nest, holds, {})).number());
}

// The real part of the sum is that of the chosen elements, and the imaginary part counts them, in one pass.
Strip meanOfMasked(Nest& nest, const Strip& x, const Over& over)
{
    if (isComplex(x.dtype))
        throw Unsuited();
    const auto counted = [](const Elements& e) {
        return complexOf(cast(e[0], DType::F64), constant(*e[0].builder, DType::F64, 1));
    };
    const Element total =
        reduced(nest, combined(nest, DType::C128, {x}, counted), over, Folding::Sum).number();
    nest.guard(magnitude(total.realPart()) < INFINITY);
    return numberOf(cast(total.realPart() / total.imagPart(), x.dtype), false);
}

} // namespace

Strip asarray(Nest& nest, const Strip& x)
{
    if (x.rank() > 0)
        return x;
    // A plain integer becomes an i64 anyway.
    if (x.widened && x.dtype == DType::I64 && x.widened->narrowest == Plainness::Integer)
        return fitted(nest, x, x.dtype);
    return mapped(nest, [](const Arrays& own) { return array::asarray(own[0]); }, {settled(nest, x)});
}

Count reducedCount(Nest& nest, const Strip& x, const Over& over)
{
    if (x.mask)
        return {sum(nest, {x.mask, DType::Bool, x.shape}, {}).number(), {0, x.capacity()}};
    Count count = nest.count(1);
    for (const int axis : array::axesOf(over.axes, x.rank()))
        count = {count.value * x.shape[axis].value, count.bounds * x.shape[axis].bounds};
    return count;
}

Strip sum(Nest& nest, const Strip& x, const Over& over)
{
    return reduced(nest, widened(nest, x), over, Folding::Sum);
}

Strip prod(Nest& nest, const Strip& x, const Over& over)
{
    return reduced(nest, widened(nest, x), over, Folding::Product);
}

Strip min(Nest& nest, const Strip& x, const Over& over)
{
    return extreme(nest, x, over, Folding::Minimum);
}

Strip max(Nest& nest, const Strip& x, const Over& over)
{
    return extreme(nest, x, over, Folding::Maximum);
}

Strip any(Nest& nest, const Strip& x, const Over& over)
{
    return reduced(nest, converted(nest, x, DType::Bool), over, Folding::Maximum);
}

Strip all(Nest& nest, const Strip& x, const Over& over)
{
    return reduced(nest, converted(nest, x, DType::Bool), over, Folding::Minimum);
}

Strip argmin(Nest& nest, const Strip& x, const Over& over)
{
    return placeOfExtreme(nest, x, over, Folding::Minimum);
}

Strip argmax(Nest& nest, const Strip& x, const Over& over)
{
    return placeOfExtreme(nest, x, over, Folding::Maximum);
}

Strip mean(Nest& nest, const Strip& x, const Over& over)
{
    if (x.mask)
        return meanOfMasked(nest, inexact(nest, x), over);
    const Strip total = sum(nest, inexact(nest, x), over);
    guardEach(nest, mapped(nest, [](const Arrays& own) { return isfinite(own[0]); }, {total}));
    return mapped(nest, [](const Arrays& own) { return own[0] / (own[1] * 1.0); },
                  {total, numberOf(reducedCount(nest, x, over))});
}

Strip norm(Nest& nest, const Strip& x, const Over& over)
{
    const Strip values = inexact(nest, x);
    const DType part = dtypeOf(partOf(values.dtype));
    // Any term that is not zero counts for at least `tiny`, so that only zeros sum to zero.
    const double tiny = part == DType::F32 ? 0x1p-126 : 0x1p-1022;
    const double faint = part == DType::F32 ? 0x1p-70 : 0x1p-900;
    const auto square = [tiny](const Elements& e) {
        const Element re = e[0].realPart();
        const Element size = e[0].imag ? re * re + e[0].imagPart() * e[0].imagPart() : re * re;
        return size + select(e[0] == 0, re.like(0), re.like(tiny));
    };
    const Strip total = sum(nest, combined(nest, part, {values}, square, 4), over);
    const auto isSound = [faint](const Elements& e) {
        return (e[0] == 0) | ((e[0] > faint) & (e[0] < INFINITY));
    };
    guardEach(nest, combined(nest, DType::Bool, {total}, isSound, 3));
    return mapped(nest, [](const Arrays& own) { return sqrt(own[0]); }, {total});
}

// A spread that is zero, or far from 1, is left to the ordinary way, which knows whether it has underflowed.
Strip var(Nest& nest, const Strip& x, const Over& over, double ddof)
{
    if (x.mask || isComplex(x.dtype))
        throw Unsuited();
    const Strip values = inexact(nest, x);
    const auto square = [](const Arrays& own) { return (own[0] - own[1]) * (own[0] - own[1]); };
    const Strip total =
        sum(nest, mapped(nest, square, {values, mean(nest, values, {over.axes, true})}), over);
    const double faint = total.dtype == DType::F32 ? 0x1p-70 : 0x1p-900;
    guardEach(nest, mapped(nest, [faint](const Arrays& own) { return isfinite(own[0]) & (own[0] > faint); },
                           {total}));
    const auto share = [ddof](const Arrays& own) { return own[0] / maximum(own[1] - ddof, 0.0); };
    return mapped(nest, share, {total, numberOf(reducedCount(nest, x, over))});
}

Strip matmul(Nest& nest, const Strip& a, const Strip& b)
{
    constexpr double mostWork = 32768;
    constexpr double fewLines = 4;
    if (a.rank() < 1 || a.rank() > 2 || b.rank() < 1 || b.rank() > 2 || a.dtype == DType::Bool || a.mask ||
        b.mask)
        throw Unsuited();
    if (a.rank() == 2 && b.rank() == 2 && a.capacity() * b.shape[1].bounds.high > mostWork &&
        std::min(a.shape[0].bounds.high, b.shape[1].bounds.high) > fewLines)
        throw Unsuited();
    sameLength(nest, a.shape.back(), b.shape[0]);

    const Strip rows = b.rank() == 2 ? withNewAxis(nest, a, a.rank()) : a;
    const Strip terms = mapped(nest, [](const Arrays& own) { return own[0] * own[1]; }, {rows, b});
    return reduced(nest, terms, a.rank() - 1, Folding::Sum);
}

Strip flip(Nest& nest, const Strip& x, const std::vector<int>& axes)
{
    Subscripts at(x.rank(), Slice());
    for (const int axis : axes)
        at[axis] = Slice{.step = -1};
    return indexed(nest, x, at);
}

Strip reshape(Nest& nest, const Strip& x, Lengths shape)
{
    const auto areFixed = [](const Lengths& lengths) {
        return std::all_of(lengths.begin() + 1, lengths.end(), [](const Count& n) { return n.fixed() >= 0; });
    };
    if (x.rank() == 0 || shape.empty() || !areFixed(x.shape) || !areFixed(shape))
        throw Unsuited();
    const Shape steps = stepsFor(shape);
    nest.guard(shape[0].value >= 0);
    shape[0] = maximum(shape[0], nest.count(0));
    sameLength(nest, reducedCount(nest, x, {}), shape[0] * steps[0]);

    const std::optional<Place>& own = x.formula->place;
    const Strip contiguous = own && own->steps == stepsFor(x.shape) ? x : stored(nest, x);
    return viewOf(nest, contiguous, shape, [&](Place& place) { place.steps = steps; });
}

Strip concatenate(Nest& nest, const Strips& parts, int axis)
{
    Lengths shape = parts[0].shape;
    shape[axis] = nest.count(0);
    Arrays models;
    for (const Strip& part : parts) {
        if (part.rank() != parts[0].rank() || part.mask)
            throw Unsuited();
        for (int k = 0; k < part.rank(); ++k)
            shape[k] = k == axis ? shape[k] + part.shape[k] : sameLength(nest, shape[k], part.shape[k]);
        models.push_back(array::astype(0, part.dtype));
    }

    Strip whole = uninitialised(nest, commonType(models), shape);
    Count first = nest.count(0);
    for (const Strip& part : parts) {
        const Strip room = viewOf(nest, whole, part.shape,
                                  [&](Place& place) { place.start = (first * place.steps[axis]).value; });
        store(nest, room, converted(nest, part, whole.dtype));
        first = first + part.shape[axis];
        whole.picture |= part.picture;
    }
    return whole;
}

Strip stack(Nest& nest, Strips parts, int axis)
{
    // Plain numbers take the type of the others.
    Arrays models{array::asarray(false)};
    for (Strip& part : parts) {
        if (part.widened)
            part = part.weak ? settled(nest, part) : asarray(nest, part);
        const Array model = array::astype(0, part.dtype);
        models.push_back(part.weak ? array::scalarOf(part.dtype, {}, true) : model);
    }
    const DType type = commonType(models);

    for (Strip& part : parts) {
        if (part.rank() < axis)
            throw Unsuited();
        part = withNewAxis(nest, fitted(nest, part, type), axis);
    }
    return concatenate(nest, parts, axis);
}

Strip roll(Nest& nest, const Strip& x, const Count& shift, int axis)
{
    const Count& length = x.shape[axis];
    Count cut{modulo(-shift.value, length.value), {0, length.bounds.high}};
    cut = cut.fixed() ? cut.like(*cut.fixed()) : cut;
    const Strip whole = concatenate(
        nest, {sliceAlong(nest, x, axis, {.start = cut}), sliceAlong(nest, x, axis, {.stop = cut})}, axis);
    return viewOf(nest, whole, x.shape, [](Place&) {});
}

Strip triangle(Nest& nest, const Strip& x, const Count& diagonal, bool lower)
{
    if (x.rank() != 2)
        throw Unsuited();
    const Strip beyond = stripAt(nest, {nullptr, -diagonal.value, {-1, 1}}, x.shape);
    const auto kept = [lower](const Elements& e) {
        return select(lower ? ~(e[0] > 0) : e[0] >= 0, e[1], e[1].like(0));
    };
    return combined(nest, x.dtype, {beyond, x}, kept, 2);
}

} // namespace tessera::nest
