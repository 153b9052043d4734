#include "core/taylor/formula.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/views.h"
#include "core/array/transforms/walks.h"
#include "core/base/text.h"
#include "core/device/registry.h"
#include "core/lang/lexer.h"
#include "core/taylor/formula_environment.h"

#include <fmt/format.h>

#include <set>

namespace tessera::taylor {
namespace {

using Input = FormulaEnvironment::Input;
using NodeKind = series::Node::Kind;

void validateNames(const Expansion& expansion, const SimplexSet& input)
{
    for (const auto& [name, value] : expansion.parameters) {
        if (!lang::isIdentifier(name) || (isSimplexName(name) && input.shape.vertices > 0))
            throw InputError(quote(name) + " cannot name a parameter",
                             "Use letters, digits and _, and not u, v, volume or centroid.");
        if (!std::isfinite(value))
            throw InputError("parameter " + quote(name) + " is not a finite number");
    }
    std::set<std::string> seen;
    for (const auto& [name, value, column] : expansion.variables) {
        const bool taken = expansion.parameters.contains(name) ||
                           (isSimplexName(name) && name != "u" && input.shape.vertices > 0);
        if (!lang::isIdentifier(name) || taken || !seen.insert(name).second)
            throw InputError(quote(name) + " cannot name a variable",
                             "Use letters, digits and _, and a name of its own.");
        if (!column.empty() && !input.parameters.contains(column)) {
            std::vector<std::string> columns;
            columns.reserve(input.parameters.size());
            for (const auto& entry : input.parameters)
                columns.push_back(entry.first);
            throw InputError(fmt::format("the value of {}, {}, is neither a number nor a numeric column",
                                         quote(name), quote(column)),
                             suggest(column, columns, "Give a number, or a table that has such a column."));
        }
        if (!std::isfinite(value))
            throw InputError("variable " + quote(name) + " is not a finite number");
    }
}

int variableCountOf(const Expansion& expansion, const SimplexSet& input)
{
    if (expansion.variables.empty() || input.shape.vertices > 0)
        input.shape.validate();
    if (!expansion.variables.empty() && !expansion.at.empty())
        throw InputError(
            "the variables have their own values, so there can be no expansion point beside them");
    if (!expansion.at.empty() && std::ssize(expansion.at) != input.shape.dimension)
        throw InputError(fmt::format("the expansion point has {}, but the simplices have dimension {}",
                                     counted(expansion.at.size(), "coordinate"), input.shape.dimension),
                         "Give it one number for each dimension.");
    if (!std::ranges::all_of(expansion.at, [](double x) { return std::isfinite(x); }))
        throw InputError("the expansion point is not finite", "Give it finite numbers.");
    return expansion.variables.empty() ? input.shape.dimension : static_cast<int>(expansion.variables.size());
}

std::string describePoint(const Expansion& expansion, int variables)
{
    if (expansion.variables.empty())
        return fmt::format(
            "u = ({})",
            fmt::join(expansion.at.empty() ? std::vector<double>(variables) : expansion.at, ", "));
    std::vector<std::string> parts;
    parts.reserve(expansion.variables.size());
    for (const auto& [name, value, column] : expansion.variables)
        parts.push_back(name + " = " + (column.empty() ? fmt::to_string(value) : column));
    return fmt::format("{}", fmt::join(parts, ", "));
}

Array resultOf(const array::Value& value, const Expansion& expansion)
{
    if (value.as<array::Value::Function>())
        throw InputError(quote(value.function().name) + " is a function, not a value", "Call it.");
    const Array x = inexact(value.array());
    if (isComplex(x.dtype()))
        throw InputError("formulas are real",
                         "Take the real and the imaginary part, as in [real(z), imag(z)].");
    if (x.size() == 0 || (x.size() > 1 && expansion.scalar))
        throw InputError("the formula is not a scalar: it gives an array of shape " + describe(x.shape()),
                         "Take one entry, or reduce it with sum, dot or norm.");
    return x.size() == 1 ? reshape(x, {}) : x;
}

// Gives the placeholders their places in a row.
class InputWriter {
public:
    InputWriter(const Expansion& expansion, array::TermWriter& writer, std::vector<std::string>& columns)
        : expansion_(expansion), writer_(writer), graph_(writer.graph), columns_(columns)
    {
    }

