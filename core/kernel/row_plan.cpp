#include "core/kernel/row_plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace tessera::kernel {
namespace {

using enum RowPlan::Step::Kind;

// What the first column needs, then what the second needs, and so on. Whatever no column needs comes as soon
// as its operands are there, and the stores come last.
class ColumnOrder {
public:
    ColumnOrder(const Kernel& kernel, Value store)
        : kernel_(kernel), store_(store), placed_(kernel.instructions.size()), needed_(placed_.size()),
          users_(placed_.size())
    {
        for (const Value column : kernel[store].operands)
            needed_[column.id] = true;
        for (auto value = kernel.body.rbegin(); value != kernel.body.rend(); ++value)
            for (const Value operand : kernel[*value].operands) {
                if (needed_[value->id])
                    needed_[operand.id] = true;
                else if (!isStore(kernel[*value].op))
                    users_[operand.id].push_back(*value);
            }
    }

    std::vector<RowPlan::Step> run(const std::vector<std::int32_t>& order) &&
    {
        const std::vector<Value>& columns = kernel_[store_].operands;
        for (int k = 0; k < std::ssize(columns); ++k) {
            const Value column = columns[order.empty() ? k : order[k]];
            placeWithOperands(column);
            steps_.push_back({Stage, column, k});
        }
        for (const bool stores : {false, true})
            for (const Value value : kernel_.body)
                if (isStore(kernel_[value].op) == stores && value != store_)
                    placeWithOperands(value);
        return std::move(steps_);
    }

private:
    bool isPlaced(Value value) const { return placed_[value.id] || kernel_[value].op == Op::Constant; }

    // A value that no column needs and that does not come from one that is needed, such as a table's entry,
    // holds nothing up.
    bool isWithinReach(Value value) const
    {
        const auto placed = [&](Value x) { return isPlaced(x); };
        return isPlaced(value) ||
               (!needed_[value.id] && std::ranges::all_of(kernel_[value].operands, placed));
    }

    void placeWithOperands(Value wanted)
    {
        for (std::vector pending{wanted}; !pending.empty();) {
            const Value value = pending.back();
            const std::vector<Value>& operands = kernel_[value].operands;
            const auto missing = std::ranges::find_if(operands, [&](Value x) { return !isPlaced(x); });
            if (missing != operands.end()) {
                pending.push_back(*missing);
                continue;
            }
            pending.pop_back();
            if (isPlaced(value))
                continue;
            placed_[value.id] = true;
            steps_.push_back({Compute, value});
            for (const Value user : users_[value.id])
                if (std::ranges::all_of(kernel_[user].operands, [&](Value x) { return isWithinReach(x); }))
                    pending.push_back(user);
        }
    }

    const Kernel& kernel_;
    Value store_;
    std::vector<bool> placed_;
    std::vector<bool> needed_;              // by a column
    std::vector<std::vector<Value>> users_; // of each value, that no column needs
    std::vector<RowPlan::Step> steps_;
};

// Keeps the values of the row's type within the registers, by saving the one that is needed last.
class Spiller {
public:
    Spiller(const Kernel& kernel, RowPlan plan, int mostSlots)
        : kernel_(kernel), plan_(std::move(plan)), type_(kernel[plan_.store].type), mostSlots_(mostSlots),
          uses_(kernel.instructions.size())
    {
        for (int time = static_cast<int>(plan_.steps.size()); time-- > 0;)
            for (const Value operand : operandsOf(plan_.steps[time]))
                uses_[operand.id].push_back(time);
    }

    RowPlan run() &&
    {
        constexpr std::size_t registerBytes = 800; // of 1,020, since addresses and conditions need some too
        for (const RowPlan::Step& step : std::exchange(plan_.steps, {})) {
            const std::vector<Value> operands = operandsOf(step);
            for (const Value operand : operands)
                if (held_.erase({uses_[operand.id].back(), operand.id}) == 0)
                    plan_.steps.push_back({Restore, operand, slots_.at(operand.id)});
            plan_.steps.push_back(step);
            for (const Value operand : operands) {
                uses_[operand.id].pop_back();
                holdIfNeeded(operand);
            }
            if (step.kind == Compute)
                holdIfNeeded(step.value);
            while (held_.size() * sizeOf(type_) > registerBytes && evict())
                ;
        }
        return std::move(plan_);
    }

private:
    std::vector<Value> operandsOf(const RowPlan::Step& step) const
    {
        std::vector<Value> all = step.kind == Stage ? std::vector{step.value} : kernel_[step.value].operands;
        std::erase_if(all,
                      [&](Value x) { return kernel_[x].type != type_ || kernel_[x].op == Op::Constant; });
        std::ranges::sort(all, {}, &Value::id);
        all.erase(std::unique(all.begin(), all.end()), all.end());
        return all;
    }

    void holdIfNeeded(Value value)
    {
        if (!uses_[value.id].empty())
            held_.emplace(uses_[value.id].back(), value.id);
        else if (const auto saved = slots_.extract(value.id))
            free_.push_back(saved.mapped());
    }

    // False if there is no slot for it.
    bool evict()
    {
        const Value latest{held_.rbegin()->second};
        if (!slots_.contains(latest.id)) {
            if (free_.empty() && plan_.slots == mostSlots_)
                return false;
            if (free_.empty())
                free_.push_back(plan_.slots++);
            plan_.steps.push_back({Save, latest, slots_[latest.id] = free_.back()});
            free_.pop_back();
        }
        held_.erase(std::prev(held_.end()));
        return true;
    }

    const Kernel& kernel_;
    RowPlan plan_;
    Type type_;
    int mostSlots_;
    std::vector<std::vector<int>> uses_; // of each value that are still to come, the next last
    std::set<std::pair<int, int>> held_; // next uses and values
    std::map<int, int> slots_;           // by value
    std::vector<int> free_;
};

} // namespace

std::optional<RowPlan> planRow(const Kernel& kernel, int columns, std::size_t sharedBytes)
{
    const auto isStraight = [](const Instruction& i) { return i.regions.empty(); };
    if (kernel.serial || kernel.team > 1 || kernel.scratchSize > 0 ||
        !std::ranges::all_of(kernel.instructions, isStraight))
        return std::nullopt;
    const auto store = std::ranges::find_if(kernel.body, [&](Value value) {
        return kernel[value].op == Op::StoreRow && std::ssize(kernel[value].operands) > columns;
    });
    if (store == kernel.body.end())
        return std::nullopt;
    const auto inOrder = [&](const std::vector<std::int32_t>& order, std::size_t bytes) {
        const auto slots = static_cast<int>(bytes / sizeOf(kernel[*store].type));
        return Spiller(kernel, {*store, order, ColumnOrder(kernel, *store).run(order)}, slots).run();
    };
    // Columns from first to last are stored best, so another order must save slots.
    constexpr std::size_t plenty = 1 << 20;
    const bool advised = kernel.columnOrder.size() == kernel[*store].operands.size() &&
                         inOrder(kernel.columnOrder, plenty).slots < inOrder({}, plenty).slots;
    return inOrder(advised ? kernel.columnOrder : std::vector<std::int32_t>(), sharedBytes);
}

} // namespace tessera::kernel
