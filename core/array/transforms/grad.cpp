#include "core/array/graph/trace.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reductions.h"
#include "core/array/transforms/transforms.h"
#include "core/array/transforms/walks.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::array {
namespace {

// A cotangent. Outside `live` it is zero because a branch did not take the value, so a derivative that is not
// finite there, as that of sqrt(x) in where(x > 0, sqrt(x), 0), must not count.
struct Adjoint {
    Array value;
    std::optional<Array> live{};

    Array masked() const { return live ? where(*live, value, 0) : value; }
};

// In the shape and the type of its array.
Array fittedTo(const Array& x, Array g)
{
    if (isComplex(g.dtype()) && !isComplex(x.dtype()))
        g = real(g);
    g = broadcastTo(g, broadcastShape(g.shape(), x.shape()));
    AxisList spread;
    const int added = g.rank() - x.rank();
    for (int axis = 0; axis < g.rank(); ++axis)
        if (g.shape()[axis] != (axis < added ? 1 : x.shape()[axis - added]))
            spread.push_back(axis);
    return astype(reshape(spread.empty() ? g : sum(g, {spread}), x.shape()), x.dtype());
}

void accumulate(std::optional<Adjoint>& total, const Array& x, Adjoint more)
{
    if (more.live && more.live->rank() > 0 && more.value.shape() != x.shape())
        more = {more.masked()};
    more.value = fittedTo(x, more.value);
    if (!total)
        total = std::move(more);
    else if (total->live && more.live && total->live->handle() == more.live->handle())
        total->value += more.value;
    else if (total->live && more.live)
        total = {total->masked() + more.masked(), *total->live | *more.live};
    else
        total = {total->masked() + more.masked()};
}

Cotangents pullbacksOf(const Primitive& primitive, const Reverse& reverse)
{
    if (std::optional<Cotangents> found = primitive.pullbacks(reverse))
        return *std::move(found);
    if (!primitive.hasPlain())
        throw InputError(fmt::format("grad has no rule for {}", primitive.name()),
                         "Work it out outside the function, or write it with other operations.");
    const Recorded plain =
        traced(typesOf(reverse.operands), [&](const Arrays& x) { return *primitive.plain(x); });
    const Arrays found =
        Pullback(*plain.function, plain.inputs(reverse.operands), reverse.wanted)(reverse.given);
    return {found.begin(), found.begin() + std::ssize(reverse.operands)};
}

// The arguments keep their values, so that the function may branch on them.
Recorded tracedAt(const Arrays& arguments, const ArrayFunction& f)
{
    Trace trace(Trace::Purpose::Transform);
    Arrays placeholders;
    for (const Array& x : arguments)
        placeholders.push_back(trace.placeholder(typeOf(x), x, true));
    return trace.record(f(placeholders));
}

// A function of one array at a point.
class Linearization {
public:
    Linearization(const UnaryFunction& f, const Array& x)
        : recorded_(tracedAt({x}, [&](const Arrays& at) { return Arrays{inexact(f(at[0]))}; })),
          pullback_(*recorded_.function, recorded_.inputs({x}), {true})
    {
    }

    Array value() const { return pullback_.results()[0]; }
    Array backwards(const Array& cotangent) const { return pullback_({cotangent})[0]; }

private:
    Recorded recorded_;
    Pullback pullback_;
};

// The derivative along each element of an array of this kind, with those elements' axes first.
Array alongEachElement(const Linearization& linear, const Array& model)
{
    const auto along = [&](const Array& direction) { return linear.backwards(direction); };
    if (model.rank() == 0)
        return along(astype(1, model.dtype()));
    Shape shape = model.shape();
    shape.insert(shape.begin(), model.size());
    const Array rows = vmap(along)(reshape(astype(eye(model.size()), model.dtype()), shape));
    shape = model.shape();
    shape.insert(shape.end(), rows.shape().begin() + 1, rows.shape().end());
    return reshape(rows, std::move(shape));
}

} // namespace

Pullback::Pullback(const Recording& function, const Arrays& inputs, const std::vector<bool>& wanted)
    : function_(function), values_(inputs.begin(), inputs.end()), active_(wanted)
{
    values_.resize(function.valueCount());
    active_.resize(values_.size());
    for (const Recording::Step& step : function.steps) {
        Arrays operands;
        std::vector<bool> own;
        for (const Recording::Link& link : step.operands) {
            operands.push_back(*values_[link.value]);
            own.push_back(active_[link.value]);
        }
        const bool active = std::ranges::count(own, true) > 0;
        std::optional<Arrays> results;
        if (active)
            atOrigin(step.operation.origin,
                     [&] { results = step.operation.primitive->withHistory(operands, own); });
        results_.push_back(results ? *std::move(results) : performed(step, operands));
        for (std::size_t k = 0; k < step.operation.results.size(); ++k) {
            values_[step.first + k] = results_.back()[k];
            active_[step.first + k] = active && isInexact(step.operation.results[k].dtype);
        }
    }
}

