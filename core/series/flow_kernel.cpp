// One kernel holds the steps, their columns, the midpoint rule and f. It has no bounds on errors: those would
// grow without limit from step to step, and roundings show in the estimate of a step's error like any other.
//
// Work items that run together all go on while any has to, and the others change nothing meanwhile.

#include "core/series/flow_kernel.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/kernel/number.h"
#include "core/series/expander.h"

#include <limits>

namespace tessera::series {
namespace {

using kernel::Number;

// The problem with one more result if f has branches that move with u: a sum that tells which are taken.
Problem withBranches(const Flow& flow)
{
    using kernel::Op;
    Problem problem = flow.slopes;
    Graph& graph = problem.graph;
    const auto firstComponent = static_cast<int>(flow.degrees.size());
    std::vector<bool> moves(graph.size());
    const NodeId none = graph.constant(0);
    NodeId sum = none;
    for (const NodeId id : graph.nodesFor(problem.results, 0)) {
        const Node node = graph[id];
        const bool isComponent = node.kind == Node::Kind::Given && node.index >= firstComponent;
        moves[id] = node.dependsOnU || (isComponent && flow.differentiated > 0) ||
                    std::ranges::any_of(node.operands, [&](NodeId operand) { return moves[operand]; });
        if (!moves[id] || (node.kind != Node::Kind::Step && node.op != Op::Abs))
            continue;
        const NodeId taken = node.op == Op::Abs ? graph.step(Op::Less, node.operands[0], none) : id;
        sum = graph.apply(Op::Add, sum, graph.apply(Op::Mul, taken, graph.constant(std::sqrt(id + 0.5))));
    }
    if (sum != none)
        problem.results.push_back(sum);
    return problem;
}

class FlowWriter {
public:
    FlowWriter(const Flow& flow, const Problem& slopes, const CodeBudget& budget, Layout layout,
               const Progress& progress)
        : flow_(flow), slopes_(slopes), settings_{{.bounded = false}, budget},
          expander_(slopes, settings_, b_, layout.unrolled, progress), n_(b_, Type::F64),
          each_(seriesSize(slopes.variables, slopes.order)), size_(std::int64_t{each_} * flow.components()),
          aim_(extrapolation::aimedColumn(flow.tolerance)),
          branches_(std::ssize(slopes.results) > flow.components())
    {
        b_.formTeam(layout.team);
        b_.allocateScratch(FlowKernel::Fields);
        for (const int degree : flow.degrees)
            result_.places.push_back(
                static_cast<int>(b_.allocateScratch(seriesSize(slopes.variables, degree))));
        y_ = b_.allocateScratch(size_);
        for (int k = 0; k < flow.components(); ++k)
            result_.places.push_back(static_cast<int>(y_) + k * each_);
        firstSlope_ = branches_ ? b_.allocateScratch(size_) : b_.allocateFarScratch(size_);
        result_.width = static_cast<int>(y_ + (branches_ ? 2 : 1) * size_);
        point_ = b_.allocateScratch(size_);
        slope_ = b_.allocateScratch(size_ + 1); // and the branches
        moves_ = b_.allocateFarScratch(2 * size_);
        table_ = b_.allocateFarScratch((aim_ + 1) * size_);
        if (std::cmp_greater(y_ + (aim_ + 7) * size_ + 1, limits::workingValues))
            throw LimitError("each flow would hold more than the limit of " +
                                 counted(limits::workingValues, "number"),
                             "Lower the order.");
    }

    FlowKernel run() &&
    {
        const kernel::BufferId before = b_.input("before", Type::F64, result_.width);
        const kernel::BufferId after = b_.output("after", Type::F64, result_.width);
        const kernel::Value steps = b_.scalar("steps", Type::I32);
        tabulate();
        n_.share(n_.index(result_.width), [&](Number k) { n_.set(0, k, n_.of(b_.loadRow(before, k))); });
        const kernel::Value count = b_.select(isActive().apply(kernel::Op::Any), steps, b_.i32(0));
        b_.loop(count, {}, [&](kernel::Value, const std::vector<kernel::Value>&) {
            step();
            return kernel::Builder::Iteration{{}, isActive().apply(kernel::Op::Any)};
        });
        b_.storeScratchRow(after, 0);
        expander_.algebra().parts().finish();
        expander_.numbers().scalars().finish();
        result_.work = (expander_.work() + b_.size() / 4 + 4 * size_) * aim_ * (aim_ + 1);
        result_.kernel = std::move(b_).finish();
        return std::move(result_);
    }

private:
    // One try at a step.
    struct Trial {
        Number covered;
        Number length;  // as a share of the way
        Number pace;    // what multiplies the slopes over all of it
        Number allowed; // error
    };

