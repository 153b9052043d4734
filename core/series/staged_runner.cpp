// The stagedRunner() of runner.h, and the functions of stage.h.

#include "core/base/finite.h"
#include "core/base/host_array.h"
#include "core/device/registry.h"
#include "core/series/monomials.h"
#include "core/series/runner.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tessera::series {
namespace {

// The rows that are under way, and what the stages have made of them so far.
struct Block {
    Rows rows;
    std::size_t capacity = 1;
    int variables = 1;
    int outputSize = 1;                        // of a series in the problem's own variables
    std::map<int, std::vector<double>> givens; // by index, those that something needs
    std::map<std::size_t, Hazard> failed;
    std::set<std::size_t> redone;
    Timings timings;

    // A coefficient of a Given node. It is zero in any variable past the problem's own.
    Rows::Column columnOf(const Node& node, std::vector<int> powers) const
    {
        static constexpr double zero = 0;
        if (std::any_of(powers.begin() + std::min<std::ptrdiff_t>(variables, std::ssize(powers)),
                        powers.end(), std::identity()))
            return {&zero, 0};
        powers.resize(variables);
        const auto [first, stride] = seriesOf(node);
        return {first + series::columnOf(powers), stride};
    }

    Rows::Column seriesOf(const Node& node) const
    {
        return {givens.at(node.index).data(), static_cast<std::size_t>(node.dependsOnU ? outputSize : 1)};
    }
};

// Works out the series of some nodes, one after another in each row. Those that are simply inputs are copied.
class Gatherer {
public:
    // In a `compact` row, a node that is free of u takes one number.
    Gatherer(Problem problem, bool compact, Block& block, const Workplace& place)
        : problem_(std::move(problem)), block_(block), place_(place),
          size_(seriesSize(problem_.variables, problem_.order))
    {
        for (const NodeId id : problem_.results) {
            const bool plain = compact && !problem_.graph[id].dependsOnU;
            (isCopied(id) ? copied_ : plain ? numbers_.entries : series_.entries).push_back({id, width_});
            width_ += plain ? 1 : size_;
        }
        values_.resize(block.capacity * width_);
        prepare(numbers_, 0);
        prepare(series_, problem_.order);
    }

    std::size_t width() const { return width_; }

    const double* run()
    {
        const Stopwatch watch;
        for (const auto& [id, place] : copied_)
            copy(problem_.graph[id], values_.data() + place);
        block_.timings.compute += watch.seconds();
        compute(numbers_);
        compute(series_);
        return values_.data();
    }

private:
    struct Entry {
        NodeId id;
        std::size_t place;
    };

    // Nodes that share a kernel.
    struct Computed {
        std::vector<Entry> entries;
        std::shared_ptr<Problem> problem;
        std::vector<Rows::Column> givenColumns;
        Rows rows;
        std::unique_ptr<Runner> runner;
    };

    // In a row of derivatives, only a kernel multiplies by the factorials.
    bool isCopied(NodeId id) const
    {
        using enum Node::Kind;
        const Node& node = problem_.graph[id];
        if (node.kind == Variable)
            return isCopied(node.operands[0]);
        return node.value || node.kind == Column || node.kind == Coordinate ||
               (node.kind == Given && !problem_.derivatives && problem_.variables == block_.variables);
    }

    // What it leaves out stays zero.
    void copy(const Node& node, double* target) const
    {
        using enum Node::Kind;
        const auto fill = [&](std::size_t k, const Rows::Column& column) {
            for (std::size_t row = 0; row < block_.rows.count; ++row)
                target[row * width_ + k] = column[row];
        };
        constexpr double one = 1;
        if (node.value) {
            fill(0, {&*node.value, 0});
        } else if (node.kind == Column) {
            fill(0, block_.rows.columns[node.index]);
        } else if (node.kind == Coordinate) {
            fill(0, {block_.rows.coordinates + node.index, problem_.shape.coordinates()});
        } else if (node.kind == Variable) {
            copy(problem_.graph[node.operands[0]], target);
            if (problem_.order > 0)
                fill(1 + node.index, {&one, 0});
        } else {
            const auto [first, stride] = block_.seriesOf(node);
            for (std::size_t row = 0; row < block_.rows.count; ++row)
                std::copy_n(first + row * stride, std::min(stride, size_), target + row * width_);
        }
    }