Arrays Pullback::results() const
{
    Arrays results;
    for (const int value : function_.results)
        results.push_back(*values_[value]);
    return results;
}

Arrays Pullback::operator()(const Cotangents& given) const
{
    std::vector<std::optional<Adjoint>> adjoints(values_.size());
    for (std::size_t k = 0; k < given.size(); ++k)
        if (const int value = function_.results[k]; given[k] && active_[value])
            accumulate(adjoints[value], *values_[value], {*given[k]});

    for (std::size_t time = function_.steps.size(); time-- > 0;) {
        const Recording::Step& step = function_.steps[time];
        const Primitive& primitive = *step.operation.primitive;
        const bool isMap = primitive.traits.form == Primitive::Form::Map;
        Arrays operands;
        Reverse reverse{operands, results_[time], {}, {}};
        for (const Recording::Link& link : step.operands) {
            operands.push_back(*values_[link.value]);
            reverse.wanted.push_back(active_[link.value]);
        }
        // A mask goes on through element-wise work, and one that is a single bool through any.
        std::optional<Array> live;
        for (std::size_t k = 0; k < step.operation.results.size(); ++k) {
            const std::optional<Adjoint> own = std::exchange(adjoints[step.first + k], {});
            if (own && own->live && step.operation.results.size() == 1 && (isMap || own->live->rank() == 0))
                live = own->live;
            reverse.given.push_back(!own ? std::nullopt
                                         : std::optional(live && isMap ? own->value : own->masked()));
        }
        if (std::ranges::none_of(reverse.given, &std::optional<Array>::has_value))
            continue;

        atOrigin(step.operation.origin, [&] {
            const Cotangents found = pullbacksOf(primitive, reverse);
            for (int k = 0; k < std::ssize(operands); ++k) {
                if (!reverse.wanted[k] || !found[k])
                    continue;
                std::optional<Array> taken = primitive.takenWhere(operands, k);
                if (live)
                    taken = taken ? *taken & *live : *live;
                const Array g = isMap ? broadcastTo(*found[k], results_[time][0].shape()) : *found[k];
                accumulate(adjoints[step.operands[k].value], operands[k], {g, taken});
            }
        });
    }

    Arrays found(function_.inputs.size());
    for (std::size_t k = 0; k < found.size(); ++k)
        if (active_[k])
            found[k] = adjoints[k] ? adjoints[k]->masked() : zeros(values_[k]->shape(), values_[k]->dtype());
    return found;
}

ValueAndGrad valueAndGrad(const ArrayFunction& f, const Arrays& arguments)
{
    const Use use(engineOf(arguments));
    Arrays point(arguments.size());
    std::ranges::transform(arguments, point.begin(), [](const Array& x) { return inexact(x); });
    const Recorded recorded = tracedAt(point, f);
    const ArrayType type = recorded.function->resultTypes().at(0);
    if (!type.shape.empty() || isComplex(type.dtype))
        throw InputError(
            "grad needs a function that gives one real number, not " +
                (type.shape.empty() ? "a complex one" : "an array of shape " + describe(type.shape)),
            type.shape.empty() ? "Take its real part or its abs." : "Reduce it, or use jacobian.");
    const Pullback pullback(*recorded.function, recorded.inputs(point), std::vector(point.size(), true));
    Arrays gradients = pullback({astype(1, type.dtype)});
    gradients.resize(point.size());
    return {pullback.results(), std::move(gradients)};
}

UnaryFunction grad(UnaryFunction f)
{
    return [f = std::move(f)](const Array& x) {
        return valueAndGrad([&](const Arrays& at) { return Arrays{f(at[0])}; }, {x}).gradients[0];
    };
}

UnaryFunction jacobian(UnaryFunction f)
{
    return [f = std::move(f)](const Array& argument) {
        const Use use(engineOf(argument));
        const Array x = inexact(argument);
        const Linearization linear(f, x);
        const Array y = linear.value();
        if (isComplex(x.dtype()))
            throw InputError("jacobian needs a real argument",
                             "Pass the real and the imaginary part on their own.");
        if (y.size() <= x.size() && !isComplex(y.dtype()))
            return alongEachElement(linear, y);

        // Taking cotangents back is linear, and taking them back through that gives the derivative along a
        // direction.
        const Linearization transposed([&](const Array& g) { return linear.backwards(g); },
                                       zeros(y.shape(), y.dtype()));
        std::vector<int> first(x.rank());
        std::iota(first.begin(), first.end(), 0);
        return withAxesLast(alongEachElement(transposed, x), first);
    };
}

UnaryFunction hessian(UnaryFunction f)
{
    return jacobian(jacobian(std::move(f)));
}

} // namespace tessera::array
