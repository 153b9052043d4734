#include "core/taylor/formula_environment.h"

#include "core/array/arrays.h"
#include "core/base/limits.h"
#include "core/script/builtins.h"

#include <fmt/format.h>

namespace tessera::taylor {

using array::Value;

bool isSimplexName(const std::string& name)
{
    return name == "u" || name == "v" || name == "volume" || name == "centroid";
}

FormulaEnvironment::FormulaEnvironment(const Expansion& expansion, const SimplexSet& simplices,
                                       array::Trace& trace)
    : expansion_(expansion), simplices_(simplices), trace_(trace)
{
}

std::size_t FormulaEnvironment::stepLimit() const
{
    return limits::scriptSteps;
}

// A formula's arrays hold reals, which neither wrap around nor cut what is assigned to them.
Value FormulaEnvironment::listed(Value item) const
{
    const Array* number = item.as<Array>();
    if (!number || !number->node().weak || number->dtype() != DType::I64)
        return item;
    return number->node().trace ? *number * 1.0 : Array(number->item());
}

Array FormulaEnvironment::input(Input::Kind kind, const std::string& name, const Shape& shape,
                                const std::optional<Array>& value)
{
    if (const auto found = std::ranges::find(inputs_, name, &Input::name); found != inputs_.end())
        return found->placeholder;
    const bool varies =
        kind == Input::Kind::Variables || kind == Input::Kind::Variable || name == expansion_.gradient;
    inputs_.push_back({kind, name, trace_.placeholder({DType::F64, shape}, value, varies)});
    return inputs_.back().placeholder;
}

Array FormulaEnvironment::simplex()
{
    return input(Input::Kind::Simplex, "v", {simplices_.shape.vertices, simplices_.shape.dimension},
                 std::nullopt);
}

// A matrix that has been assigned to v looks like the simplex, but these names know only the input's.
Array FormulaEnvironment::simplexFor(const std::string& name, const array::Scope& scope)
{
    const Value* v = scope.find("v");
    if (v && v->shape() && v->shape()->size() == 2 && v->array().handle() != simplex().handle())
        throw InputError(name + " belongs to the input's simplex, but v has been assigned another here",
                         "For the new one, write simplex_volume(v), mean(v, axis=0) or mgf(u, v).");
    return simplex();
}

void FormulaEnvironment::warn(std::string text)
{
    if (std::ranges::count(warnings_, text) == 0)
        warnings_.push_back(std::move(text));
}

std::optional<Value> FormulaEnvironment::ofTheSimplex(const std::string& name, const array::Scope& scope)
{
    if (simplices_.shape.vertices == 0 || (name == "u" && !expansion_.variables.empty()))
        return std::nullopt;
    if (name == "mgf" && !expansion_.parameters.contains(name) && !simplices_.parameters.contains(name)) {
        const auto call = [this, seenFrom = scope.shared_from_this()](array::Arguments arguments) {
            if (arguments.positional.size() == 1 && arguments.named.empty())
                arguments.positional.emplace_back(simplexFor("mgf", *seenFrom));
            return array::builtins().at("mgf").call(arguments);
        };
        return Value(Value::Function{name, call});
    }
    if (!isSimplexName(name))
        return std::nullopt;
    if (simplices_.parameters.contains(name))
        warn(quote(name) +
             " in the formula is the built-in value, not the input's column of that name. Rename the "
             "column to use it.");
    if (name == "v")
        return simplex();
    if (name != "u")
        return name == "volume" ? simplexVolume(simplexFor(name, scope)) : mean(simplexFor(name, scope), 0);
    std::vector<double> point = expansion_.at;
    point.resize(simplices_.shape.dimension);
    // Without a value, a branch on u stays in the kernel, which then serves any point.
    return input(Input::Kind::Variables, name, {std::ssize(point)},
                 expansion_.adjustable ? std::nullopt : std::optional(array::asarray(point)));
}

std::optional<Value> FormulaEnvironment::find(const std::string& name, const array::Scope& scope)
{
    if (const auto variable = std::ranges::find(expansion_.variables, name, &Variable::name);
        variable != expansion_.variables.end())
        return input(Input::Kind::Variable, name, {},
                     variable->column.empty() ? std::optional(array::asarray(variable->value))
                                              : std::nullopt);
    if (std::optional<Value> own = ofTheSimplex(name, scope))
        return own;
    if (const auto found = expansion_.parameters.find(name); found != expansion_.parameters.end())
        return input(Input::Kind::Parameter, name, {}, array::asarray(found->second));
    if (simplices_.parameters.contains(name)) {
        if (name == "pi" || name == "e")
            warn(fmt::format(
                "{} in the formula is the input's column of that name, not the constant. For the constant, "
                "write {}.",
                quote(name), name == "e" ? "exp(1)" : "acos(-1)"));
        return input(Input::Kind::Column, name, {}, std::nullopt);
    }
    if (name != "arange")
        return std::nullopt;
    // As for listed().
    return Value(Value::Function{name, [](const array::Arguments& arguments) {
                                     return Value(
                                         inexact(array::builtins().at("arange").call(arguments).array()));
                                 }});
}

std::vector<std::string> FormulaEnvironment::names() const
{
    std::vector<std::string> all;
    if (simplices_.shape.vertices > 0)
        all = {"u", "v", "volume", "centroid"};
    for (const Variable& variable : expansion_.variables)
        all.push_back(variable.name);
    for (const auto& entry : expansion_.parameters)
        all.push_back(entry.first);
    for (const auto& entry : simplices_.parameters)
        all.push_back(entry.first);
    return all;
}

std::vector<std::string> FormulaEnvironment::warnings() const
{
    std::vector<std::string> all = warnings_;
    for (const auto& entry : expansion_.parameters)
        if (std::ranges::count(inputs_, entry.first, &Input::name) == 0)
            all.push_back("nothing uses the parameter " + quote(entry.first) + ".");
    return all;
}

} // namespace tessera::taylor