    void prepare(Computed& part, int order)
    {
        if (part.entries.empty())
            return;
        const Stopwatch watch;
        Problem& own = *(part.problem = std::make_shared<Problem>(problem_));
        own.order = order;
        own.results.clear();
        for (const Entry& entry : part.entries)
            own.results.push_back(entry.id);
        for (const NodeId id : own.graph.nodesFor(own.results, 0))
            if (const Node& node = own.graph[id]; node.kind == Node::Kind::Given)
                for (std::vector<int>& powers : exponents(own.variables, std::min(node.degree, order)))
                    part.givenColumns.push_back(block_.columnOf(node, std::move(powers)));
        Device& device = *place_.device;
        Plan plan = makePlan(part.problem, part.rows, device.info().budget, place_.progress);
        part.runner = kernelRunner(std::make_shared<Prepared>(std::move(plan), device), part.rows, place_,
                                   block_.capacity);
        block_.timings.compile += watch.seconds();
    }

    void compute(Computed& part)
    {
        if (!part.runner)
            return;
        part.rows = block_.rows;
        part.rows.columns.insert(part.rows.columns.end(), part.givenColumns.begin(), part.givenColumns.end());
        const std::size_t size = seriesSize(part.problem->variables, part.problem->order);
        const Timings spent =
            part.runner->run(0, part.rows.count, [&](const Chunk& chunk, const Repairs& repairs) {
                place_.progress.check();
                const auto* next = static_cast<const double*>(chunk.rows);
                for (std::size_t row = chunk.first; row < chunk.first + chunk.count; ++row)
                    for (const Entry& entry : part.entries) {
                        std::copy_n(next, size, values_.data() + row * width_ + entry.place);
                        next += size;
                    }
                for (const std::size_t row : repairs.failed)
                    block_.failed.try_emplace(row, *repairs.firstHazard);
                block_.redone.insert(repairs.redone.begin(), repairs.redone.end());
            });
        block_.timings += spent;
    }

    Problem problem_;
    Block& block_;
    const Workplace& place_;
    std::size_t size_;
    std::size_t width_ = 0;
    std::vector<Entry> copied_;
    Computed numbers_;
    Computed series_;
    std::vector<double> values_;
};

// Stages work in f64, whatever the precision of the result.
class StagedRunner final : public Runner {
public:
    StagedRunner(std::shared_ptr<const Problem> problem, const Rows& rows, const Workplace& place,
                 std::size_t most, void* whole)
        : problem_(std::move(problem)), rows_(rows),
          place_{deviceWithF64(place.device), place.threads, place.progress}, whole_(whole)
    {
        block_.variables = problem_->variables;
        block_.outputSize = seriesSize(problem_->variables, problem_->order);
        const std::vector<const Stage*> needed = findNeeded();
        makeRoom(needed, most);
        for (const Stage* stage : needed) {
            auto inputs = std::make_unique<Gatherer>(
                problemFor(stage->inputs, stage->variables, stage->order, false), true, block_, place_);
            const Stopwatch watch;
            steps_.push_back({stage, std::move(inputs), stage->prepare(place_)});
            block_.timings.compile += watch.seconds();
        }
        results_.emplace(
            problemFor(problem_->results, problem_->variables, problem_->order, problem_->derivatives), false,
            block_, place_);
    }

    Timings run(std::size_t first, std::size_t count, const Consumer& consume) override
    {
        for (std::size_t start = first; start < first + count; start += block_.capacity) {
            select(start, std::min(block_.capacity, first + count - start));
            for (const auto& [stage, inputs, work] : steps_)
                work({block_.rows.count, inputs->run(), inputs->width(), outputsOf(*stage), block_.failed,
                      block_.timings});
            const double* results = results_->run();
            withRealType(problem_->precision,
                         [&]<class Real>(Real) { deliver<Real>(start, results, consume); });
        }
        return std::exchange(block_.timings, {});
    }

private:
    struct Step {
        const Stage* stage;
        std::unique_ptr<Gatherer> inputs;
        Stage::Work work;
    };

    // The stages whose results count, in their order.
    std::vector<const Stage*> findNeeded()
    {
        const auto need = [&](const std::vector<NodeId>& roots) {
            for (const NodeId id : problem_->graph.nodesFor(roots, 0))
                if (const Node& node = problem_->graph[id]; node.kind == Node::Kind::Given)
                    widths_[node.index] = node.dependsOnU ? block_.outputSize : 1;
        };
        need(problem_->results);
        std::vector<const Stage*> needed;
        for (std::size_t k = problem_->stages.size(); k-- > 0;) {
            const Stage& stage = *problem_->stages[k];
            if (widths_.lower_bound(stage.firstOutput) ==
                widths_.lower_bound(stage.firstOutput + stage.outputs))
                continue;
            needed.insert(needed.begin(), &stage);
            need(stage.inputs);
        }
        return needed;
    }

