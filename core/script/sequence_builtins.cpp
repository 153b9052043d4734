// Python's own functions of lists.

#include "core/array/ops/elementwise.h"
#include "core/array/ops/views.h"
#include "core/script/builtins.h"
#include "core/script/operators.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

Value listOf(std::int64_t count, const std::function<Value(std::int64_t)>& item)
{
    constexpr std::int64_t most = 10'000'000;
    if (count > most)
        throw LimitError(fmt::format("a list of {} items is past the limit of {}", count, most),
                         "Use arange, or a loop over range.");
    std::vector<Value> items;
    items.reserve(count);
    for (std::int64_t k = 0; k < count; ++k)
        items.push_back(item(k));
    return Value(std::move(items));
}

Value zipped(const Values& a)
{
    const Values& lists = a[0].list()->items;
    std::int64_t shortest = lists.empty() ? 0 : INT64_MAX;
    for (const Value& list : lists)
        shortest = std::min(shortest, lengthOf(list));
    return listOf(shortest, [&](std::int64_t k) {
        Values row;
        for (const Value& list : lists)
            row.push_back(itemOf(list, k));
        return Value(std::move(row), true);
    });
}

Value itemsOf(const Value& x)
{
    return listOf(lengthOf(x), [&](std::int64_t k) { return itemOf(x, k); });
}

} // namespace

std::vector<Builtin> sequenceBuiltins()
{
    std::vector<Builtin> table;
    table.emplace_back("range(*bounds)", [](const Values& a) {
        const lang::Range range = lang::Range::of(a[0].integers());
        return listOf(range.count, [&](std::int64_t k) { return Array(range[k]); });
    });
    table.emplace_back("enumerate(items, start=0)", [](const Values& a) {
        return listOf(lengthOf(a[0]), [&](std::int64_t k) {
            return Value({a[1].array() + k, itemOf(a[0], k)}, true);
        });
    });
    table.emplace_back("zip(*lists)", zipped);
    table.emplace_back("reversed(items)", [](const Values& a) {
        return listOf(lengthOf(a[0]), [&](std::int64_t k) { return itemOf(a[0], -1 - k); });
    });
    for (const std::string name : {"list", "tolist"})
        table.emplace_back(name + "(items)", [](const Values& a) { return itemsOf(a[0]); });
    table.emplace_back("tuple(items)",
                       [](const Values& a) { return Value(itemsOf(a[0]).list()->items, true); });
    table.emplace_back("copy(x)", [](const Values& a) { return a[0]; });
    table.emplace_back("item(x)", [](const Values& a) { return reshape(a[0].array(), {}); });
    return table;
}

} // namespace tessera::array
