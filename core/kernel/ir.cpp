#include "core/kernel/ir.h"

#include <algorithm>

namespace tessera::kernel {

std::string_view functionName(Op op)
{
    constexpr std::string_view names[] = {
        "fabs", "sqrt",  "floor", "ceil",  "trunc",  "rint",   "exp",  "expm1", "log", "log1p", "sin",
        "cos",  "tan",   "sinh",  "cosh",  "tanh",   "asin",   "acos", "atan",  "erf", "log2",  "log10",
        "cbrt", "asinh", "acosh", "atanh", "lgamma", "tgamma", "pow",  "atan2", "fmod"};
    static_assert(std::size(names) == static_cast<int>(Op::Fmod) - static_cast<int>(Op::Abs) + 1);
    return names[static_cast<int>(op) - static_cast<int>(Op::Abs)];
}

bool Kernel::uses(Type type) const
{
    const auto matches = [&](const auto& entry) { return entry.type == type; };
    return std::any_of(instructions.begin(), instructions.end(), matches) ||
           std::any_of(parameters.begin(), parameters.end(), matches);
}

std::string Kernel::serialize() const
{
    std::string bytes;
    const auto put = [&](auto... fields) {
        (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
    };
    const auto putAll = [&](const std::vector<Value>& values) {
        put(values.size());
        for (const Value value : values)
            put(value.id);
    };
    put(serial, widthParameter, scratchType, scratchSize, team, farScratchSize, parameters.size(),
        instructions.size());
    for (const Parameter& p : parameters)
        put(p.kind, p.type, p.rowWidth);
    for (const Instruction& i : instructions) {
        put(i.op, i.type, i.uniform, i.parameter, i.offset, i.constant, i.regions.size());
        putAll(i.operands);
        std::for_each(i.regions.begin(), i.regions.end(), putAll);
    }
    putAll(body);
    for (const std::int32_t column : columnOrder)
        put(column);
    return bytes;
}

} // namespace tessera::kernel
