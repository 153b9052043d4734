// jit and iterate, which do for a function in another language what a script gets by itself.

#include "core/array/ops/elementwise.h"
#include "core/array/ops/loops.h"
#include "core/array/transforms/jit.h"
#include "core/embed/functions.h"
#include "core/script/leaves.h"

#include <list>

namespace tessera::embed {
namespace {

using array::appendKey;
using array::Arrays;

// Plain integers and bools are often lengths or choices, so a function is traced for their values.
const Array* changingArrayIn(const Value& x)
{
    const auto* numbers = x.as<Array>();
    const bool fixed = !numbers || x.matrix() ||
                       (numbers->node().weak && !isInexact(numbers->dtype()) && !numbers->node().trace);
    return fixed ? nullptr : numbers;
}

// Takes the changing arrays out of a value, and describes the rest in the key.
void takeApart(const Value& x, Arrays& arrays, std::string& key)
{
    appendKey(key, x.label());
    if (const Array* numbers = changingArrayIn(x)) {
        key += 'a';
        const array::Node& node = arrays.emplace_back(*numbers).node();
        appendKey(key, std::tie(node.dtype, node.shape, node.weak, node.fromPicture));
    } else if (const auto* list = x.list()) {
        appendKey(key, std::tuple('l', list->tuple, list->items.size()));
        for (const Value& item : list->items)
            takeApart(item, arrays, key);
    } else if (x.matrix()) {
        appendKey(key, std::tuple('m', x.matrix()));
    } else if (x.as<Array>()) {
        appendKey(key, std::tuple('n', x.array().dtype(), x.integer()));
    } else if (const auto* f = x.as<Value::Function>()) {
        appendKey(key, std::tuple('f', f->identity));
    } else {
        appendKey(key, std::tuple(x.isNone(), x.as<std::string>() ? std::optional(x.text()) : std::nullopt));
    }
}

Value putTogether(const Value& model, const std::function<Array()>& next)
{
    if (changingArrayIn(model))
        return Value(next()).labelled(model.label());
    if (!model.list())
        return model;
    Values items;
    for (const Value& item : model.list()->items)
        items.push_back(putTogether(item, next));
    return Value(std::move(items), model.list()->tuple).labelled(model.label());
}

Value putTogether(const Value& model, const Arrays& arrays)
{
    return putTogether(model, [next = arrays.begin()]() mutable { return *next++; });
}

// The same form, which keeps no memory alive.
Value formOf(const Value& x)
{
    return putTogether(x, [] { return Array(); });
}

class JitFunction {
public:
    explicit JitFunction(Value::Function f) : f_(std::move(f)) {}

    Value operator()(const Arguments& arguments)
    {
        Values all = arguments.positional;
        std::string key;
        appendKey(key, std::tuple(Engine::current().get(), all.size(), arguments.named.size()));
        for (const auto& [name, value] : arguments.named) {
            appendKey(key, name);
            all.push_back(value);
        }
        Arrays arrays;
        for (const Value& value : all)
            takeApart(value, arrays, key);
        const auto isTraced = [](const Array& x) { return x.node().trace != nullptr; };
        if (array::isTransforming() || std::ranges::any_of(arrays, isTraced))
            return f_.call(arguments);

        std::shared_ptr<Variant> variant = recall(key);
        if (!variant) {
            variant = trace(arguments, Value(std::move(all), true), arrays);
            if (variant->jit->isFleeting())
                return f_.call(arguments);
            remember(std::move(key), variant);
        }
        return putTogether(variant->results, (*variant->jit)(std::move(arrays)));
    }

private:
    struct Variant {
        Value arguments; // lest another object take an address that is in the key
        Value results;
        std::optional<array::Jit> jit;
    };

    std::shared_ptr<Variant> trace(Arguments arguments, const Value& all, const Arrays& arrays) const
    {
        auto made = std::make_shared<Variant>();
        made->arguments = formOf(all);
        const array::ArrayFunction f = [&](const Arrays& placeholders) {
            const Value filled = putTogether(all, placeholders);
            auto next = filled.list()->items.begin();
            for (Value& value : arguments.positional)
                value = *next++;
            for (auto& named : arguments.named)
                named.second = *next++;
            const Value result = f_.call(arguments);
            if (result.holdsFunction())
                throw InputError("a function under jit gives arrays, or lists of them");
            made->results = formOf(result);
            Arrays results;
            std::string unused;
            takeApart(result, results, unused);
            return results;
        };
        made->jit.emplace(f, array::typesOf(arrays));
        return made;
    }

    std::shared_ptr<Variant> recall(const std::string& key)
    {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find(variants_, key, &Entry::first);
        if (found == variants_.end())
            return nullptr;
        variants_.splice(variants_.begin(), variants_, found);
        return found->second;
    }

    void remember(std::string key, const std::shared_ptr<Variant>& variant)
    {
        constexpr std::size_t most = 32;
        std::list<Entry> dropped; // after the lock, since the caller's objects go with it
        const std::scoped_lock lock(mutex_);
        variants_.emplace_front(std::move(key), variant);
        if (variants_.size() > most)
            dropped.splice(dropped.end(), variants_, std::prev(variants_.end()));
    }

    using Entry = std::pair<std::string, std::shared_ptr<Variant>>;

    Value::Function f_;
    std::mutex mutex_;
    std::list<Entry> variants_; // the latest first
};

// The settings are count, state and body.
Value iterated(const Values& a)
{
    const Value& model = a[1];
    const Value::Function& body = a[2].function();
    Arrays first;
    appendLeaves(model, array::isTuple, first);
    const Arrays last = array::iterate(a[0].integer(), first, [&](const Array& index, const Arrays& state) {
        auto next = state.begin();
        Arrays after;
        appendLeaves(body.call({{index, withLeaves(model, array::isTuple, next)}, {}}), array::isTuple,
                     after);
        if (after.size() != state.size())
            throw InputError("the body of iterate must give a state of the form that it takes",
                             "Return a tuple with as many arrays.");
        return after;
    });
    auto next = last.begin();
    return withLeaves(model, array::isTuple, next);
}

} // namespace

std::vector<Builtin> compiledFunctions()
{
    const auto jit = [](const Values& a) {
        const auto kept = std::make_shared<JitFunction>(a[0].function());
        return Value(Value::Function{"jit(" + a[0].function().name + ")",
                                     [kept](const Arguments& arguments) { return (*kept)(arguments); }});
    };
    return {{"jit(f)", jit}, {"iterate(count, state, body)", iterated}};
}

} // namespace tessera::embed