    void tabulate()
    {
        std::vector<double> weights;
        for (int column = 1; column <= aim_ + 1; ++column)
            for (int level = 1; level <= aim_; ++level)
                weights.push_back(level < column ? extrapolation::weightOf(column, level) : 0);
        weights_ = b_.table("weights", Type::F64);
        b_.fillTable<double>(weights_, weights);

        std::vector<std::int32_t> starts;
        for (int degree = 0; degree <= slopes_.order + 1; ++degree)
            starts.push_back(seriesSize(slopes_.variables, degree - 1));
        starts_ = b_.table("degrees", Type::I32);
        b_.fillTable<std::int32_t>(starts_, starts);
    }

    Number field(FlowKernel::Field which) { return n_.get(which); }
    Number isActive() { return (field(FlowKernel::Covered) < 1) & equals(field(FlowKernel::Stop), 0); }

    void stopIf(Number condition, FlowStop why)
    {
        n_.set(FlowKernel::Stop, select(condition, n_.real(static_cast<int>(why)), field(FlowKernel::Stop)));
    }

    void step()
    {
        using namespace extrapolation;
        const Number active = isActive();
        const Number covered = field(FlowKernel::Covered);
        const Number shortest = larger(covered, n_.real(leastCovered)) * shortestStep;
        const Number wanted = larger(field(FlowKernel::NextStep), shortest);
        const Number ends = 1 - covered < wanted * 1.05;
        const Number reached = select(ends, n_.real(1), covered + wanted);
        const Number length = select(active, reached - covered, n_.real(0));
        const Number span = n_.get(result_.places[Flow::Length]);
        const Number isShortest = wanted <= shortest;
        const Trial trial{covered, length, flow_.degrees[Flow::Length] > 0 ? length : length * span,
                          select(isShortest, n_.real(errorOfShortest), n_.real(1))};

        // Whether it is still open, the factor for the next step, the latest error, and whether it is rough.
        const auto column = [&](kernel::Value index, const std::vector<kernel::Value>& state) {
            const Number j = n_.of(index);
            const Number open = 0 < n_.of(state[0]);
            sweep(trial, j, active);
            const Number own = n_.fold((1 < j).as(Type::I32), {n_.real(INFINITY)}, [&](Number, const auto&) {
                return kernel::Numbers::List{errorOf(j)};
            })[0];
            const Number columns = j.as(Type::F64);
            const Number before = n_.of(state[2]);
            const Number rough = (0 < n_.of(state[3])) | ((2 < j) & (before < own * leastGainOfAColumn));
            const Number error = select(rough, larger(own, before) * columns * columns,
                                        larger(own, before * (1 / mostGainOfAColumn)));
            const Number passes = open & (firstTrustedColumn - 1 < j) & (error <= trial.allowed);
            n_.ifAny(passes, [&] { advance(passes); });

            const Number factor = error.apply(kernel::Op::Pow, -1 / (columns * 2 - 1)) * safety;
            // A step that passes early could be as much longer as the next column costs more.
            const Number early =
                select(j < aim_, (columns + 1) * (columns + 1) / (columns * columns), n_.real(1));
            const Number counts = open & (j < aim_ + 1);
            const Number stays = open & !passes;
            return kernel::Builder::Iteration{{stays.as(Type::F64),
                                               select(counts, factor * early, n_.of(state[1])), own,
                                               rough.as(Type::F64)},
                                              stays.apply(kernel::Op::Any)};
        };
        const auto last =
            b_.loop(b_.i32(aim_ + 2), {active.as(Type::F64), n_.real(1), n_.real(0), n_.real(0)}, column);
        const Number failed = 0 < n_.of(last[0]);
        const Number passed = active & !failed;
        const Number factor = smaller(larger(n_.real(mostShrinking), n_.of(last[1])), n_.real(mostGrowth));
        // One that the end has cut short says little about a longer one.
        const Number next = select(passed & ends, larger(length * factor, wanted), length * factor);
        n_.set(FlowKernel::NextStep, select(active, next, field(FlowKernel::NextStep)));
        n_.set(FlowKernel::Covered, select(passed, reached, covered));
        const Number time = select(passed, abs(length * span), field(FlowKernel::LastStep));
        n_.set(FlowKernel::LastStep, time);
        n_.set(FlowKernel::Longest, larger(field(FlowKernel::Longest), time));
        const Number steps = field(FlowKernel::Steps) + active.as(Type::F64);
        n_.set(FlowKernel::Steps, steps);
        stopIf(isActive() & (static_cast<double>(flow_.tolerance.steps) - 1 < steps), FlowStop::OutOfSteps);
        stopIf(failed & isShortest, FlowStop::Stuck);
        stopIf(failed & isShortest & !(n_.of(last[2]) < INFINITY), FlowStop::NotFinite);
    }

