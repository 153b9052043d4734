#include "core/series/flow.h"

#include "core/base/host.h"
#include "core/base/text.h"
#include "core/device/pace.h"
#include "core/series/flow_kernel.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

namespace tessera::series {
namespace {

// Where an input lies in a row of the stage.
struct InputPlace {
    std::size_t offset;
    int size;
};

// Launches the kernel again and again. Between launches, a row that has reached a result hands it in and gets
// its next stretch of time, so no launch is long and rows do not wait for each other.
class FlowDriver {
public:
    FlowDriver(std::shared_ptr<const Flow> flow, std::vector<InputPlace> inputs, const Workplace& place)
        : flow_(std::move(flow)), inputs_(std::move(inputs)), place_(place), device_(*place.device),
          written_(buildFlowKernel(*flow_, device_.info().budget, place.progress)),
          kernel_(device_.compile(written_.kernel)), queue_(device_.createQueue(place.threads)),
          parameters_(static_cast<int>(flow_->degrees.size()) - Flow::FirstParameter),
          firstTime_(flow_->components() + parameters_),
          times_(static_cast<int>(inputs_.size()) - firstTime_),
          each_(seriesSize(flow_->slopes.variables, flow_->slopes.order)), width_(written_.width)
    {
    }

    void run(const StageRows& rows)
    {
        const Stopwatch watch;
        Timings spent;
        rows_ = &rows;
        makeRoom(rows.count);
        reached_.assign(rows.count, 0);
        for (std::size_t row = 0; row < rows.count; ++row)
            begin(row);
        for (bool going = true; going;) {
            going = false;
            for (std::size_t row = 0; row < rows.count; ++row)
                going |= attendTo(row);
            if (going)
                spent += launch(rows.count);
        }
        spent.compute += std::max(0.0, watch.seconds() - spent.total());
        rows.timings += spent;
    }

private:
    double* stateOf(std::size_t row) const { return static_cast<double*>(host_.get()) + row * width_; }
    const double* inputOf(std::size_t row, int k) const
    {
        return rows_->inputs + row * rows_->width + inputs_[k].offset;
    }

    void makeRoom(std::size_t count)
    {
        const std::size_t bytes = count * width_ * sizeof(double);
        if (before_.bytes >= bytes)
            return;
        before_ = device_.lend(bytes);
        after_ = device_.lend(bytes);
        host_ = device_.info().sharesHostMemory ? before_.memory : device_.lendStaging(bytes);
    }

    void begin(std::size_t row)
    {
        double* state = stateOf(row);
        std::fill_n(state, width_, 0);
        const int components = flow_->components();
        for (int k = 0; k < components; ++k)
            std::copy_n(inputOf(row, k), inputs_[k].size, state + written_.places[flow_->degrees.size() + k]);
        for (int k = 0; k < parameters_; ++k)
            std::copy_n(inputOf(row, components + k), sizeOf(Flow::FirstParameter + k),
                        state + written_.places[Flow::FirstParameter + k]);
        state[FlowKernel::Covered] = 1;
        if (rows_->failed.contains(row))
            reached_[row] = times_;
    }

    int sizeOf(int given) const { return seriesSize(flow_->slopes.variables, flow_->degrees[given]); }

    // Gives whether the row has further to go.
    bool attendTo(std::size_t row)
    {
        double* state = stateOf(row);
        int& reached = reached_[row];
        if (reached == times_)
            return false;
        if (const auto stop = static_cast<FlowStop>(state[FlowKernel::Stop]); stop != FlowStop::None) {
            const double time = state[written_.places[Flow::Start]] +
                                state[FlowKernel::Covered] * state[written_.places[Flow::Length]];
            rows_->failed.try_emplace(row, hazardOf(stop, time, flow_->tolerance, flow_->origin));
            reached = times_;
            return false;
        }
        while (state[FlowKernel::Covered] == 1) {
            const int components = flow_->components();
            for (int k = 0; k < components; ++k)
                if (const StageRows::Output& output = rows_->outputs[reached * components + k]; output.first)
                    std::copy_n(state + written_.places[flow_->degrees.size() + k], each_, output[row]);
            if (++reached == times_)
                return false;
            aimAt(row, reached);
        }
        return true;
    }

    void aimAt(std::size_t row, int time)
    {
        double* state = stateOf(row);
        double* start = state + written_.places[Flow::Start];
        double* length = state + written_.places[Flow::Length];
        const double step = std::fabs(state[FlowKernel::NextStep] * length[0]);
        const auto coefficient = [&](int which, int k) {
            return k < inputs_[firstTime_ + which].size ? inputOf(row, firstTime_ + which)[k] : 0;
        };
        const int size = sizeOf(Flow::Length);
        for (int k = 0; k < size; ++k) {
            start[k] = coefficient(time - 1, k);
            length[k] = coefficient(time, k) - start[k];
        }
        const bool isEmpty = std::all_of(length, length + size, [](double x) { return x == 0; });
        state[FlowKernel::Covered] = isEmpty;
        state[FlowKernel::NextStep] =
            step > 0 && length[0] != 0 ? step / std::fabs(length[0]) : extrapolation::firstStep;
        state[FlowKernel::Steps] = 0;
    }