    void makeRoom(const std::vector<const Stage*>& needed, std::size_t most)
    {
        std::size_t numbers = problem_->results.size() * block_.outputSize;
        for (const auto& entry : widths_)
            numbers += entry.second;
        for (const Stage* stage : needed)
            for (const NodeId id : stage->inputs)
                numbers += problem_->graph[id].dependsOnU ? seriesSize(stage->variables, stage->order) : 1;
        block_.capacity = rowsInABlock(place_.device->info(), place_.threads, numbers, most);
        requireHostMemory(DType::F64,
                          {static_cast<std::int64_t>(block_.capacity), static_cast<std::int64_t>(numbers)});
        for (const auto& [index, width] : widths_)
            block_.givens[index].resize(block_.capacity * width);
    }

    Problem problemFor(std::vector<NodeId> results, int variables, int order, bool derivatives) const
    {
        Problem own = *problem_;
        own.results = std::move(results);
        own.variables = variables;
        own.order = order;
        own.derivatives = derivatives;
        own.precision = Type::F64;
        return own;
    }

    void select(std::size_t start, std::size_t count)
    {
        block_.rows = {count, rows_.coordinates + start * problem_->shape.coordinates()};
        for (const Rows::Column& column : rows_.columns)
            block_.rows.columns.push_back({column.first + start * column.stride, column.stride});
        block_.failed.clear();
        block_.redone.clear();
    }

    std::vector<StageRows::Output> outputsOf(const Stage& stage)
    {
        std::vector<StageRows::Output> outputs(stage.outputs);
        for (int k = 0; k < stage.outputs; ++k)
            if (const auto found = block_.givens.find(stage.firstOutput + k); found != block_.givens.end())
                outputs[k] = {found->second.data(), found->second.size() / block_.capacity};
        return outputs;
    }

    template <class Real>
    void deliver(std::size_t start, const double* results, const Consumer& consume)
    {
        const Stopwatch watch;
        const std::size_t width = results_->width();
        const std::size_t count = block_.rows.count;
        std::vector<Real> own(whole_ ? 0 : count * width);
        Real* rows = whole_ ? static_cast<Real*>(whole_) + start * width : own.data();
        std::copy_n(results, count * width, rows);
        Repairs repairs;
        for (const std::size_t row : block_.redone)
            repairs.redone.push_back(start + row);
        for (std::size_t row = 0; row < count; ++row) {
            const std::span<Real> numbers(rows + row * width, width);
            if (block_.failed.contains(row)) {
                std::ranges::fill(numbers, NAN);
                repairs.failed.push_back(start + row);
            } else if (!allFinite(std::span<const Real>(numbers))) {
                repairs.notFinite.push_back(start + row);
            }
        }
        if (!block_.failed.empty())
            repairs.firstHazard = block_.failed.begin()->second;
        block_.timings.compute += watch.seconds();
        consume({start, count, rows}, repairs);
    }

    std::shared_ptr<const Problem> problem_;
    const Rows& rows_;
    Workplace place_;
    void* whole_;
    std::map<int, int> widths_; // of the Given nodes that something needs, by index
    Block block_;
    std::vector<Step> steps_;
    std::optional<Gatherer> results_;
};

} // namespace

std::shared_ptr<Device> deviceWithF64(std::shared_ptr<Device> device)
{
    return device->info().supportsF64 ? std::move(device) : DeviceRegistry().open("cpu");
}

std::size_t rowsInABlock(const DeviceInfo& device, int threads, std::size_t numbers, std::size_t rows)
{
    constexpr std::size_t together = 16; // rows that fill a thread's vectors
    const std::size_t cores = threadCount(threads);
    const std::size_t room = device.gpu ? std::size_t{1} << 25 : cores << 17;
    return std::clamp<std::size_t>(rows, 1, std::max(cores, room / numbers / together) * together);
}

std::unique_ptr<Runner> stagedRunner(std::shared_ptr<const Problem> problem, const Rows& rows,
                                     const Workplace& place, std::size_t most, void* whole)
{
    return std::make_unique<StagedRunner>(std::move(problem), rows, place, most, whole);
}

} // namespace tessera::series
