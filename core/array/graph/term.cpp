#include "core/array/graph/term.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/series/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::array {

using kernel::Op;

namespace {

Term onReals(Op op, const Term& x, const Term& y)
{
    return {x.writer, x.writer->algebra.apply(op, x.real, y.real)};
}

Term onReal(Op op, const Term& x)
{
    return {x.writer, x.writer->algebra.apply(op, x.real)};
}

Term stepOf(Op op, const Term& x, const Term& y)
{
    return x.writer->of(x.writer->graph.step(op, x.real.value, y.real.value));
}

Term squaredSize(const Term& z)
{
    return z.realPart() * z.realPart() + z.imagPart() * z.imagPart();
}

} // namespace

Term Term::like(double x) const
{
    return writer->constant(x);
}

bool Term::dependsOnU() const
{
    return writer->graph[real.value].dependsOnU || (imag && imagPart().dependsOnU());
}

std::optional<double> Term::fixed() const
{
    return imag ? std::nullopt : writer->graph[real.value].value;
}

void TermWriter::charge(const Shape& shape)
{
    const std::size_t size = elementCount(shape);
    if (size > limits::formulaArraySize)
        throw LimitError(fmt::format("an array of shape {} is past the limit of {} elements in a series",
                                     describe(shape), limits::formulaArraySize),
                         "Expand one part of it, and map that over the others with vmap.");
    charged_ += size;
    if (charged_ > limits::formulaElements)
        throw LimitError("the formula is past the limit of " +
                             counted(limits::formulaElements, "array element"),
                         "Shorten its loops.");
}

Terms TermWriter::addStage(series::Stage stage, const Terms& inputs, bool areSeries)
{
    if (!canStage())
        throw InputError("taylor has no rule for a flow within the function of another flow",
                         "Join the two into one system of equations.");
    stage.inputs = nodesOf(inputs);
    stage.firstOutput = outputs_;
    Terms outputs;
    outputs.reserve(stage.outputs);
    for (int k = 0; k < stage.outputs; ++k)
        outputs.push_back(of(graph.given(outputs_++, areSeries ? order : 0)));
    stages_.push_back(std::make_shared<series::Stage>(std::move(stage)));
    return outputs;
}

void TermWriter::finish(series::Problem& problem, const Terms& results)
{
    problem.results = nodesOf(results);
    problem.graph = std::move(graph);
    problem.stages = std::move(stages_);
}

std::vector<series::NodeId> nodesOf(const Terms& terms)
{
    std::vector<series::NodeId> nodes(terms.size());
    std::ranges::transform(terms, nodes.begin(), [](const Term& x) { return x.real.value; });
    return nodes;
}

Term complexOf(const Term& real, const Term& imag)
{
    return {real.writer, real.real, imag.real};
}

Term operator+(const Term& x, const Term& y)
{
    const Term real = onReals(Op::Add, x, y);
    return x.imag || y.imag ? complexOf(real, x.imagPart() + y.imagPart()) : real;
}

Term operator-(const Term& x, const Term& y)
{
    const Term real = onReals(Op::Sub, x, y);
    return x.imag || y.imag ? complexOf(real, x.imagPart() - y.imagPart()) : real;
}

Term operator-(const Term& x)
{
    const Term real = onReal(Op::Neg, x);
    return x.imag ? complexOf(real, -x.imagPart()) : real;
}

Term operator*(const Term& x, const Term& y)
{
    const Term real = onReals(Op::Mul, x, y);
    if (x.imag && y.imag)
        return complexOf(real - x.imagPart() * y.imagPart(),
                         x.realPart() * y.imagPart() + x.imagPart() * y.realPart());
    if (x.imag || y.imag)
        return complexOf(real, x.imag ? x.imagPart() * y : x * y.imagPart());
    return real;
}

Term operator/(const Term& x, const Term& y)
{
    if (y.imag)
        return x * complexOf(y.realPart(), -y.imagPart()) / squaredSize(y);
    const Term real = onReals(Op::Div, x, y);
    return x.imag ? complexOf(real, x.imagPart() / y) : real;
}

Term magnitude(const Term& x)
{
    return x.imag ? onReal(Op::Sqrt, squaredSize(x)) : onReal(Op::Abs, x);
}

