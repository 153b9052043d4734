// taylor inside taylor. Repeated Jacobians grow with each order, so a high one is a stage: one series in the
// variables of both, whose coefficients are then dealt out.

#include "core/array/transforms/series_of.h"
#include "core/array/transforms/walks.h"
#include "core/base/limits.h"
#include "core/series/monomials.h"
#include "core/series/stage.h"

#include <utility>

namespace tessera::array {
namespace {

using NodeKind = series::Node::Kind;

// Where the joint series has each coefficient in the inner variables: a column for each in the outer ones.
std::vector<int> jointColumns(int outerVariables, int outerOrder, int innerVariables, int innerOrder)
{
    const auto outer =
        outerVariables > 0 ? series::exponents(outerVariables, outerOrder) : std::vector<std::vector<int>>(1);
    std::vector<int> columns;
    for (const std::vector<int>& inner : series::exponents(innerVariables, innerOrder))
        for (std::vector<int> powers : outer) {
            powers.insert(powers.end(), inner.begin(), inner.end());
            columns.push_back(series::columnOf(powers));
        }
    return columns;
}

// `outerVariables` is 0 if the operands know none of them.
Terms jointly(const SeriesOf& inner, std::vector<TermArray> operands, TermWriter& writer, int outerVariables)
{
    const int outerOrder = outerVariables > 0 ? writer.order : 0;
    series::Stage stage{.variables = outerVariables + inner.variables(), .order = outerOrder + inner.order};
    for (int k = outerVariables; Term & x : operands[0].elements)
        x = x + writer.of(writer.graph.combine(NodeKind::Variable, {writer.graph.constant(0)}, k++));
    writer.inOneKernel = true;
    const Terms results = termsOf(*inner.function, std::move(operands), writer)[0].elements;
    writer.inOneKernel = false;

    const int each = series::seriesSize(inner.variables(), inner.order);
    const int joint = series::seriesSize(stage.variables, stage.order);
    std::vector<int> sizes(results.size());
    std::ranges::transform(results, sizes.begin(), [&](const Term& x) { return x.dependsOnU() ? joint : 1; });
    stage.outputs = each * static_cast<int>(results.size());
    stage.work = results.size() * joint * stage.order;
    auto deal = [sizes, each,
                 columns = jointColumns(outerVariables, outerOrder, inner.variables(), inner.order)](
                    const series::StageRows& rows) {
        const std::size_t width = columns.size() / each;
        const double* first = rows.inputs;
        for (std::size_t k = 0; k < rows.outputs.size(); ++k) {
            const int size = sizes[k / each];
            for (std::size_t place = 0; rows.outputs[k].first && place < rows.count * width; ++place) {
                const int column = columns[k % each * width + place % width];
                rows.outputs[k][place / width][place % width] =
                    column < size ? first[place / width * rows.width + column] : 0;
            }
            first += (k + 1) % each == 0 ? size : 0;
        }
    };
    stage.prepare = [deal](const series::Workplace&) { return deal; };
    Terms coefficients = writer.addStage(std::move(stage), results, outerVariables > 0);
    const std::vector<double> factorials = series::factorials(inner.variables(), inner.order);
    for (std::size_t k = 0; k < coefficients.size() && inner.derivatives; ++k)
        coefficients[k] = coefficients[k] * writer.constant(factorials[k % each]);
    return coefficients;
}

} // namespace

std::optional<std::vector<Terms>> SeriesOf::seriesIfAny(const SeriesCall& call) const
{
    TermWriter& writer = call.writer;
    if (order <= highestByJacobians || summed || function->needsStage() || !writer.canStage())
        return std::nullopt;
    int outerVariables = 0;
    for (const TermArray& operand : call.operands)
        for (const series::NodeId id : writer.graph.nodesFor(nodesOf(operand.elements), 0)) {
            const series::Node& node = writer.graph[id];
            if (node.kind == NodeKind::Variable || node.dependsOnU)
                outerVariables = writer.variables;
        }
    const int joint = order + (outerVariables > 0 ? writer.order : 0);
    if (joint > limits::order ||
        std::cmp_greater(series::seriesSize(outerVariables + variables(), joint), limits::coefficients))
        return std::nullopt;
    return std::vector<Terms>{members.each(call.operands, [&](const std::vector<TermArray>& own) {
        return jointly(*this, own, writer, outerVariables);
    })};
}

} // namespace tessera::array
