#include "core/kernel/simplify.h"

#include <utility>

namespace tessera::kernel {
namespace {

std::vector<bool> findLive(const Kernel& kernel)
{
    // An instruction needs its operands and its owner: the control around it, or a Variable's Loop.
    std::vector<Value> owner(kernel.instructions.size());
    std::vector<Value> next(owner.size()); // a Variable needs that too
    std::vector<Value> pending;
    for (Value value{0}; std::cmp_less(value.id, owner.size()); ++value.id) {
        const Instruction& i = kernel[value];
        if (isStore(i.op) || i.op == Op::Leave || i.op == Op::Repeat)
            pending.push_back(value);
        for (const Region& region : i.regions)
            for (const Value inner : region)
                if (!owner[inner.id])
                    owner[inner.id] = value;
        for (std::size_t k = 2; i.op == Op::Loop && k < i.operands.size(); k += 2) {
            owner[i.operands[k].id] = value;
            next[i.operands[k].id] = i.operands[k + 1];
        }
    }

    std::vector<bool> live(owner.size());
    while (!pending.empty()) {
        const Value value = pending.back();
        pending.pop_back();
        if (!value || live[value.id])
            continue;
        live[value.id] = true;
        const Instruction& i = kernel[value];
        pending.insert(pending.end(), i.operands.begin(),
                       i.op == Op::Loop ? i.operands.begin() + 2 : i.operands.end());
        pending.insert(pending.end(), {owner[value.id], next[value.id]});
        if (i.op == Op::Loop || i.op == Op::Each || i.op == Op::Spread)
            pending.push_back(i.regions[0].front());
    }
    return live;
}

} // namespace

void removeDeadCode(Kernel& kernel)
{
    const std::vector<bool> live = findLive(kernel);
    std::vector<Value> renamed(live.size());
    std::vector<Instruction> kept;
    for (std::size_t id = 0; id < live.size(); ++id)
        if (live[id]) {
            renamed[id] = {static_cast<std::int32_t>(kept.size())};
            kept.push_back(std::move(kernel.instructions[id]));
        }

    const auto rename = [&](std::vector<Value>& values) {
        for (Value& value : values)
            value = renamed[value.id];
        std::erase(values, Value{});
    };
    for (Instruction& i : kept) {
        for (std::size_t k = 2; i.op == Op::Loop && k < i.operands.size(); k += 2)
            if (!live[i.operands[k].id])
                i.operands[k + 1] = i.operands[k]; // so that both go
        rename(i.operands);
        for (Region& region : i.regions)
            rename(region);
    }
    rename(kernel.body);
    kernel.instructions = std::move(kept);
}

} // namespace tessera::kernel
