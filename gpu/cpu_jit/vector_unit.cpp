#include "gpu/cpu_jit/vector_unit.h"

#include "gpu/cpu_jit/staged_calls.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::cpu_jit {

VectorUnit VectorUnit::of(const std::string& triple, const std::string& features)
{
    const auto has = [&](const std::string& name) {
        return (features + ",").find("+" + name + ",") != std::string::npos;
    };
    if (triple.starts_with("aarch64"))
        return {16, "finz", "advsimd"};
    if (has("avx512f"))
        return {64, "finz", "avx512f"};
    if (has("avx2") && has("fma"))
        return {32, "finz", "avx2"};
    if (has("avx"))
        return {32, "cinz", "avx"};
    return {16, "cinz", "sse2"};
}

int VectorUnit::lanes(const kernel::Kernel& kernel) const
{
    return bytes / (kernel.uses(Type::F64) ? 8 : 4);
}

int VectorUnit::ways(const kernel::Kernel& kernel) const
{
    constexpr std::size_t longest = 200; // a longer kernel has enough independent work of its own
    constexpr int itemsInALoop = 16;
    const auto has = [&](kernel::Op op) {
        return std::any_of(kernel.instructions.begin(), kernel.instructions.end(),
                           [&](const kernel::Instruction& i) { return i.op == op; });
    };
    // The end of a loop whose length comes from a table is often mispredicted, so many items share it.
    const auto readsItsLength = [&](const kernel::Instruction& i) {
        return i.op == kernel::Op::Loop && i.uniform && kernel[i.operands[0]].op == kernel::Op::Sub &&
               kernel[kernel[i.operands[0]].operands[0]].op == kernel::Op::Load;
    };
    if (!has(kernel::Op::Switch) && std::ranges::any_of(kernel.instructions, readsItsLength))
        return std::clamp(itemsInALoop / lanes(kernel), 1, 4);
    // Nor is a number that is the same for all items worth loading for one vector.
    const auto isSharedLoad = [](const kernel::Instruction& i) {
        return i.op == kernel::Op::Load && i.uniform;
    };
    if (kernel.widthParameter >= 0 && kernel.scratchSize == 0 && has(kernel::Op::Loop) &&
        kernel.instructions.size() > longest &&
        3 * std::ranges::count_if(kernel.instructions, isSharedLoad) > std::ssize(kernel.instructions))
        return 2;
    if (kernel.widthParameter < 0 || kernel.scratchSize > 0 || kernel.instructions.size() > longest)
        return 1;
    return std::clamp(itemsInALoop / lanes(kernel), 1, has(kernel::Op::Loop) ? 4 : 2);
}

int VectorUnit::turns(const kernel::Kernel& kernel) const
{
    constexpr std::size_t heldDecoded = 4000;
    constexpr std::int64_t cacheBytes = 384 << 10; // most of a core's second level
    constexpr std::int64_t mostTurns = 8;
    if (kernel.serial || kernel.widthParameter >= 0 || kernel.instructions.size() <= heldDecoded ||
        stagesOf(kernel).size() == 1)
        return 1;
    return static_cast<int>(
        std::clamp(cacheBytes / (bytes * kernel.scratchSize + 1), std::int64_t{1}, mostTurns));
}

std::string VectorUnit::functionName(kernel::Op op, Type type) const
{
    return fmt::format("Sleef_{}_{}{}{}_u10{}", sleefFamily, kernel::functionName(op),
                       type == Type::F32 ? 'f' : 'd', bytes / sizeOf(type), sleefSuffix);
}

} // namespace tessera::cpu_jit
