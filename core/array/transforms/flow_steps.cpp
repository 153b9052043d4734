// The flowOnArrays() of flows.h. The device takes the midpoint steps of all the members together, and the
// host chooses each one's length.

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/replay.h"
#include "core/array/transforms/flows.h"
#include "core/array/transforms/series_run.h"
#include "core/array/transforms/walks.h"

namespace tessera::array {
namespace {

namespace method = series::extrapolation;
using series::FlowStop;

// One member's way from one time to the next.
struct Course {
    double start = 0;
    double span = 0;
    double covered = 1;
    double next = method::firstStep;
    std::int64_t steps = 0;
    bool failed = false;

    // Of the step that is being tried.
    double length = 0;
    double factor = 1;
    double error = 0;
    bool rough = false;
    bool open = false;

    bool isActive() const { return covered < 1 && !failed; }
    double shortest() const { return std::max(covered, method::leastCovered) * method::shortestStep; }
    bool isShortest() const { return next <= shortest(); }
    bool ends() const { return 1 - covered < next * 1.05; }

    void aimAt(double from, double to)
    {
        next = span != 0 && from != to ? next * std::fabs(span / (to - from)) : method::firstStep;
        start = from;
        span = to - from;
        covered = from == to;
        steps = 0;
    }

    void beginStep()
    {
        open = isActive();
        next = std::max(next, shortest());
        length = open ? (ends() ? 1 : covered + next) - covered : 0;
    }

    // Gives whether the step passes with this column.
    bool judge(int column, int aim, double own)
    {
        const double before = std::exchange(error, own);
        rough = column > 2 && (rough || before < own * method::leastGainOfAColumn);
        const double counted = rough ? std::max(own, before) * column * column
                                     : std::max(own, before / method::mostGainOfAColumn);
        if (!open || column < method::firstTrustedColumn)
            return false;
        const double early = column < aim ? std::pow(1 + 1.0 / column, 2) : 1;
        if (column <= aim)
            factor = std::min(std::max(method::mostShrinking,
                                       method::safety * early * std::pow(counted, -1.0 / (2 * column - 1))),
                              method::mostGrowth);
        open = !(counted <= (isShortest() ? method::errorOfShortest : 1));
        return !open;
    }

    FlowStop endStep(std::int64_t mostSteps)
    {
        if (open && isShortest())
            return std::isfinite(error) ? FlowStop::Stuck : FlowStop::NotFinite;
        const bool arrives = !open && ends();
        if (!open)
            covered = arrives ? 1 : covered + length;
        next = arrives ? std::max(next, length * factor) : length * factor;
        return ++steps >= mostSteps && !arrives ? FlowStop::OutOfSteps : FlowStop::None;
    }
};

class Stepper {
public:
    Stepper(const FlowOf& flow, const Arrays& operands, Failures& failed)
        : flow_(flow), operands_(operands), failed_(failed), count_(flow.members.count(operands)),
          courses_(count_), aim_(method::aimedColumn(flow.tolerance)),
          y_(broadcastTo(operands[0], {count_, operands[0].length(-1)})),
          // From y, the two latest moves, a step and the time, to the next move, its time and the slope.
          midpoint_(Engine::current(), [this](const Arrays& x) {
              const Array slope = slopeAt(x[0] + x[2], x[4] + x[3]);
              return Arrays{x[1] + 2 * expandDims(x[3], 1) * slope, x[4] + x[3], slope};
          })
    {
    }

