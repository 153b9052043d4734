// vmap, grad, taylor and their kin, and maps.

#include "core/array/arrays.h"
#include "core/script/builtins.h"
#include "core/script/leaves.h"

#include <algorithm>
#include <fmt/format.h>

namespace tessera::array {
namespace {

Value functionValue(const std::string& transform, const Value& f, std::function<Value(const Arguments&)> call)
{
    return Value(Value::Function{fmt::format("{}({})", transform, f.function().name), std::move(call)});
}

// The settings are f, in_axes and out_axes.
Value mappedCall(const Values& settings, const Arguments& arguments)
{
    const Values& given = arguments.positional;
    const Value& inAxes = settings[1];
    if (!arguments.named.empty())
        throw InputError("a function under vmap takes no named arguments",
                         "Give them in a lambda around the function.");
    if (inAxes.list() && inAxes.list()->items.size() != given.size())
        throw InputError(
            fmt::format("in_axes has {} entries for {} arguments", inAxes.list()->items.size(), given.size()),
            "Give one for each, and None for an argument that the members share.");
    const auto axisFor = [&](std::size_t k) {
        return (inAxes.list() ? inAxes.list()->items[k] : inAxes).optional(&Value::integer);
    };
    Arrays leaves;
    std::vector<std::optional<std::int64_t>> axes;
    for (std::size_t k = 0; k < given.size(); ++k)
        if (axisFor(k)) {
            appendLeaves(given[k], isTupleOfArrays, leaves);
            axes.resize(leaves.size(), axisFor(k));
        }

    Value model;
    const ArrayFunction ofMember = [&](const Arrays& members) {
        Arguments own = arguments;
        auto next = members.begin();
        for (std::size_t k = 0; k < given.size(); ++k)
            if (axisFor(k))
                own.positional[k] = withLeaves(given[k], isTupleOfArrays, next);
        model = settings[0].function().call(own);
        Arrays results;
        appendLeaves(model, isTuple, results);
        return results;
    };
    Arrays results = vmap(ofMember, leaves, axes);
    for (Array& x : results)
        x = moveaxis(x, 0, settings[2].integer());
    auto next = results.cbegin();
    return withLeaves(model, isTuple, next);
}

// The arguments that a derivative is taken in.
std::vector<std::size_t> chosenArguments(const Value& argnums, const Arguments& arguments)
{
    std::vector<std::size_t> chosen;
    for (const std::int64_t k : argnums.integers()) {
        if (const std::int64_t count = std::ssize(arguments.positional); k < -count || k >= count)
            throw InputError(fmt::format("argnums names argument {}, but the call has {}", k, count),
                             "They count from 0.");
        const std::size_t place = lang::positionOf(k, std::ssize(arguments.positional));
        if (std::ranges::count(chosen, place) > 0)
            throw InputError(fmt::format("argnums names argument {} twice", place));
        chosen.push_back(place);
    }
    return chosen;
}

// The settings are f, argnums and has_aux. Gives f's own result, and the gradient.
std::pair<Value, Value> differentiatedCall(const Values& settings, const Arguments& arguments)
{
    const std::vector<std::size_t> chosen = chosenArguments(settings[1], arguments);
    Arrays leaves;
    for (const std::size_t k : chosen)
        appendLeaves(arguments.positional[k], holdsArrays, leaves);
    const auto inPlaceOfChosen = [&](const Arrays& values) {
        Values filled;
        auto next = values.begin();
        for (const std::size_t k : chosen)
            filled.push_back(withLeaves(arguments.positional[k], holdsArrays, next));
        return filled;
    };

    Value model;
    const ArrayFunction f = [&](const Arrays& point) {
        Arguments own = arguments;
        const Values filled = inPlaceOfChosen(point);
        for (std::size_t k = 0; k < chosen.size(); ++k)
            own.positional[chosen[k]] = filled[k];
        model = settings[0].function().call(own);
        if (settings[2].flag() && !(isTuple(model) && model.list()->items.size() == 2))
            throw InputError("with has_aux, the function must give a pair", "Write return value, aux.");
        if (!settings[2].flag())
            model = model.array();
        Arrays results;
        appendLeaves(model, isTuple, results);
        return results;
    };
    const ValueAndGrad found = valueAndGrad(f, leaves);
    const Values gradients = inPlaceOfChosen(found.gradients);
    auto next = found.results.begin();
    return {withLeaves(model, isTuple, next), settings[1].list() ? Value(gradients, true) : gradients.at(0)};
}

// The settings are f and argnums.
Value jacobianCall(const Values& settings, const Arguments& arguments)
{
    Values blocks;
    for (const std::size_t k : chosenArguments(settings[1], arguments)) {
        const UnaryFunction ofOne = [&](const Array& x) {
            Arguments own = arguments;
            own.positional[k] = x;
            return settings[0].function().call(own).array();
        };
        blocks.emplace_back(jacobian(ofOne)(arguments.positional[k].array()));
    }
    return settings[1].list() ? Value(blocks, true) : blocks.at(0);
}

Value jacobianOf(const Values& a)
{
    return functionValue("jacobian", a[0],
                         [a](const Arguments& arguments) { return jacobianCall(a, arguments); });
}

// Each row of blocks is the Jacobian of one block of the Jacobian.
Value hessianOf(const Values& a)
{
    return functionValue("hessian", a[0], [a](const Arguments& arguments) {
        Values rows;
        for (const std::int64_t k : a[1].integers())
            rows.push_back(jacobianCall({jacobianOf({a[0], Array(k)}), a[1]}, arguments));
        return a[1].list() ? Value(rows, true) : rows.at(0);
    });
}

int clampedInteger(const Value& x)
{
    return static_cast<int>(std::clamp<std::int64_t>(x.integer(), INT32_MIN, INT32_MAX));
}

UnaryFunction unaryOf(const Value& f)
{
    return [&given = f.function()](const Array& x) { return given.call({{x}, {}}).array(); };
}

// The settings are f, y0, t, rtol, atol, mxstep and args.
Value flowCall(const Values& a)
{
    const auto slope = [&](const Array& y, const Array& t) {
        Arguments arguments{{y, t}, {}};
        if (!a[6].isNone())
            std::ranges::copy(a[6].list() ? a[6].list()->items : Values{a[6]},
                              std::back_inserter(arguments.positional));
        return a[0].function().call(arguments).array();
    };
    return odeint(slope, a[1].array(), a[2].array(),
                  {a[3].array().item(), a[4].array().item(), a[5].integer()});
}

void addMaps(std::vector<Builtin>& table)
{
    table.emplace_back("taylor_eval(c, dx)",
                       [](const Values& a) { return taylorEval(a[0].array(), a[1].array()); });
    table.emplace_back("taylor_compose(outer, inner)",
                       [](const Values& a) { return taylorCompose(a[0].array(), a[1].array()); });
    table.emplace_back("taylor_invert(c)", [](const Values& a) { return taylorInvert(a[0].array()); });
    table.emplace_back("root(f, x0)", [](const Values& a) { return root(unaryOf(a[0]), a[1].array()); });
    table.emplace_back("odeint(f, y0, t, rtol=1.0e-12, atol=1.0e-12, mxstep=100000, args=None)", flowCall);
    table.emplace_back("integrate(f, v, order)", [](const Values& a) {
        return integrate(unaryOf(a[0]), a[1].array(), clampedInteger(a[2]));
    });
    table.emplace_back("radius(c, d=1)",
                       [](const Values& a) { return radius(a[0].array(), clampedInteger(a[1])); });
}

} // namespace

std::vector<Builtin> transformBuiltins()
{
    std::vector<Builtin> table;
    table.emplace_back("vmap(f, in_axes=0, out_axes=0)", [](const Values& a) {
        return functionValue("vmap", a[0],
                             [a](const Arguments& arguments) { return mappedCall(a, arguments); });
    });
    table.emplace_back("grad(f, argnums=0, has_aux=False)", [](const Values& a) {
        return functionValue("grad", a[0], [a](const Arguments& arguments) {
            const auto [value, gradient] = differentiatedCall(a, arguments);
            return a[2].flag() ? Value({gradient, value.list()->items[1]}, true) : gradient;
        });
    });
    table.emplace_back("value_and_grad(f, argnums=0, has_aux=False)", [](const Values& a) {
        return functionValue("value_and_grad", a[0], [a](const Arguments& arguments) {
            const auto [value, gradient] = differentiatedCall(a, arguments);
            return Value({value, gradient}, true);
        });
    });
    table.emplace_back("jacobian(f, argnums=0)", jacobianOf);
    table.emplace_back("hessian(f, argnums=0)", hessianOf);
    table.emplace_back("taylor(f, x, order, derivatives=False)", [](const Values& a) {
        return taylor(unaryOf(a[0]), a[1].array(), clampedInteger(a[2]), a[3].flag());
    });
    table.emplace_back("exponents(d, order)",
                       [](const Values& a) { return exponents(clampedInteger(a[0]), clampedInteger(a[1])); });
    table.emplace_back("mgf(w, v)", [](const Values& a) { return mgf(a[0].array(), a[1].array()); });
    table.emplace_back("simplex_volume(v)", [](const Values& a) { return simplexVolume(a[0].array()); });
    table.emplace_back("segment_sum(x, ids, count|num_segments)", [](const Values& a) {
        return segmentSum(a[0].array(), a[1].array(), a[2].integer());
    });
    addMaps(table);
    return table;
}

} // namespace tessera::array
