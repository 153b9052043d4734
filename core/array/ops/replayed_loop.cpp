#include "core/array/ops/replayed_loop.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/replay.h"
#include "core/device/offload.h"
#include "core/device/pace.h"

namespace tessera::array {
namespace {

// What a loop has kept. Another loop takes the rows as they are, so they are seldom copied into one array.
struct KeptRows {
    static constexpr std::string_view name = "stack";
    static constexpr bool lazy = true;

    static Array run(const Arrays& rows) { return stack(rows); }
};

Array rowOf(const Array& x, std::int64_t k)
{
    const auto definition = x.node().definition();
    return definition->madeBy<KeptRows>() ? definition->operands[k].array : x.evaluate()[k];
}

// The steps on one engine.
class Stepper {
public:
    Stepper(std::shared_ptr<Engine> engine, const Recording& body, const LoopOrder& order,
            std::size_t variables, std::size_t scanned, const Arrays& operands)
        : history(body.results.size() - variables), engine_(std::move(engine)), order_(order),
          variables_(variables), inputs_(1 + variables), step_(engine_, [this, &body](const Arrays& given) {
              Arrays inputs = inputs_;
              for (std::size_t k = 0; k < changing_.size(); ++k)
                  inputs[changing_[k]] = given[k];
              return body(std::move(inputs));
          })
    {
        inputs_.insert(inputs_.end(), operands.begin() + static_cast<std::ptrdiff_t>(variables),
                       operands.end());
        const std::vector<bool> used = body.inputsUsed();
        for (std::size_t k = 0; k <= variables + scanned; ++k)
            if (used[k])
                changing_.push_back(k);
    }

    void advance(Arrays& state, std::int64_t done, std::int64_t end)
    {
        const Use use(engine_);
        for (; done < end; ++done) {
            engine_->progress().check();
            if (order_.conditional && any(state[0]).item() == 0)
                break;
            Arrays given;
            given.reserve(changing_.size());
            for (const std::size_t k : changing_)
                given.push_back(k == 0            ? Array(order_.indices()[done])
                                : k <= variables_ ? state[k - 1]
                                                  : rowOf(inputs_[k], order_.rowAt(done)));
            state.clear();
            state = step_(std::move(given));
            for (std::size_t k = 0; k < history.size(); ++k)
                history[k].push_back(state[variables_ + k]);
            state.erase(state.begin() + static_cast<std::ptrdiff_t>(variables_), state.end());
        }
    }

    std::vector<Arrays> history;

private:
    std::shared_ptr<Engine> engine_;
    const LoopOrder& order_;
    std::size_t variables_;
    Arrays inputs_;                     // of the body: the index, the variables, and the other operands
    std::vector<std::size_t> changing_; // those that change from step to step, and that a step reads
    Replay step_;
};

// Unlike to(), it keeps all of a type, and leaves a plain number as it is.
Arrays copiesOn(const std::shared_ptr<Engine>& engine, Arrays arrays)
{
    for (Array& x : arrays)
        if (!x.node().definition()->as<Scalar>()) {
            const Stored values{.host = x.toHost()};
            x = Array(std::make_shared<Node>(typeOf(x), std::make_shared<Definition>(Definition{values})));
            x.node().engine = engine;
        }
    return arrays;
}

Demand demandOfLoop(const Recording& body, std::int64_t steps)
{
    constexpr double ofCompiling = 0.25;
    Demand demand{.precision = Type::F32};
    double launches = 1;
    for (const Recording::Step& step : body.steps) {
        const ArrayType& type = step.operation.results[0];
        demand.operations += static_cast<double>(elementCount(type.shape)) * step.operation.effort.cost *
                             static_cast<double>(steps);
        launches += step.operation.primitive->traits.form == Primitive::Form::Routine ? 2 : 0.05;
        if (partOf(type.dtype) == Type::F64)
            demand.precision = Type::F64;
    }
    for (const ArrayType& type : body.inputs)
        demand.bytes +=
            8 * static_cast<double>(elementCount(type.shape) * sizeOf(type.dtype)); // for a few slices
    demand.latency = secondsToLaunch * launches * static_cast<double>(steps);
    demand.compiling = ofCompiling * launches;
    return demand;
}

// The variables come back after each slice, so the host can go on from there if the next one fails.
void advanceAnywhere(Stepper& onHost, Arrays& state, const Recording& body, const LoopOrder& order,
                     const Arrays& operands)
{
    const std::shared_ptr<Engine> host = Engine::current();
    const auto prepare = [&](const std::shared_ptr<Device>& gpu, const Progress&) -> Offload::Work {
        const auto engine = Engine::create(gpu, {host->threads(), partOf(host->real()), host->progress()});
        return [&, engine, stepper = std::shared_ptr<Stepper>()](std::size_t& next, std::size_t end) mutable {
            const Stopwatch watch;
            try {
                if (!stepper)
                    stepper = std::make_shared<Stepper>(engine, body, order, state.size(), 0,
                                                        copiesOn(engine, operands));
                Arrays moved = copiesOn(engine, state);
                stepper->advance(moved, static_cast<std::int64_t>(next), static_cast<std::int64_t>(end));
                state = copiesOn(host, std::move(moved));
            } catch (const InputError& error) { // if the loop itself is at fault, the host will say so
                throw DeviceError(error.cause());
            }
            next = end;
            const Messages messages = engine->takeMessages();
            std::ranges::for_each(messages.notes, std::bind_front(&Engine::note, host));
            std::ranges::for_each(messages.warnings, std::bind_front(&Engine::warn, host));
            host->record(
                {.name = "steps of a loop", .method = engine->device().info().id, .compute = watch.seconds()},
                nullptr);
        };
    };
    const auto stay = [&](std::size_t& next, std::size_t end) {
        onHost.advance(state, static_cast<std::int64_t>(std::exchange(next, end)),
                       static_cast<std::int64_t>(end));
    };
    host->offload()->run({static_cast<std::size_t>(order.steps.count), demandOfLoop(body, order.steps.count),
                          stay, prepare, 4});
}

} // namespace

Arrays replayedLoop(const Recording& body, const LoopOrder& order, std::size_t variables, std::size_t scanned,
                    const Arrays& operands)
{
    Stepper stepper(Engine::current(), body, order, variables, scanned, operands);
    Arrays state(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(variables));
    if (Engine::current()->offload() && scanned == 0 && stepper.history.empty() && !order.conditional)
        advanceAnywhere(stepper, state, body, order, operands);
    else
        stepper.advance(state, 0, order.steps.count);
    for (Arrays& rows : stepper.history) {
        if (order.backwards)
            std::ranges::reverse(rows);
        Shape shape = rows[0].shape();
        shape.insert(shape.begin(), order.steps.count);
        state.push_back(routine(KeptRows(), {{rows[0].dtype(), shape}}, rows)[0]);
    }
    return state;
}

} // namespace tessera::array