    array::TermArray termsOf(const Input& input)
    {
        array::TermArray terms{input.placeholder.shape(), {}};
        for (int k = 0; k < input.placeholder.size(); ++k)
            terms.elements.push_back(writer_.of(nodeOf(input, k)));
        return terms;
    }

private:
    series::NodeId nodeOf(const Input& input, int k)
    {
        switch (input.kind) {
        case Input::Kind::Simplex: return graph_.combine(NodeKind::Coordinate, {}, k);
        case Input::Kind::Parameter: return graph_.parameter(expansion_.parameters.at(input.name));
        case Input::Kind::Column: return column(input.name);
        case Input::Kind::Variables: {
            const std::vector<double>& at = expansion_.at;
            const bool origin =
                expansion_.adjustable ? at.empty() : std::ranges::count(at, 0.0) == std::ssize(at);
            return graph_.combine(NodeKind::Variable, {origin ? graph_.constant(0) : graph_.parameter(at[k])},
                                  k);
        }
        case Input::Kind::Variable: break;
        }
        const auto variable = std::ranges::find(expansion_.variables, input.name, &Variable::name);
        const series::NodeId point = !variable->column.empty() ? column(variable->column)
                                     : variable->value == 0    ? graph_.constant(0)
                                                               : graph_.parameter(variable->value);
        return graph_.combine(NodeKind::Variable, {point},
                              static_cast<int>(variable - expansion_.variables.begin()));
    }

    series::NodeId column(const std::string& name)
    {
        if (std::ranges::count(columns_, name) == 0)
            columns_.push_back(name);
        return graph_.combine(NodeKind::Column, {},
                              static_cast<int>(std::ranges::find(columns_, name) - columns_.begin()));
    }

    const Expansion& expansion_;
    array::TermWriter& writer_;
    series::Graph& graph_;
    std::vector<std::string>& columns_;
};

array::Recorded differentiated(const array::Recorded& formula, const std::vector<Input>& inputs,
                               const std::string& name)
{
    const auto input = std::ranges::find(inputs, name, &Input::name);
    if (input == inputs.end())
        throw InputError("the formula does not use " + quote(name) + ", so it has no gradient in that",
                         "Name one of its parameters or columns, or v.");
    const array::Recorded derivative = derivativeIn(*formula.function, input - inputs.begin());
    return {derivative.function, derivative.inputs(formula.captures)};
}

} // namespace

std::size_t rowCountOf(const SimplexSet& input)
{
    if (input.shape.vertices > 0)
        return input.size();
    return input.parameters.empty() ? 1 : input.parameters.begin()->second.size();
}

series::Rows Formula::rowsOf(const SimplexSet& input) const
{
    series::Rows rows{rowCountOf(input), input.coordinates.data()};
    rows.excerpt = input.excerpt ? &*input.excerpt : nullptr;
    for (const std::string& name : columns)
        rows.columns.push_back({input.parameters.at(name).data()});
    return rows;
}

Formula readFormula(const Expansion& expansion, const SimplexSet& input, const Progress& progress)
{
    const int variables = variableCountOf(expansion, input);
    series::validateOrder(expansion.order, variables, expansion.precision);
    validateNames(expansion, input);

    // What little is worked out while tracing would not repay a compiler.
    const array::Untraced untraced;
    const array::Use use(array::Engine::create(DeviceRegistry().open("reference"),
                                               {.threads = 1, .progress = {progress.cancelled, {}}}));
    Formula formula;
    array::Recorded recorded;
    std::vector<Input> inputs;
    lang::Origin origin;
    {
        array::Trace trace(array::Trace::Purpose::Series);
        FormulaEnvironment environment(expansion, input, trace);
        array::Evaluator(expansion.formula, environment).run([&](const array::Value& value) {
            origin = array::currentOrigin();
            recorded = trace.record({resultOf(value, expansion)});
        });
        inputs = environment.inputs();
        formula.warnings = environment.warnings();
    }
    if (!expansion.gradient.empty())
        recorded = differentiated(recorded, inputs, expansion.gradient);

    auto problem = std::make_shared<series::Problem>(
        series::Problem{.variables = variables,
                        .order = expansion.order,
                        .derivatives = expansion.derivatives,
                        .adjustable = expansion.adjustable,
                        .precision = expansion.precision,
                        .shape = input.shape,
                        .point = describePoint(expansion, variables),
                        .elsewhere = expansion.variables.empty() ? "Expand about another point with `at`."
                                                                 : "Expand about another point with `var`."});
    array::atOrigin(origin, [&] {
        array::TermWriter writer(variables, expansion.order);
        writer.graph.locate(origin);
        InputWriter ofInputs(expansion, writer, formula.columns);
        std::vector<array::TermArray> terms;
        terms.reserve(recorded.function->inputs.size());
        for (const Input& own : inputs)
            terms.push_back(ofInputs.termsOf(own));
        for (const Array& x : recorded.captures)
            terms.push_back(termsOf(x, writer, true));
        terms = termsOf(*recorded.function, std::move(terms), writer);
        formula.components = terms[0].shape;
        writer.finish(*problem, terms[0].elements);
    });
    problem->columns = static_cast<int>(formula.columns.size());
    formula.problem = std::move(problem);
    return formula;
}

series::Plan makePlan(const Expansion& expansion, const SimplexSet& input, const CodeBudget& budget,
                      const Progress& progress)
{
    const Formula formula = readFormula(expansion, input, progress);
    return series::makePlan(formula.problem, formula.rowsOf(input), budget, progress);
}

} // namespace tessera::taylor