    Array run()
    {
        const std::int64_t count = operands_[1].length(-1);
        const HostArray times = doublesOf(broadcastTo(operands_[1], {count_, count}));
        Arrays results{y_.evaluate()};
        for (std::int64_t k = 1; k < count; ++k) {
            for (std::int64_t member = 0; member < count_; ++member)
                courses_[member].aimAt(times.elements<double>()[member * count + k - 1],
                                       times.elements<double>()[member * count + k]);
            while (std::ranges::any_of(courses_, &Course::isActive))
                step();
            results.push_back(y_);
        }
        const Array lost = ofEach([](const Course& own) { return own.failed; }) > 0;
        return where(reshape(lost, {count_, 1, 1}), NAN, stack(results, 1));
    }

private:
    Array ofEach(const std::function<double(const Course&)>& number) const
    {
        std::vector<double> numbers(count_);
        std::ranges::transform(courses_, numbers.begin(), number);
        return astype(asarray(numbers), y_.dtype()).evaluate();
    }

    Array slopeAt(const Array& y, const Array& time) const
    {
        Arrays inputs = operands_;
        std::vector<bool> mapped = flow_.members.mapped;
        mapped.resize(inputs.size());
        mapped[0] = mapped[1] = true;
        inputs[0] = y;
        inputs[1] = time;
        return batchedCall(*flow_.function, inputs, mapped, count_)[0];
    }

    // The move over the whole step, with Gragg's smoothing.
    Array sweep(const Array& first, const Array& time, const Array& pace, int steps)
    {
        const Array h = (pace / steps).evaluate();
        Array older = zeros(y_.shape(), y_.dtype()).evaluate();
        Array newer = (expandDims(h, 1) * first).evaluate();
        Arrays next{older, time, first};
        for (int k = 0; k < steps; ++k) {
            next = midpoint_({y_, older, newer, h, next[1]});
            older = std::exchange(newer, next[0]);
        }
        return ((older + newer - expandDims(h, 1) * next[2]) * 0.5).evaluate();
    }

    void step()
    {
        std::ranges::for_each(courses_, &Course::beginStep);
        const Array time = ofEach([](const Course& own) { return own.start + own.covered * own.span; });
        const Array pace = ofEach([](const Course& own) { return own.length * own.span; });
        const Array first = slopeAt(y_, time).evaluate();
        const double absolute = std::max(flow_.tolerance.absolute, y_.dtype() == DType::F32 ? 1e-37 : 1e-307);
        Array reached = y_;
        Arrays row;
        for (int column = 1; column <= aim_ + 1 && std::ranges::any_of(courses_, &Course::open); ++column) {
            Array move = sweep(first, time, pace, 2 * column);
            for (int level = 1; level < column; ++level) {
                const Array coarser = std::exchange(row[level - 1], move);
                move += method::weightOf(column, level) * (move - coarser);
            }
            row.push_back(move);
            evaluate(row);
            if (column == 1)
                continue;
            const Array scale = absolute + flow_.tolerance.relative * maximum(abs(y_), abs(y_ + move));
            const HostArray errors = doublesOf(max(abs(move - row[column - 2]) / scale + 0 * scale, 1));
            std::vector<std::int32_t> passes(count_);
            for (std::int64_t member = 0; member < count_; ++member)
                passes[member] = courses_[member].judge(column, aim_, errors.elements<double>()[member]);
            if (std::ranges::count(passes, 1) > 0)
                reached = where(asarray(passes, {count_, 1}) > 0, y_ + move, reached).evaluate();
        }
        y_ = reached;
        for (std::int64_t member = 0; member < count_; ++member) {
            Course& own = courses_[member];
            const FlowStop stop = own.isActive() ? own.endStep(flow_.tolerance.steps) : FlowStop::None;
            if (stop != FlowStop::None)
                failed_.emplace(member, hazardOf(stop, own.start + own.covered * own.span, flow_.tolerance,
                                                 flow_.origin));
            own.failed |= stop != FlowStop::None;
        }
    }

    const FlowOf& flow_;
    const Arrays& operands_;
    Failures& failed_;
    std::int64_t count_;
    std::vector<Course> courses_;
    int aim_;
    Array y_;
    Replay midpoint_;
};

} // namespace

Array flowOnArrays(const FlowOf& flow, const Arrays& operands, Failures& failed)
{
    return Stepper(flow, operands, failed).run();
}

} // namespace tessera::array
