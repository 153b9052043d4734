#include "core/kernel/row_order.h"

#include <algorithm>

namespace tessera::kernel {
namespace {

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

    Region run() &&
    {
        for (const Value column : kernel_[store_].operands)
            placeWithOperands(column);
        for (const bool stores : {false, true})
            for (const Value value : kernel_.body)
                if (isStore(kernel_[value].op) == stores)
                    placeWithOperands(value);
        return std::move(order_);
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
            order_.push_back(value);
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
    Region order_;
};

} // namespace

Value longRowOf(const Kernel& kernel, int columns)
{
    const auto isStraight = [](const Instruction& i) { return i.regions.empty(); };
    if (kernel.serial || kernel.scratchSize > 0 || !std::ranges::all_of(kernel.instructions, isStraight))
        return {};
    const auto found = std::ranges::find_if(kernel.body, [&](Value value) {
        return kernel[value].op == Op::StoreRow && std::ssize(kernel[value].operands) > columns;
    });
    return found == kernel.body.end() ? Value() : *found;
}

Region orderedByColumns(const Kernel& kernel, Value store)
{
    return ColumnOrder(kernel, store).run();
}

} // namespace tessera::kernel
