// The root() of maps.h. A search finds it as a number. Newton's method on series then doubles the degrees
// that are right with each step, and is checked like any formula.

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/reductions.h"
#include "core/array/transforms/maps.h"
#include "core/array/transforms/root_search.h"
#include "core/array/transforms/series_run.h"
#include "core/array/transforms/walks.h"

#include <utility>

namespace tessera::array {
namespace {

Terms requiredIf(const Term& condition, Terms x, series::Fault fault)
{
    TermWriter& writer = *condition.writer;
    const std::vector<series::NodeId> all = nodesOf(x);
    for (Term& own : x) {
        std::vector operands{condition.real.value, own.real.value};
        operands.insert(operands.end(), all.begin(), all.end());
        own = writer.of(
            writer.graph.combine(series::Node::Kind::Required, std::move(operands), static_cast<int>(fault)));
    }
    return x;
}

// The operands are the start, as a vector of reals, and what else the function uses.
struct Root {
    static constexpr std::string_view name = "root";
    SharedRecording function;
    lang::Origin origin;
    Members members{};

    auto attributes() const { return std::tie(function, members); }
    bool hasSeries() const { return function->hasSeries(); }
    bool needsStage() const { return function->needsStage(); }
    const ArrayType& unknown() const { return function->inputs[0]; }

    Array operator()(const Arrays& operands) const
    {
        return routine(*this, {{unknown().dtype, members.before(operands, unknown().shape)}}, operands)[0];
    }

    Array batched(const Batch& batch) const
    {
        return members.batched(batch, [&](const Members& all, const Arrays& x) {
            return Root{function, origin, all}(x);
        });
    }

    Array run(const Arrays& operands) const
    {
        constexpr std::int64_t mostInAKernel = 8; // unknowns; their elimination is written out
        const Shape shape = members.before(operands, unknown().shape);
        if (unknown().shape[0] <= mostInAKernel && suitsAKernel(*function)) {
            const auto numbers = [&](const std::vector<TermArray>& own, TermWriter& writer) {
                return seriesOfOne(own, writer);
            };
            return reshape(
                seriesOfMembers({"root", 1, 0, unknown().dtype, origin, numbers}, members, operands), shape);
        }
        std::map<std::size_t, series::Hazard> failed;
        const Array roots = searched(operands, failed)[0];
        tellOfFailures(failed, members.count(operands));
        return roots;
    }

    // The roots, or NaN, and the Jacobians.
    Arrays searched(const Arrays& operands, std::map<std::size_t, series::Hazard>& failed) const
    {
        const Arrays ends =
            members.each(operands, [&](const Arrays& own) { return searchOnArrays(*function, own); });
        const HostArray places = doublesOf(ends[0]);
        const HostArray found = doublesOf(ends[1]);
        const std::size_t size = unknown().shape[0];
        for (std::int64_t member = 0; member < found.size(); ++member)
            if (found.elements<double>()[member] == 0)
                failed.try_emplace(member,
                                   hazardOf(series::Fault::NoRoot,
                                            places.elements<double>().subspan(member * size, size), origin));
        return {where(expandDims(ends[1], -1) > 0, ends[0], NAN), ends[2]};
    }

    // f(x, p) = 0, so dx = -J^-1 df.
    Cotangents pullbacks(const Reverse& reverse) const
    {
        std::vector<bool> wanted = reverse.wanted;
        wanted[0] = false;
        Cotangents found(wanted.size());
        if (std::ranges::count(wanted, true) == 0)
            return found;
        Arrays all = reverse.operands;
        all.insert(all.end(), {reverse.results[0], reverse.g()});
        const Arrays cotangents = members.each(all, [&](const Arrays& own) {
            Arrays inputs(own.begin(), own.end() - 2);
            inputs[0] = own.end()[-2];
            const Array weights =
                solveUnchecked(transpose(valueAndJacobian(*function, inputs)[1]), expandDims(own.back(), 1));
            return Pullback(*function, inputs, wanted)({-ravel(weights)});
        });
        std::ranges::copy(cotangents.begin() + 1, cotangents.end(), found.begin() + 1);
        return found;
    }

    Terms series(const SeriesCall& call) const
    {
        return members.each(call.operands,
                            [&](const std::vector<TermArray>& own) { return seriesOfOne(own, call.writer); });
    }

    Terms seriesOfOne(const std::vector<TermArray>& operands, TermWriter& writer) const
    {
        std::vector<TermArray> values = operands;
        for (TermArray& operand : values)
            std::ranges::transform(operand.elements, operand.elements.begin(), atPoint);
        const std::vector<TermArray> start =
            needsStage() ? searchedInAStage(values, writer) : searchedInAKernel(values, writer);
        const auto isSeries = [](const TermArray& x) {
            return std::ranges::any_of(x.elements, &Term::dependsOnU);
        };
        return std::any_of(operands.begin() + 1, operands.end(), isSeries) ? expanded(start, operands, writer)
                                                                           : start[0].elements;
    }

