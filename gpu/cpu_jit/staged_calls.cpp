#include "gpu/cpu_jit/staged_calls.h"

#include <algorithm>
#include <utility>

namespace tessera::cpu_jit {
namespace {

using kernel::Instruction;
using kernel::Op;
using kernel::Value;

template <class Visit>
void forEachWithin(const kernel::Kernel& kernel, const kernel::Region& region, Visit& visit)
{
    for (const Value value : region) {
        visit(value);
        for (const kernel::Region& inner : kernel[value].regions)
            forEachWithin(kernel, inner, visit);
    }
}

bool isCallLoop(const kernel::Kernel& kernel, const Instruction& loop)
{
    if (loop.op != Op::Loop || !loop.uniform || loop.operands.size() > 2)
        return false;
    const kernel::Region& body = loop.regions[0];
    const Instruction& last = kernel[body.back()];
    const auto isShared = [&](Value v) {
        const Instruction& i = kernel[v];
        return i.uniform &&
               (i.op == Op::Index || i.op == Op::Load || (isArithmetic(i.op) && i.op != Op::Any));
    };
    bool result = last.op == Op::Switch && std::all_of(body.begin(), body.end() - 1, isShared);
    auto visit = [&](Value value) {
        const Instruction& i = kernel[value];
        result =
            result &&
            (i.uniform || isArithmetic(i.op) || i.op == Op::ScratchLoad || i.op == Op::ScratchStore) &&
            std::ranges::all_of(i.operands, [&](Value v) { return kernel[v].uniform || v.id > body[0].id; });
    };
    for (const kernel::Region& call : last.regions)
        forEachWithin(kernel, call, visit);
    return result;
}

void divide(const kernel::Kernel& kernel, const kernel::Region& region, std::vector<Stage>& stages)
{
    for (const Value value : region) {
        if (kernel[value].op == Op::Scope) {
            divide(kernel, kernel[value].regions[0], stages);
        } else if (isCallLoop(kernel, kernel[value])) {
            stages.push_back({{value}, true});
            stages.emplace_back();
        } else {
            stages.back().values.push_back(value);
        }
    }
}

} // namespace

std::vector<Stage> stagesOf(const kernel::Kernel& kernel)
{
    std::vector<Stage> stages(1);
    divide(kernel, kernel.body, stages);
    std::vector<int> origins(kernel.instructions.size(), -1);
    std::vector<int> lastTaken(kernel.instructions.size(), -1);
    for (int k = 0; k < std::ssize(stages); ++k) {
        auto visit = [&](Value value) {
            origins[value.id] = k;
            for (const Value operand : kernel[value].operands) {
                const int origin = origins[operand.id];
                if (origin < 0 || origin == k || kernel[operand].uniform || lastTaken[operand.id] == k)
                    continue;
                if (std::exchange(lastTaken[operand.id], k) < 0)
                    stages[origin].kept.push_back(operand);
                stages[k].taken.push_back(operand);
            }
        };
        forEachWithin(kernel, stages[k].values, visit);
    }
    return stages;
}

} // namespace tessera::cpu_jit