    // Column 0 is f at the start. The others keep z - y for the two latest midpoints z, and then extrapolate.
    void sweep(const Trial& trial, Number j, Number active)
    {
        const Number isFirst = j < 1;
        const Number count = select(isFirst, n_.index(1), j * 2);
        const Number share = select(isFirst, n_.real(0), 1 / count.as(Type::F64));
        const Number h = trial.pace * share;
        n_.each(size_, [&](Number at, std::int64_t k) {
            const Number move = select(isFirst, n_.real(0), h * n_.get(firstSlope_ + k, at));
            n_.set(moves_ + k, at, n_.real(0));
            n_.set(moves_ + size_ + k, at, move);
            n_.set(point_ + k, at, n_.get(y_ + k, at) + move);
        });
        const Number twice = h * 2;
        n_.repeat(count, [&](Number m) {
            evaluate(fma(trial.length * share, m.as(Type::F64) + 1, trial.covered));
            const Number older = (m & n_.index(1)) * static_cast<double>(size_);
            n_.each(size_, [&](Number at, std::int64_t k) {
                const Number move = fma(twice, n_.get(slope_ + k, at), n_.get(moves_ + k, at + older));
                n_.set(moves_ + k, at + older, move);
                n_.set(point_ + k, at, n_.get(y_ + k, at) + move);
            });
        });
        b_.switchOn(isFirst.as(Type::I32), 2,
                    [&](int first) { first ? keepFirstSlope(active) : extrapolate(j, h); });
    }

    void evaluate(Number covered)
    {
        const auto components = static_cast<int>(flow_.degrees.size());
        const std::vector<Polynomial> results = expander_.expand([&](const Node& node) {
            if (node.index == Flow::Covered)
                return expander_.algebra().constant(expander_.numbers().make(Scalars::varying(covered)));
            const std::int64_t place = result_.places[node.index];
            return expander_.stored(node.index < components ? place : place - y_ + point_, node.degree);
        });
        for (int k = 0; k < std::ssize(results); ++k)
            expander_.algebra().parts().store(results[k], k < flow_.components() ? slopes_.order : 0,
                                              slope_ + std::int64_t{k} * each_);
    }

    void keepFirstSlope(Number active)
    {
        if (branches_) {
            const Number taken = n_.get(slope_ + size_);
            const Number changed = active & !equals(taken, field(FlowKernel::Branches));
            n_.ifAny(changed, [&] { stopIf(changed & hasJumped(), FlowStop::Switches); });
            n_.set(FlowKernel::Branches, select(active, taken, field(FlowKernel::Branches)));
        }
        n_.each(size_, [&](Number at, std::int64_t k) {
            n_.set(firstSlope_ + k, at, select(active, n_.get(slope_ + k, at), n_.get(firstSlope_ + k, at)));
        });
    }

    // Where a degree of f jumps at a time that moves with u, the next degree of y would jump too, which the
    // steps know nothing of. They pass a jump only by becoming very short, and f changes more than that
    // explains.
    Number hasJumped()
    {
        constexpr double veryShort = 1e-3;
        constexpr double smoothChange = 30;
        const Number longest = field(FlowKernel::Longest);
        const Number shortness = field(FlowKernel::LastStep) / longest;
        const Number pace =
            flow_.degrees[Flow::Length] > 0 ? longest / abs(n_.get(result_.places[Flow::Length])) : longest;
        const auto change = [&](Number at) { return (n_.get(slope_, at) - n_.get(firstSlope_, at)) * pace; };
        const auto size = [&](Number at) {
            return larger(abs(n_.get(y_, at)), abs(n_.get(slope_, at) * pace));
        };
        const Number ofAll = worstRatio(flow_.components(), slopes_.order, change, size, 1);
        const Number ofFirst = worstRatio(flow_.differentiated, slopes_.order + 1, change, size, 1);
        return (shortness < veryShort) & (shortness * smoothChange < larger(ofAll, ofFirst));
    }