    // These two give the root and the Jacobian there.
    std::vector<TermArray> searchedInAKernel(const std::vector<TermArray>& values, TermWriter& writer) const
    {
        std::vector<TermArray> end = searchOnTerms(*function, values, writer);
        writer.graph.locate(origin);
        return {{end[0].shape, requiredIf(end[1].elements[0], end[0].elements, series::Fault::NoRoot)},
                end[2]};
    }

    std::vector<TermArray> searchedInAStage(const std::vector<TermArray>& values, TermWriter& writer) const
    {
        const std::int64_t size = unknown().shape[0];
        Terms inputs;
        for (const TermArray& operand : values)
            inputs.insert(inputs.end(), operand.elements.begin(), operand.elements.end());
        series::Stage stage{.variables = writer.variables, .outputs = static_cast<int>(size * (size + 1))};
        stage.prepare = [all = Root{function, origin, {std::vector(values.size(), true)}}](
                            const series::Workplace& place) {
            const auto engine = Engine::create(
                place.device, {.threads = place.threads, .progress = {place.progress.cancelled, {}}});
            return [all, engine](const series::StageRows& rows) {
                const Untraced untraced;
                const Use use(engine);
                const Stopwatch watch;
                all.searchRows(rows);
                rows.timings.compute += watch.seconds();
            };
        };
        const Terms found = writer.addStage(std::move(stage), inputs, false);
        return {{{size}, {found.begin(), found.begin() + size}},
                {{size, size}, {found.begin() + size, found.end()}}};
    }

    void searchRows(const series::StageRows& rows) const
    {
        const auto count = static_cast<std::int64_t>(rows.count);
        const Array table = asarray(std::vector(rows.inputs, rows.inputs + rows.count * rows.width),
                                    {count, static_cast<std::int64_t>(rows.width)});
        Arrays operands;
        for (std::int64_t first = 0; const ArrayType& type : function->inputs) {
            const std::int64_t end = first + elementCount(type.shape);
            Shape shape = type.shape;
            shape.insert(shape.begin(), count);
            operands.push_back(
                astype(reshape(sliceAlong(table, 1, {std::exchange(first, end), end}), shape), type.dtype));
        }
        const Arrays found = searched(operands, rows.failed);
        const HostArray columns =
            doublesOf(transpose(concatenate({found[0], reshape(found[1], {count, -1})}, 1)));
        for (std::size_t k = 0; k < rows.outputs.size(); ++k)
            for (std::size_t row = 0; row < rows.count && rows.outputs[k].first; ++row)
                *rows.outputs[k][row] = columns.elements<double>()[k * rows.count + row];
    }

    // At a multiple root each step would change the Jacobian by a good part of itself.
    Terms expanded(const std::vector<TermArray>& start, std::vector<TermArray> inputs,
                   TermWriter& writer) const
    {
        const auto newton = [&](const Arrays& x) {
            const Arrays own = valueAndJacobian(*function, x);
            return Arrays{x[0] - ravel(solveUnchecked(own[1], expandDims(own[0], 1))), own[1]};
        };
        const auto drift = [](const Arrays& x) {
            return Arrays{abs(sum(diagonal(solveUnchecked(x[0], x[1]))) - x[0].length(0))};
        };
        const ArrayType matrix{unknown().dtype, start[1].shape};
        const auto step = [&](const std::vector<TermArray>& state) {
            inputs[0] = state[0];
            std::vector<TermArray> next = onTerms(function->inputs, newton, inputs, writer);
            std::ranges::transform(next[1].elements, next[1].elements.begin(), atPoint);
            return std::vector{next[0], onTerms({matrix, matrix}, drift, {start[1], next[1]}, writer)[0]};
        };
        std::vector<TermArray> state{start[0], {{}, {writer.constant(0)}}};
        if (!needsStage())
            state = loopOnTerms(series::Node::doubling, state, {true, false}, step);
        for (int reach = 1; needsStage() && reach < writer.order + 2; reach *= 2)
            state = step(state);
        writer.graph.locate(origin);
        return requiredIf(less(state[1].elements[0], writer.constant(0x1p-5)), state[0].elements,
                          series::Fault::MultipleRoot);
    }
};

} // namespace

Array root(const UnaryFunction& f, const Array& start)
{
    const Use use(engineOf(start));
    const lang::Origin origin = currentOrigin();
    const auto [form, recorded] =
        tracedOnReals([&](const Arrays& x) { return Arrays{f(x[0])}; }, start, 0, "root");
    currentOrigin() = origin;
    return form.restored(Root{recorded.function, origin}(recorded.inputs({form.flattened(start)})));
}

} // namespace tessera::array