    std::int64_t stepsInALaunch(std::size_t count) const
    {
        const DeviceInfo& info = device_.info();
        const auto work = static_cast<double>(written_.work);
        if (info.gpu) {
            const double ofAStep =
                std::max(secondsOnGpu(info.capacity, Type::F64, work * static_cast<double>(count)),
                         secondsForAnItem(kernel_, work));
            return static_cast<std::int64_t>(secondsInALaunch(info.capacity) / ofAStep) + 1;
        }
        const double operations = (info.interpreted ? 2e6 : 5e8) * threadCount(place_.threads);
        const std::size_t abreast = info.interpreted ? 1 : 8; // so many take as long as one
        return static_cast<std::int64_t>(
            std::max(4.0, operations / (work * static_cast<double>(std::max(count, abreast)))));
    }

    Timings launch(std::size_t count)
    {
        place_.progress.check();
        const DeviceInfo& info = device_.info();
        const std::int64_t steps = stepsInALaunch(count);
        const auto items = static_cast<std::int64_t>(count);
        const std::int64_t piece =
            info.gpu ? itemsInALaunch(info, kernel_, static_cast<double>(written_.work)) : items;
        const std::size_t bytes = info.sharesHostMemory ? 0 : count * width_ * sizeof(double);
        const Argument arguments[] = {before_, after_, steps};
        queue_->upload(before_, host_.get(), bytes);
        for (std::int64_t first = 0; first < items; first += piece)
            queue_->launch(kernel_, first, std::min(items, first + piece), arguments);
        queue_->download(host_.get(), after_, bytes);
        const Timings spent = queue_->finish();
        if (info.sharesHostMemory) {
            std::swap(before_, after_);
            host_ = before_.memory;
        }
        return spent;
    }

    std::shared_ptr<const Flow> flow_;
    std::vector<InputPlace> inputs_;
    Workplace place_;
    Device& device_;
    FlowKernel written_;
    CompiledKernel kernel_;
    Buffer before_;
    Buffer after_;
    std::shared_ptr<void> host_;
    std::unique_ptr<Queue> queue_; // after the memory, so that it stops first
    int parameters_;
    int firstTime_; // among the inputs
    int times_;
    std::size_t each_;
    std::size_t width_;
    const StageRows* rows_ = nullptr;
    std::vector<int> reached_; // how many results each row has handed in
};

} // namespace

Hazard hazardOf(FlowStop stop, double time, const Tolerance& tolerance, const lang::Origin& origin)
{
    const auto told = [&](const std::string& what, const char* remedy) {
        return Hazard{origin, fmt::format("{} at t = {:.9g}", what, time), true, remedy};
    };
    switch (stop) {
    case FlowStop::Stuck: return told("the flow blows up or meets a singularity", "End it before that time.");
    case FlowStop::OutOfSteps:
        return told("the flow runs out of its " + counted(tolerance.steps, "step"),
                    "It may be stiff. Raise mxstep, or loosen rtol and atol.");
    case FlowStop::Switches:
        return told("the flow's derivatives jump where its function takes another branch",
                    "Split the flow at that time, found by root, or smooth the function.");
    default: return told("the flow or its slope is not finite", "Check the start and the function's domain.");
    }
}

Stage flowStage(std::shared_ptr<const Flow> flow, const std::vector<bool>& areSeries)
{
    const Problem& slopes = flow->slopes;
    const int each = seriesSize(slopes.variables, slopes.order);
    std::vector<InputPlace> places;
    for (std::size_t offset = 0; const bool isSeries : areSeries)
        offset += places.emplace_back(InputPlace{offset, isSeries ? each : 1}).size;
    const auto times = static_cast<int>(areSeries.size() - (flow->degrees.size() - Flow::FirstParameter)) -
                       flow->components();

    constexpr std::size_t usualEvaluations = 1000;
    Stage stage{.variables = slopes.variables, .order = slopes.order};
    stage.outputs = times * flow->components();
    stage.work = usualEvaluations * slopes.graph.size() * each;
    stage.prepare = [flow = std::move(flow), places](const Workplace& place) -> Stage::Work {
        return [driver = std::make_shared<FlowDriver>(flow, places, place)](const StageRows& rows) {
            driver->run(rows);
        };
    };
    return stage;
}

} // namespace tessera::series