    // Gragg's smoothing also brings in f at the step's end, where a jump could else hide.
    void extrapolate(Number j, Number h)
    {
        const auto stride = static_cast<double>(size_);
        n_.each(size_, [&](Number at, std::int64_t k) {
            const Number both = n_.get(moves_ + k, at) + n_.get(moves_ + size_ + k, at);
            n_.set(point_ + k, at, (both - h * n_.get(slope_ + k, at)) * 0.5);
        });
        n_.repeat(j - 1, [&](Number level) {
            const Number weight = n_.of(b_.load(weights_, (j - 1) * aim_ + level));
            n_.each(size_, [&](Number at, std::int64_t k) {
                const Number finer = n_.get(point_ + k, at);
                const Number coarser = n_.get(table_ + k, at + level * stride);
                n_.set(table_ + k, at + level * stride, finer);
                n_.set(point_ + k, at, fma(weight, finer - coarser, finer));
            });
        });
        n_.each(size_, [&](Number at, std::int64_t k) {
            n_.set(table_ + k, at + (j - 1) * stride, n_.get(point_ + k, at));
        });
    }

    // As a share of the tolerance, in the worst degree of the worst component.
    Number errorOf(Number j)
    {
        const Number before = (j - 2) * static_cast<double>(size_);
        return worstRatio(
            flow_.components(), slopes_.order + 1,
            [&](Number at) { return n_.get(point_, at) - n_.get(table_, at + before); },
            [&](Number at) {
                const Number y = n_.get(y_, at);
                return larger(abs(y), abs(y + n_.get(point_, at)));
            },
            flow_.tolerance.relative);
    }

    // The largest difference in a part over its largest size, as the tolerance weighs that. It is NaN unless
    // all the differences are finite.
    Number worstRatio(int components, int degrees, const std::function<Number(Number)>& difference,
                      const std::function<Number(Number)>& size, double relative)
    {
        using List = kernel::Numbers::List;
        const double absolute = std::max(flow_.tolerance.absolute, std::numeric_limits<double>::min());
        const Number zero = n_.real(0);
        const auto ofAPart = [&](Number which, const List& soFar) {
            const Number degree = which / n_.index(components);
            const Number start = n_.of(b_.load(starts_, degree));
            const Number count = n_.of(b_.load(starts_, degree, 1)) - start;
            const Number first = (which - degree * components) * each_ + start;
            const List part = n_.fold(count, {zero, zero, soFar[1]}, [&](Number k, const List& own) {
                const Number d = difference(first + k);
                return List{larger(own[0], abs(d)), larger(own[1], size(first + k)), fma(d, zero, own[2])};
            });
            return List{larger(soFar[0], part[0] / (part[1] * relative + absolute)),
                        fma(part[1], zero, part[2])};
        };
        const List all = n_.share(n_.index(std::int64_t{components} * degrees), {zero, zero},
                                  {kernel::Folding::Maximum, kernel::Folding::Sum}, ofAPart);
        return all[0] + all[1];
    }

    void advance(Number passes)
    {
        n_.each(size_, [&](Number at, std::int64_t k) {
            const Number y = n_.get(y_ + k, at);
            n_.set(y_ + k, at, select(passes, y + n_.get(point_ + k, at), y));
        });
    }

    const Flow& flow_;
    const Problem& slopes_;
    PlannerSettings settings_;
    kernel::Builder b_;
    Expander expander_;
    kernel::Numbers n_;
    int each_;          // coefficients of a component
    std::int64_t size_; // of them all
    int aim_;
    bool branches_;
    FlowKernel result_;
    kernel::BufferId weights_;
    kernel::BufferId starts_;

    // Places in scratch.
    std::int64_t y_;
    std::int64_t firstSlope_;
    std::int64_t point_; // where f is taken, and after a column the best estimate of the step's move
    std::int64_t slope_;
    std::int64_t moves_;
    std::int64_t table_; // the latest row of the extrapolation
};

} // namespace

FlowKernel buildFlowKernel(const Flow& flow, const CodeBudget& budget, const Progress& progress)
{
    const Problem slopes = withBranches(flow);
    FlowKernel written;
    inBestLayout(slopes, budget, flow.components(), true,
                 [&](Layout layout) { written = FlowWriter(flow, slopes, budget, layout, progress).run(); });
    return written;
}

} // namespace tessera::series
