// taylor(), and the rules that let the other transforms pass through it.

#include "core/array/graph/trace.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/reductions.h"
#include "core/array/transforms/series_of.h"
#include "core/array/transforms/series_run.h"
#include "core/array/transforms/transforms.h"
#include "core/array/transforms/walks.h"
#include "core/series/monomials.h"
#include "core/series/plan.h"

namespace tessera::array {
namespace {

Shape joinedShapes(Shape first, const Shape& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// From the derivatives of one degree along a last axis, and their Jacobian, to those of the next degree. Each
// monomial is taken from the one with a power less of its first variable.
Array nextDerivatives(const Array& slopes, const Shape& shape, int variables, int degree)
{
    const std::vector<std::vector<int>> all = series::exponents(variables, degree);
    const auto lower = all.begin() + series::seriesSize(variables, degree - 2);
    const auto own = all.begin() + series::seriesSize(variables, degree - 1);
    std::vector<std::int64_t> places;
    for (auto powers = own; powers != all.end(); ++powers) {
        std::vector<int> less = *powers;
        const auto variable = std::ranges::find_if(less, [](int power) { return power > 0; });
        --*variable;
        places.push_back((std::find(lower, own, less) - lower) * variables + (variable - less.begin()));
    }
    return take(reshape(slopes, joinedShapes(shape, {(own - lower) * variables})), asarray(places), -1);
}

// The coefficients as repeated derivatives, which can be differentiated or expanded again.
Array coefficientsByDerivatives(const SeriesOf& series, const Arrays& operands)
{
    const Shape shape = series.function->resultTypes()[0].shape;
    const int variables = series.variables();
    const auto at = [&](const Recorded& f, const Array& x) { return (*f.function)(f.inputs({x}))[0]; };
    const std::vector<ArrayType> point{typeOf(operands[0])};
    Recorded ofDegree = traced(point, [&](const Arrays& x) {
        Arrays inputs = operands;
        inputs[0] = x[0];
        return Arrays{expandDims((*series.function)(std::move(inputs))[0], -1)};
    });
    Arrays parts{at(ofDegree, operands[0])};
    for (int degree = 1; degree <= series.order; ++degree) {
        ofDegree = traced(point, [&](const Arrays& x) {
            const Array slopes = jacobian([&](const Array& moved) { return at(ofDegree, moved); })(x[0]);
            return Arrays{nextDerivatives(slopes, shape, variables, degree)};
        });
        parts.push_back(at(ofDegree, operands[0]));
    }
    const Array derivatives = concatenate(parts, -1);
    return astype(series.derivatives ? derivatives
                                     : derivatives / asarray(series::factorials(variables, series.order)),
                  series.type);
}

} // namespace

Recorded derivativeIn(const Recording& function, std::size_t k)
{
    const ArrayFunction derivative = [&](const Arrays& inputs) {
        const UnaryFunction ofOne = [&](const Array& x) {
            Arrays moved = inputs;
            moved[k] = x;
            return function(std::move(moved))[0];
        };
        return Arrays{jacobian(ofOne)(inputs[k])};
    };
    return withRealCaptures(traced(function.inputs, derivative, Trace::Purpose::Series));
}

int SeriesOf::variables() const
{
    return static_cast<int>(elementCount(function->inputs[0].shape));
}

Array SeriesOf::operator()(const Arrays& operands) const
{
    Shape shape = joinedShapes(function->resultTypes()[0].shape, {series::seriesSize(variables(), order)});
    if (members.isBatch())
        shape.insert(shape.begin(), summed ? 1 : members.count(operands));
    if (elementCount(shape) == 0)
        return zeros(shape, type);
    return routine(*this, {{type, std::move(shape)}}, operands)[0];
}

Array SeriesOf::run(const Arrays& operands) const
{
    const auto results = [&](std::vector<TermArray> inputs, TermWriter& writer) {
        for (int k = 0; Term & x : inputs[0].elements)
            x = writer.of(writer.graph.combine(series::Node::Kind::Variable, {x.real.value}, k++));
        return termsOf(*function, std::move(inputs), writer)[0].elements;
    };
    return seriesOfMembers(
        {"taylor", variables(), order, type, origin, results, derivatives, summed, changing, kept.get()},
        members, operands);
}

Array SeriesOf::batched(const Batch& batch) const
{
    return members.batched(batch, [&](const Members& all, const Arrays& operands) {
        SeriesOf whole = *this;
        whole.members = all;
        return whole(operands);
    });
}

// The derivative of a coefficient is the coefficient of the derivative, so it has the same check of its
// accuracy.
Array SeriesOf::pullback(const Reverse& reverse, int k) const
{
    const Recorded derivative = derivativeIn(*function, k);
    SeriesOf ofDerivative = *this;
    ofDerivative.function = derivative.function;
    const Array slopes = ofDerivative(derivative.inputs(reverse.operands));

    const Array& g = reverse.g();
    const int own = static_cast<int>(function->inputs[k].shape.size());
    Shape spread = g.shape();
    spread.insert(spread.end() - 1, own, 1);
    AxisList axes{-1};
    for (int axis = members.isMapped(k); axis + 1 < g.rank(); ++axis)
        axes.push_back(axis);
    return sum(slopes * reshape(g, spread), {axes});
}

Array SeriesOf::plain(const Arrays& operands) const
{
    return members.each(operands,
                        [&](const Arrays& own) { return Arrays{coefficientsByDerivatives(*this, own)}; })[0];
}

Array taylor(const UnaryFunction& f, const Array& x, int order, bool derivatives)
{
    const Use use(engineOf(x));
    requireReal(x.dtype(), "the point of a series");
    const Array point = inexact(x);
    series::validateOrder(order, static_cast<int>(std::min<std::int64_t>(x.size(), INT32_MAX)),
                          partOf(point.dtype()));

    const lang::Origin origin = currentOrigin();
    Recorded recorded;
    DType type{};
    {
        Trace trace(Trace::Purpose::Series);
        const Array y = inexact(f(trace.placeholder(typeOf(point), point, true)));
        type = y.dtype();
        recorded = trace.record({isComplex(type) ? stack({real(y), imag(y)}) : y});
    }
    recorded = withRealCaptures(std::move(recorded));
    const Array coefficients = SeriesOf{recorded.function, order, derivatives, dtypeOf(partOf(type)),
                                        origin}(recorded.inputs({point}));
    return isComplex(type) ? makeComplex(coefficients[0], coefficients[1]) : coefficients;
}

Array exponents(int variables, int order)
{
    series::validateOrder(order, variables, Type::F64);
    std::vector<std::int64_t> flat;
    for (const std::vector<int>& powers : series::exponents(variables, order))
        flat.insert(flat.end(), powers.begin(), powers.end());
    return asarray(flat, {std::ssize(flat) / variables, variables});
}

} // namespace tessera::array
