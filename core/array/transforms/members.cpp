#include "core/array/transforms/members.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/elementwise.h"
#include "core/array/transforms/series_of.h"
#include "core/array/transforms/transforms.h"
#include "core/base/error.h"

#include <fmt/format.h>

namespace tessera::array {

std::int64_t Members::count(const Arrays& operands) const
{
    const auto first = std::ranges::find(mapped, true);
    return first == mapped.end() ? 1 : operands[first - mapped.begin()].length(0);
}

Shape Members::shapeOf(const Arrays& operands, std::size_t k) const
{
    return {operands[k].shape().begin() + isMapped(k), operands[k].shape().end()};
}

Shape Members::before(const Arrays& operands, Shape shape) const
{
    if (isBatch())
        shape.insert(shape.begin(), count(operands));
    return shape;
}

Array Members::batched(const Batch& batch,
                       const std::function<Array(const Members&, const Arrays&)>& apply) const
{
    Members whole{batch.mapped};
    if (!isBatch())
        return apply(whole, batch.operands);
    const std::int64_t inner = batch.results[0].shape[0];
    Arrays operands = batch.operands;
    for (int k = 0; k < std::ssize(operands); ++k) {
        whole.mapped[k] = batch.mapped[k] || isMapped(k);
        if (!whole.mapped[k])
            continue;
        const Array both = isMapped(k) ? batch.whole(k) : expandDims(operands[k], 1);
        Shape shape = both.shape();
        shape[1] = inner;
        const Array spread = broadcastTo(both, shape);
        shape.erase(shape.begin());
        shape[0] *= batch.size;
        operands[k] = reshape(spread, shape);
    }
    return reshape(apply(whole, operands), batch.before(batch.results[0].shape));
}

Arrays Members::each(const Arrays& arrays, const ArrayFunction& f) const
{
    if (!isBatch())
        return f(arrays);
    std::vector<std::optional<std::int64_t>> axes(arrays.size());
    for (std::size_t k = 0; k < axes.size(); ++k)
        if (k >= mapped.size() || mapped[k])
            axes[k] = 0;
    return vmap(f, arrays, axes);
}

Terms Members::each(const std::vector<TermArray>& operands,
                    const std::function<Terms(const std::vector<TermArray>&)>& f) const
{
    if (!isBatch())
        return f(operands);
    Terms all;
    std::vector<TermArray> own = operands;
    const std::int64_t members = operands[std::ranges::find(mapped, true) - mapped.begin()].shape[0];
    for (std::int64_t member = 0; member < members; ++member) {
        for (std::size_t k = 0; k < own.size(); ++k)
            if (isMapped(k)) {
                const std::int64_t size = std::ssize(operands[k].elements) / members;
                const auto first = operands[k].elements.begin() + member * size;
                own[k] = {{operands[k].shape.begin() + 1, operands[k].shape.end()}, {first, first + size}};
            }
        std::ranges::copy(f(own), std::back_inserter(all));
    }
    return all;
}

Recorded withRealCaptures(Recorded recorded)
{
    const auto isComplexArray = [](const Array& x) { return isComplex(x.dtype()); };
    if (std::ranges::none_of(recorded.captures, isComplexArray))
        return recorded;
    Arrays parts;
    for (const Array& x : recorded.captures) {
        parts.push_back(real(x));
        if (isComplexArray(x))
            parts.push_back(imag(x));
    }
    const std::ptrdiff_t arguments = std::ssize(recorded.function->inputs) - std::ssize(recorded.captures);
    std::vector<ArrayType> types = typesOf(parts);
    types.insert(types.begin(), recorded.function->inputs.begin(),
                 recorded.function->inputs.begin() + arguments);
    const Recorded outer = traced(types, [&](const Arrays& x) {
        Arrays inputs(x.begin(), x.begin() + arguments);
        for (auto part = x.begin() + arguments; const Array& capture : recorded.captures) {
            inputs.push_back(isComplexArray(capture) ? makeComplex(part[0], part[1]) : part[0]);
            part += 1 + isComplexArray(capture);
        }
        return (*recorded.function)(std::move(inputs));
    });
    return {outer.function, outer.inputs(std::move(parts))};
}

ArrayType RealForm::vectorType() const
{
    return {dtypeOf(partOf(type)), {elementCount(shape) * (isComplex(type) ? 2 : 1)}};
}

Array RealForm::flattened(const Array& x) const
{
    const Array flat = astype(ravel(x), type);
    return isComplex(type) ? concatenate({real(flat), imag(flat)}) : flat;
}

Array RealForm::restored(const Array& reals) const
{
    const std::int64_t size = elementCount(shape);
    Shape whole(reals.shape().begin(), reals.shape().end() - 1);
    whole.insert(whole.end(), shape.begin(), shape.end());
    if (!isComplex(type))
        return reshape(reals, whole);
    return reshape(makeComplex(sliceAlong(reals, -1, {.stop = size}), sliceAlong(reals, -1, {.start = size})),
                   whole);
}

std::pair<RealForm, Recorded> tracedOnReals(const ArrayFunction& f, const Array& start, int scalars,
                                            const char* what)
{
    if (start.size() == 0)
        throw InputError(fmt::format("the start of {} is empty", what),
                         "Give it one number for each unknown.");
    for (RealForm form{asarray(inexact(start)).dtype(), start.shape()};;) {
        const ArrayType vector = form.vectorType();
        std::vector<ArrayType> types(1 + scalars, {vector.dtype});
        types[0] = vector;
        bool turnsComplex = false;
        const Recorded recorded = traced(types, [&](Arrays x) {
            x[0] = form.restored(x[0]);
            const Array y = f(x).at(0);
            if (y.shape() != form.shape && (y.size() != 1 || start.size() != 1))
                throw InputError(fmt::format("the function of {} gives shape {}, but the start has shape {}",
                                             what, describe(y.shape()), describe(form.shape)),
                                 "Give one number for each unknown.");
            turnsComplex = isComplex(y.dtype()) && !isComplex(form.type);
            return Arrays{form.flattened(turnsComplex ? real(y) : y)};
        });
        if (!turnsComplex)
            return {form, withRealCaptures(recorded)};
        form.type = form.type == DType::F32 ? DType::C64 : DType::C128;
    }
}

bool suitsAKernel(const Recording& function)
{
    constexpr std::int64_t mostElements = 4000;
    std::int64_t elements = 0;
    for (const ArrayType& type : function.inputs)
        elements += elementCount(type.shape);
    for (const Recording::Step& step : function.steps) {
        if (step.operation.primitive->as<SeriesOf>()) // whose own kernel is far shorter than its Jacobians
            return false;
        if (!step.operation.primitive->traits.rearranges)
            elements += elementCount(step.operation.results[0].shape);
    }
    return function.hasSeries() && !function.needsStage() && elements <= mostElements;
}

} // namespace tessera::array
