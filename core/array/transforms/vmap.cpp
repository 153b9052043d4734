#include "core/array/graph/trace.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/loop_primitive.h"
#include "core/array/ops/views.h"
#include "core/array/transforms/transforms.h"
#include "core/array/transforms/walks.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

struct Member {
    Array array;
    bool mapped;
};

// For a primitive without a rule of its own.
Arrays memberByMember(const Recording::Step& step, const Batch& batch)
{
    Arrays scanned;
    for (std::size_t k = 0; k < batch.operands.size(); ++k)
        if (batch.mapped[k])
            scanned.push_back(batch.operands[k]);
    return scan({{0, 1, batch.size}}, {}, scanned, [&](const Array&, const Arrays&, const Arrays& rows) {
        Arrays operands = batch.operands;
        for (std::size_t k = 0, next = 0; k < operands.size(); ++k)
            if (batch.mapped[k])
                operands[k] = rows[next++];
        return performed(step, operands);
    });
}

Arrays batchedStep(const Recording::Step& step, const Batch& batch)
{
    Operation operation = step.operation;
    for (ArrayType& type : operation.results)
        type = {.dtype = type.dtype, .shape = batch.before(type.shape), .picture = type.picture};
    if (batch.size == 0) {
        Arrays empty;
        for (const ArrayType& type : operation.results)
            empty.push_back(zeros(type.shape, type.dtype));
        return empty;
    }
    const Primitive::Traits traits = operation.primitive->traits;
    if (traits.form == Primitive::Form::Map || traits.takesBatches) {
        const int rank = static_cast<int>(batch.results[0].shape.size());
        Arrays operands;
        for (int k = 0; k < std::ssize(batch.operands); ++k)
            operands.push_back(traits.takesBatches ? batch.whole(k) : batch.aligned(k, rank));
        return performed(step, std::move(operation), operands);
    }
    std::optional<Arrays> results = operation.primitive->batched(batch);
    return results ? *std::move(results) : memberByMember(step, batch);
}

Shape withLeading(std::int64_t length, Shape shape)
{
    shape.insert(shape.begin(), length);
    return shape;
}

} // namespace

Shape Batch::before(Shape shape) const
{
    return withLeading(size, std::move(shape));
}

Array Batch::whole(int k) const
{
    const Array& x = operands[k];
    return mapped[k] ? x : broadcastTo(astype(x, x.dtype()), before(x.shape()));
}

Array Batch::aligned(int k, int rank) const
{
    if (!mapped[k])
        return operands[k];
    Shape shape = operands[k].shape();
    shape.insert(shape.begin() + 1, rank + 1 - shape.size(), 1);
    return reshape(operands[k], std::move(shape));
}

Arrays batchedCall(const Recording& function, const Arrays& inputs, const std::vector<bool>& mapped,
                   std::int64_t size)
{
    std::vector<Member> members;
    members.reserve(inputs.size());
    for (std::size_t k = 0; k < inputs.size(); ++k)
        members.push_back({inputs[k], mapped[k]});
    members = function.walk<Member>(
        std::move(members), [&](const Recording::Step& step, std::vector<Member> operands) {
            Batch batch{{}, {}, size, step.operation.results};
            for (Member& operand : operands) {
                batch.operands.push_back(std::move(operand.array));
                batch.mapped.push_back(operand.mapped);
            }
            const bool any = std::ranges::count(batch.mapped, true) > 0;
            std::vector<Member> results;
            atOrigin(step.operation.origin, [&] {
                for (Array& x : any ? batchedStep(step, batch) : performed(step, batch.operands))
                    results.push_back({std::move(x), any});
            });
            return results;
        });
    Arrays results;
    for (const auto& [x, isMapped] : members)
        results.push_back(isMapped ? x : broadcastTo(astype(x, x.dtype()), withLeading(size, x.shape())));
    return results;
}

Arrays vmap(const ArrayFunction& f, const Arrays& arguments,
            const std::vector<std::optional<std::int64_t>>& axes)
{
    const Use use(engineOf(arguments));
    if (axes.size() != arguments.size())
        throw InputError(fmt::format("vmap has {} axes for {} arguments", axes.size(), arguments.size()),
                         "Give one for each, and None for an argument that the members share.");
    Arrays batches;
    std::vector<ArrayType> types;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        if (!axes[k])
            continue;
        if (arguments[k].rank() == 0)
            throw InputError("vmap cannot map over a single number", "Share it, with None in in_axes.");
        const Array& batch = batches.emplace_back(moveaxis(arguments[k], *axes[k], 0));
        if (batch.length(0) != batches[0].length(0))
            throw InputError(fmt::format("vmap got batches of {} and of {} members", batches[0].length(0),
                                         batch.length(0)),
                             "Make them equal, or share an argument with None in in_axes.");
        Shape& shape = types.emplace_back(typeOf(batch)).shape;
        shape.erase(shape.begin());
    }
    if (batches.empty())
        throw InputError("vmap has no argument to map over", "Give at least one an axis.");

    const Recorded recorded = traced(types, [&](const Arrays& members) {
        Arrays all = arguments;
        for (std::size_t k = 0, next = 0; k < all.size(); ++k)
            if (axes[k])
                all[k] = members[next++];
        Arrays results = f(all);
        std::ranges::transform(results, results.begin(), [](const Array& x) { return asarray(x); });
        return results;
    });
    std::vector<bool> mapped(batches.size(), true);
    mapped.resize(recorded.function->inputs.size());
    return batchedCall(*recorded.function, recorded.inputs(batches), mapped, batches[0].length(0));
}

UnaryFunction vmap(UnaryFunction f)
{
    return [f = std::move(f)](const Array& batch) {
        return vmap([&](const Arrays& x) { return Arrays{f(x[0])}; }, {batch}, {0})[0];
    };
}

} // namespace tessera::array