Term less(const Term& x, const Term& y)
{
    return stepOf(Op::Less, x, y);
}

Term lessEqual(const Term& x, const Term& y)
{
    return stepOf(Op::LessEqual, x, y);
}

Term equal(const Term& x, const Term& y)
{
    const Term real = stepOf(Op::Equal, x, y);
    return x.imag || y.imag ? select(real, equal(x.imagPart(), y.imagPart()), x.like(0)) : real;
}

Term floor(const Term& x)
{
    return x.writer->of(x.writer->graph.step(Op::Floor, x.real.value));
}

Term atPoint(const Term& x)
{
    return x.dependsOnU() ? x.writer->of(x.writer->graph.combine(series::Node::Kind::AtPoint, {x.real.value}))
                          : x;
}

Term select(const Term& condition, const Term& x, const Term& y)
{
    const series::NodeId chosen = x.writer->graph.select(condition.real.value, x.real.value, y.real.value);
    const Term real = chosen == x.real.value   ? x.realPart()
                      : chosen == y.real.value ? y.realPart()
                                               : x.writer->of(chosen);
    return x.imag || y.imag ? complexOf(real, select(condition, x.imagPart(), y.imagPart())) : real;
}

Term determinant(const Terms& entries, int n)
{
    const auto isPlain = [](const Term& x) { return !x.imag && !x.dependsOnU(); };
    if (n > 2 && std::ranges::all_of(entries, isPlain))
        return entries[0].writer->of(
            entries[0].writer->graph.combine(series::Node::Kind::Determinant, nodesOf(entries)));
    if (std::cmp_greater(n, limits::seriesDeterminant))
        throw LimitError("a det of series is past the limit of " + counted(limits::seriesDeterminant, "row"),
                         "Use a smaller matrix.");

    // Expansion by minors needs no division, so it also works where the matrix is singular.
    // minors[s] belongs to the columns in the set s and the first |s| rows.
    Terms minors(std::size_t{1} << n, entries[0].like(0));
    minors[0] = entries[0].like(1);
    for (unsigned columns = 1; columns < minors.size(); ++columns) {
        const int row = std::popcount(columns) - 1;
        for (int j = static_cast<int>(std::bit_width(columns)) - 1; j >= 0; --j)
            if (columns >> j & 1) {
                const Term product = entries[row * n + j] * minors[columns ^ 1U << j];
                minors[columns] =
                    std::popcount(columns >> j) % 2 ? minors[columns] + product : minors[columns] - product;
            }
    }
    return minors.back();
}

Term seemsSmaller(const Term& x, const Term& y)
{
    return x.writer->of(x.writer->graph.step(Op::Less, squaredSize(x).real.value, squaredSize(y).real.value,
                                             series::Node::Kind::Preference));
}

std::int64_t broadcastPosition(std::int64_t position, const Shape& whole, const Shape& own)
{
    std::int64_t found = 0;
    std::int64_t stride = 1;
    for (auto length = own.rbegin(), full = whole.rbegin(); length != own.rend(); ++length, ++full) {
        found += *length == 1 ? 0 : position % *full * stride;
        position /= *full;
        stride *= *length;
    }
    return found;
}

Terms mapTerms(const std::vector<TermArray>& operands, const Shape& shape,
               const std::function<Term(const Terms&)>& function)
{
    Terms results(elementCount(shape));
    Terms here(operands.size());
    for (std::int64_t position = 0; position < std::ssize(results); ++position) {
        for (std::size_t k = 0; k < operands.size(); ++k)
            here[k] = operands[k].elements[broadcastPosition(position, shape, operands[k].shape)];
        results[position] = function(here);
    }
    return results;
}

Terms forEachPart(const TermArray& x, int axes, const std::function<Terms(Terms)>& function)
{
    const std::int64_t size = elementCount({x.shape.end() - axes, x.shape.end()});
    const std::int64_t count = elementCount({x.shape.begin(), x.shape.end() - axes});
    Terms results;
    for (std::int64_t k = 0; k < count; ++k) {
        const Terms own = function({x.elements.begin() + k * size, x.elements.begin() + (k + 1) * size});
        results.insert(results.end(), own.begin(), own.end());
    }
    return results;
}

} // namespace tessera::array
