#include "core/script/leaves.h"

#include <algorithm>

namespace tessera::array {

bool holdsArrays(const Value& x)
{
    const auto isArray = [](const Value& item) {
        return item.list() ? holdsArrays(item) : item.as<Array>() && item.as<Array>()->rank() > 0;
    };
    return x.list() && (x.label() != 0 || x.isRagged() || std::ranges::any_of(x.list()->items, isArray));
}

bool isTuple(const Value& x)
{
    return x.list() && (x.label() != 0 || x.isRagged() || x.list()->tuple);
}

bool isTupleOfArrays(const Value& x)
{
    return isTuple(x) && holdsArrays(x);
}

void appendLeaves(const Value& x, Parting parts, Arrays& leaves)
{
    if (parts(x))
        for (const Value& item : x.list()->items)
            appendLeaves(item, parts, leaves);
    else
        leaves.push_back(x.array());
}

Value withLeaves(const Value& model, Parting parts, Arrays::const_iterator& next)
{
    if (!parts(model))
        return Value(*next++).labelled(model.label());
    std::vector<Value> items;
    for (const Value& item : model.list()->items)
        items.push_back(withLeaves(item, parts, next));
    return Value(std::move(items), model.list()->tuple).labelled(model.label());
}

} // namespace tessera::array
