// The odeint() of maps.h, and the rules that let vmap and grad pass through it.

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/reductions.h"
#include "core/array/transforms/flows.h"
#include "core/array/transforms/maps.h"
#include "core/array/transforms/series_run.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

// The operands that a gradient is taken in, as stretches of one vector of changes.
struct Change {
    std::size_t operand;
    Slice stretch;
};

// The derivatives S of y in the changes follow S' = f_y S + f_p beside y itself, under the same tolerance.
// Going back in time from the end would be cheaper for many changes, but is unstable wherever the flow
// contracts.
Array sensitivities(const FlowOf& flow, Arrays operands, const std::vector<Change>& changes)
{
    const ArrayType state = flow.function->inputs[0];
    const std::int64_t n = state.shape[0];
    const std::int64_t count = *changes.back().stretch.stop;
    std::vector<ArrayType> types = flow.function->inputs;
    types[0].shape = {n * (1 + count)};
    const Recorded joint = traced(types, [&](const Arrays& x) {
        const Array slopes = reshape(sliceAlong(x[0], 0, {.start = n}), {n, count});
        Arrays inputs = x;
        inputs[0] = sliceAlong(x[0], 0, {.stop = n});
        const UnaryFunction changed = [&](const Array& by) {
            Arrays moved = inputs;
            moved[0] += matmul(slopes, by);
            for (const auto& [k, stretch] : changes)
                if (k > 0)
                    moved[k] += astype(reshape(by[stretch], moved[k].shape()), moved[k].dtype());
            return (*flow.function)(std::move(moved))[0];
        };
        return Arrays{concatenate(
            {(*flow.function)(inputs)[0], ravel(jacobian(changed)(zeros({count}, state.dtype)))})};
    });
    const Array first = changes[0].operand == 0 ? eye(n, count) : zeros({n, count});
    operands[0] = concatenate({operands[0], astype(ravel(first), state.dtype)});
    const FlowOf both{joint.function, flow.tolerance, flow.origin, static_cast<int>(n)};
    return reshape(sliceAlong(both(joint.inputs(std::move(operands))), 1, {.start = n}), {-1, n, count});
}

// For one member. The first time moves the start against the flow, and each other moves its own result along
// it.
Arrays cotangentsOf(const FlowOf& flow, const Arrays& operands, const Array& y, const Array& g,
                    const std::vector<bool>& wanted)
{
    std::vector<Change> changes;
    for (std::int64_t k = 0, end = 0; k < std::ssize(operands); ++k)
        if (k == 0 ? wanted[0] || wanted[1] : k > 1 && wanted[k]) {
            changes.push_back({static_cast<std::size_t>(k), {end, end + operands[k].size()}});
            end += operands[k].size();
        }
    const Array all = sum(sensitivities(flow, operands, changes) * expandDims(g, -1), {AxisList{0, 1}});
    Arrays found(operands.size());
    for (const auto& [k, stretch] : changes)
        found[k] = reshape(all[stretch], operands[k].shape());
    if (wanted[1]) {
        std::vector<std::optional<std::int64_t>> axes(operands.size());
        axes[0] = axes[1] = 0;
        Arrays inputs = operands;
        inputs[0] = y;
        const Array slopes = vmap(*flow.function, inputs, axes)[0];
        found[1] = sum(g * slopes, -1);
        found[1].set({Array(0)}, found[1][Array(0)] - sum(found[0] * slopes[Array(0)]));
    }
    return found;
}

} // namespace

Array FlowOf::operator()(const Arrays& operands) const
{
    const ArrayType& state = function->inputs[0];
    const Shape shape = members.before(operands, {members.shapeOf(operands, 1)[0], state.shape[0]});
    return routine(*this, {{state.dtype, shape}}, operands)[0];
}

Array FlowOf::run(const Arrays& operands) const
{
    Failures failed;
    const std::optional<Array> fast = flowInAKernel(*this, operands, failed);
    const Array y = fast ? *fast : flowOnArrays(*this, operands, failed);
    tellOfFailures(failed, members.count(operands));
    return members.isBatch() ? y : y[Array(0)];
}

Array FlowOf::batched(const Batch& batch) const
{
    return members.batched(batch, [&](const Members& all, const Arrays& operands) {
        return FlowOf{function, tolerance, origin, differentiated, all}(operands);
    });
}

Cotangents FlowOf::pullbacks(const Reverse& reverse) const
{
    Arrays all = reverse.operands;
    all.insert(all.end(), {reverse.results[0], reverse.g()});
    const Arrays found = members.each(all, [&](const Arrays& own) {
        return cotangentsOf(*this, {own.begin(), own.end() - 2}, own.end()[-2], own.back(), reverse.wanted);
    });
    return {found.begin(), found.end()};
}

Array odeint(const std::function<Array(const Array&, const Array&)>& f, const Array& start,
             const Array& times, const FlowOptions& options)
{
    const Use use(engineOf({start, times}));
    requireReal(times.dtype(), "the times of odeint");
    if (times.rank() != 1 || times.size() == 0)
        throw InputError("odeint needs a vector of times, not shape " + describe(times.shape()),
                         "Give the time of the start first, as in [0, 10].");
    const auto [relative, absolute, steps] = options;
    if (!(relative >= 0 && relative < 1 && absolute >= 0 && absolute < INFINITY && relative + absolute > 0))
        throw InputError(fmt::format("rtol = {} and atol = {} are no tolerances", relative, absolute),
                         "Give rtol from 0 to below 1 and atol from 0 up, not both 0.");
    if (steps < 1)
        throw InputError("mxstep must be 1 or more");

    const lang::Origin origin = currentOrigin();
    const auto [form, recorded] =
        tracedOnReals([&](const Arrays& x) { return Arrays{f(x[0], x[1])}; }, start, 1, "odeint");
    currentOrigin() = origin;
    // No step is more accurate than the numbers that hold it.
    const DType real = form.vectorType().dtype;
    const double finest = real == DType::F32 ? 1e-6 : 1e-16;
    const FlowOf flow{recorded.function, {std::max(relative, finest), absolute, steps}, origin};
    return form.restored(flow(recorded.inputs({form.flattened(start), astype(times, real)})));
}

} // namespace tessera::array
