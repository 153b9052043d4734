#include "core/embed/functions.h"

#include "core/array/transforms/series_run.h"
#include "core/base/text.h"
#include "core/embed/fixed_point_sum.h"
#include "core/script/operators.h"

namespace tessera::embed {
namespace {

// A slice is the list [":", start, stop, step].
array::ValueSubscripts subscriptsIn(const Value& items)
{
    array::ValueSubscripts at;
    for (const Value& item : items.list()->items) {
        const auto* list = item.list();
        const auto bound = [&](int k) { return list->items[k].optional(&Value::integer); };
        if (list && list->items.size() == 4 && list->items[0].as<std::string>())
            at.push_back({{}, {bound(1), bound(2), bound(3).value_or(1)}});
        else
            at.push_back({item});
    }
    return at;
}

Value calledOnAPart(const Values& a)
{
    using Restorer =
        std::unique_ptr<bool,
                        decltype([](const bool* before) { array::seriesManner().partOfBatch = *before; })>;
    bool before = std::exchange(array::seriesManner().partOfBatch, true);
    const Restorer restorer(&before);
    return a[0].function().call({a[1].list()->items, {}});
}

} // namespace

const std::map<std::string, Builtin>& functions()
{
    static const std::map<std::string, Builtin> all = [] {
        std::vector<Builtin> own{
            {"getitem(x, *index)", [](const Values& a) { return array::indexed(a[0], subscriptsIn(a[1])); }},
            {"setitem(x, part, *index)",
             [](const Values& a) { return array::replaced(a[0], subscriptsIn(a[2]), a[1]); }},
            {"to_device(x, device)",
             [](const Values& a) { return a[0].array().to(engineNamed(a[1].text())); }},
            // For a function from jit(), on some of the members of a batch, all of which may then fail.
            {"call_on_part(f, *arguments)", calledOnAPart},
            {"fixed_point_sum(rows)",
             [](const Values& a) { return Array(fixedPointSum(array::doublesOf(a[0].array()))); }}};
        for (const auto family : {compiledFunctions, jobFunctions, sparseFunctions})
            std::ranges::move(family(), std::back_inserter(own));
        std::map<std::string, Builtin> table = array::builtins();
        for (const Builtin& function : own)
            table.emplace(function.name(), function);
        return table;
    }();
    return all;
}

Value functionNamed(const std::string& name)
{
    if (const auto found = functions().find(name); found != functions().end())
        return Value(Value::Function{
            name, [&f = found->second](const Arguments& arguments) { return f.call(arguments); }});
    std::vector<std::string> names;
    for (const auto& entry : functions())
        names.push_back(entry.first);
    throw InputError("unknown function " + quote(name),
                     suggest(name, names, "The manual lists the functions."));
}

std::string deviceIn(const Value& device)
{
    return usableDevice(device.isNone() ? std::string() : device.text());
}

void tell(const std::vector<std::string>& notes, const std::vector<std::string>& warnings)
{
    for (const std::string& note : notes)
        Engine::current()->note(note);
    for (const std::string& warning : warnings)
        Engine::current()->warn(warning);
}

} // namespace tessera::embed
