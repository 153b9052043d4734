// The evaluator's statements. Under vmap a condition may differ between the members of a batch. Both arms
// then run, and each member keeps the variables of its own.

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/loops.h"
#include "core/base/text.h"
#include "core/script/evaluator.h"

namespace tessera::array {
namespace {

// Those of a short list too.
void collectArrays(const Value& value, Arrays& arrays)
{
    constexpr std::size_t longest = 100;
    if (const auto* x = value.as<Array>(); x && !value.matrix())
        arrays.push_back(*x);
    else if (value.list() && value.list()->depth <= 2 && value.list()->items.size() <= longest)
        for (const Value& item : value.list()->items)
            collectArrays(item, arrays);
}

// Works out what the next step of a loop will read, lest its expression grow from step to step.
void settle(const lang::LoopNames& names, const Scope& scope)
{
    Arrays carried;
    for (std::size_t k = 0; k < names.assigned.size(); ++k)
        if (const Value* value = names.carried[k] ? scope.find(names.assigned[k]) : nullptr)
            collectArrays(*value, carried);
    std::erase_if(carried, [](const Array& x) { return x.node().trace != nullptr; });
    evaluate(std::move(carried));
}

// One of a loop's variables, in the form that its value had.
Value likeModel(const Array& x, const Value* model)
{
    return Value(x).listLikeIf(model && model->isListLike());
}

} // namespace

Evaluator::Flow Evaluator::execute(std::span<const Statement> block, Scope& scope)
{
    for (std::size_t k = 0; k < block.size(); ++k) {
        Flow flow = execute(block[k], scope);
        if (flow.haveAllLeft() || (flow.hasAnyLeft() && k + 1 == block.size()))
            return flow;
        if (flow.hasAnyLeft())
            return forTheRest(
                std::move(flow), [&] { return execute(block.subspan(k + 1), scope); }, scope,
                block[k].value.span);
    }
    return {};
}

Evaluator::Flow Evaluator::execute(const Statement& statement, Scope& scope)
{
    using enum Statement::Kind;
    switch (statement.kind) {
    case Evaluate: evaluate(statement.value, scope); break;
    case Assign: {
        if (assignThroughMask(statement, scope))
            break;
        const Value value = evaluate(statement.value, scope);
        for (const Expression& target : statement.target.children)
            assign(target, value, scope);
        break;
    }
    case Update:
        if (!assignThroughMask(statement, scope))
            update(statement.target, statement.value, scope);
        break;
    case Append: {
        Value item = evaluate(statement.value, scope);
        Value list = evaluate(statement.target, scope);
        if (statement.target.kind == Expression::Kind::Name) {
            if (!scope.names.contains(statement.target.text))
                fail(statement.target.span, "a function cannot append to a list from outside it",
                     "Lists are values. Return the longer one.");
            scope.names.erase(statement.target.text); // so that it need not be copied
        }
        at(statement.target.span, [&] { list.append(std::move(item)); });
        assign(statement.target, std::move(list), scope);
        break;
    }
    case Define:
        scope.names.insert_or_assign(statement.target.children[0].text,
                                     function(statement.target, &statement.body, scope));
        break;
    case If: {
        const Array truth = condition(evaluate(statement.value, scope), statement.value.span);
        if (!truth.node().trace)
            return execute(truth.item() != 0 ? statement.body : statement.otherwise, scope);
        return bothArms(
            truth, [&] { return execute(statement.body, scope); },
            [&] { return execute(statement.otherwise, scope); }, scope, statement.value.span);
    }
    case For: return forLoop(statement, scope);
    case While: return whileLoop(statement, scope);
    case Return: return {.returned = {true}, .result = evaluate(statement.value, scope)};
    case Break: return {.broke = {true}};
    case Continue: return {.continued = {true}};
    case Pass: break;
    }
    return {};
}

void Evaluator::assign(const Expression& target, Value value, Scope& scope)
{
    if (target.kind == Expression::Kind::Name) {
        scope.names.insert_or_assign(target.text, std::move(value));
    } else if (target.kind == Expression::Kind::Index) {
        Value whole = evaluate(target.children[0], scope);
        const ValueSubscripts where = subscripts(target, scope);
        assignPart(target, std::move(whole), where, value, scope);
    } else {
        const std::int64_t count = at(target.span, [&] { return lengthOf(value); });
        if (count != std::ssize(target.children))
            fail(target.span,
                 "cannot unpack " + counted(count, "value") + " into " +
                     counted(target.children.size(), "name"),
                 "Give one name for each.");
        for (std::int64_t k = 0; k < count; ++k)
            assign(target.children[k], at(target.span, [&] { return itemOf(value, k); }), scope);
    }
}

// The name lets go of its array meanwhile, so that one which nothing else holds can be changed in place.
void Evaluator::assignPart(const Expression& target, Value whole, const ValueSubscripts& where,
                           const Value& part, Scope& scope)
{
    const Expression& owner = target.children[0];
    if (owner.kind == Expression::Kind::Name)
        scope.names.erase(owner.text);
    assign(owner, at(target.span, [&] { return replaced(std::move(whole), where, part); }), scope);
}

// The target's own subscripts are worked out once.
void Evaluator::update(const Expression& target, const Expression& operation, Scope& scope)
{
    const bool isPart = target.kind == Expression::Kind::Index;
    Value holder = evaluate(isPart ? target.children[0] : target, scope);
    const ValueSubscripts where = isPart ? subscripts(target, scope) : ValueSubscripts();
    Value result = isPart ? at(target.span, [&] { return indexed(holder, where); }) : holder;
    {
        const Value operand = evaluate(operation.children[1], scope);
        result = at(operation.span,
                    [&] { return updated(holder, binary(operation.operators[0], result, operand)); });
    }
    if (isPart)
        assignPart(target, std::move(holder), where, result, scope);
    else
        assign(target, std::move(result), scope);
}

Evaluator::Flow Evaluator::bothArms(const Array& truth, const Arm& first, const Arm& second, Scope& scope,
                                    lang::Span span)
{
    std::map<std::string, Value> ofFirst = scope.names;
    const Flow a = first();
    scope.names.swap(ofFirst);
    const Flow b = second();

    return at(span, [&] {
        // A name that only one arm has made lives on only if the other arm's members have left.
        std::map<std::string, Value> merged = a.haveAllLeft() ? scope.names : std::map<std::string, Value>();
        for (const auto& [name, value] : a.returned.all ? std::map<std::string, Value>() : ofFirst) {
            const Value* other = scope.find(name);
            if (other && !b.returned.all)
                merged.insert_or_assign(name, either(truth, value, *other));
            else if (b.haveAllLeft())
                merged.insert_or_assign(name, value);
        }
        for (const auto& [name, value] : scope.names)
            if (const Value* outer = scope.parent ? scope.parent->find(name) : nullptr;
                outer && !ofFirst.contains(name) && !a.returned.all)
                merged.insert_or_assign(name, b.returned.all ? *outer : either(truth, *outer, value));
        scope.names = std::move(merged);

        const auto members = [&](const Members& x, const Members& y) {
            return x.some || y.some || x.all != y.all ? Members{false, where(truth, x.mask(), y.mask())} : x;
        };
        return Flow{members(a.broke, b.broke), members(a.continued, b.continued),
                    members(a.returned, b.returned),
                    a.returned && b.returned ? either(truth, a.result, b.result)
                    : a.returned             ? a.result
                                             : b.result};
    });
}

// Runs what follows for the members that have not left.
Evaluator::Flow Evaluator::forTheRest(Flow sofar, const Arm& rest, Scope& scope, lang::Span span)
{
    if (!sofar.hasAnyLeft())
        return rest();
    const Array left = sofar.broke.mask() | sofar.continued.mask() | sofar.returned.mask();
    const std::array ways{&sofar.broke, &sofar.continued, &sofar.returned};
    if (std::ranges::count_if(ways, [](const Members* way) { return bool(*way); }) == 1)
        for (Members* way : ways)
            *way = {bool(*way)};
    return bothArms(
        left, [&] { return sofar; }, rest, scope, span);
}

Items Evaluator::itemsIn(const Expression& over, Scope& scope)
{
    const bool isPlainCall = over.kind == Expression::Kind::Call &&
                             over.children[0].kind == Expression::Kind::Name &&
                             !scope.find(over.children[0].text);
    const std::string name = isPlainCall ? over.children[0].text : "";
    const std::span<const Expression> arguments = std::span(over.children).subspan(isPlainCall);
    const bool named = std::ranges::count(arguments, Expression::Kind::Keyword, &Expression::kind) > 0;

    if (name == "range") {
        std::vector<std::int64_t> bounds;
        for (const Expression& argument : arguments)
            bounds.push_back(integer(argument, scope));
        const lang::Range range = at(over.span, [&] { return lang::Range::of(bounds); });
        if (std::cmp_greater(range.count, stepLimit_)) {
            steps_ = stepLimit_;
            step(over.span);
        }
        return Items::of(range);
    }
    if (!named && ((name == "enumerate" && arguments.size() == 1) || (name == "zip" && !arguments.empty()))) {
        std::vector<Items> parts;
        for (const Expression& argument : arguments)
            parts.push_back(itemsIn(argument, scope));
        if (name == "enumerate")
            parts.insert(parts.begin(), Items::of(lang::Range{0, 1, parts[0].count}));
        return Items::zipped(std::move(parts));
    }
    const Value whole = evaluate(over, scope);
    return at(over.span, [&] { return Items::of(whole); });
}

Evaluator::Flow Evaluator::forLoop(const Statement& loop, Scope& scope)
{
    const lang::Span span = loop.value.span;
    constexpr std::int64_t lazySteps = 8;
    const lang::LoopNames names = namesIn(loop);
    const Items items = itemsIn(loop.value, scope);
    const bool canBeTraced = items.range && names.onlyAssigns && loop.target.kind == Expression::Kind::Name;
    Flow flow;
    constexpr int tracesForACard = 3; // the first steps may change a variable's type or shape
    for (LoopCompiler::Turns turns{.traces = canBeTraced ? tracesForACard : 0};
         turns.done < items.count && !flow.haveAllLeft(); ++turns.done) {
        if (!flow.hasAnyLeft())
            at(span, [&] { compiler_.advance(loop, &items, scope, turns); });
        if (turns.ended || turns.done == items.count)
            break;
        if (std::exchange(turns.forACard, false) || (turns.givenUp && canBeTraced)) {
            const lang::Range rest{(*items.range)[turns.done], items.range->step, items.count - turns.done};
            if (tracedLoop(loop, rest, names, scope, turns.givenUp))
                break;
            continue;
        }

        const Arm body = [&] {
            assign(loop.target, at(span, [&] { return items[turns.done]; }), scope);
            return execute(loop.body, scope);
        };
        flow = forTheRest(std::move(flow), body, scope, span);
        flow.continued = {};
        // The first steps stay lazy, since the rest may yet join them in one kernel.
        if ((items.range && turns.givenUp) || turns.done >= lazySteps)
            at(span, [&] { settle(names, scope); });
    }
    flow.broke = {};
    return flow;
}

// The scope holds the state throughout. A trace that gives up leaves real values there. Gives whether all the
// steps are taken. Unless it must go `toTheEnd`, it takes just one of a loop that cannot be traced.
bool Evaluator::tracedLoop(const Statement& loop, const lang::Range& steps, const lang::LoopNames& names,
                           Scope& scope, bool toTheEnd)
{
    const lang::Span span = loop.value.span;
    const auto takeStep = [&](const Array& index) {
        step(span);
        scope.names.insert_or_assign(loop.target.text, index);
        execute(loop.body, scope);
    };
    // Empty if a variable holds something else than an array.
    const auto read = [&]() -> std::optional<LoopState> {
        LoopState state;
        for (const std::string& name : names.assigned) {
            std::optional<Value> value = lookUp({Expression::Kind::Name, span, {}, name}, scope, false);
            if (value && !value->as<Array>() && !scope.names.contains(name))
                value.reset();
            if (value && (!value->as<Array>() || value->matrix()))
                return std::nullopt;
            state.push_back(value ? std::optional(value->array()) : std::nullopt);
        }
        return state;
    };
    const auto write = [&](const LoopState& state) {
        for (std::size_t k = 0; k < state.size(); ++k)
            if (state[k])
                scope.names.insert_or_assign(names.assigned[k],
                                             likeModel(*state[k], scope.find(names.assigned[k])));
    };
    const LoopBody body = [&](const Array& index, const LoopState& before) {
        write(before);
        takeStep(index);
        const std::optional<LoopState> after = read();
        if (!after)
            concrete(index); // so that the trace gives up
        return after.value_or(before);
    };
    const auto trace = [&](const lang::Range& rest) {
        std::optional<LoopState> state = read();
        if (!state) {
            takeStep(rest.start);
            return Fusing::NotYet;
        }
        const Fusing verdict = traceLoop(rest, *state, body);
        if (verdict == Fusing::Done) {
            scope.names.insert_or_assign(loop.target.text, Array(steps[steps.count - 1]));
            write(*state);
        }
        return verdict;
    };
    return at(span, [&] {
        if (!toTheEnd)
            return trace(steps) == Fusing::Done;
        driveLoop(steps, trace, takeStep, [&] { settle(names, scope); });
        return true;
    });
}

Evaluator::Flow Evaluator::whileLoop(const Statement& loop, Scope& scope)
{
    const lang::Span span = loop.value.span;
    const lang::LoopNames names = namesIn(loop);
    LoopCompiler::Turns turns;
    for (Flow flow;; ++turns.done) {
        if (!flow.broke)
            at(span, [&] { compiler_.advance(loop, nullptr, scope, turns); });
        if (turns.ended)
            return {};
        Array going = condition(evaluate(loop.value, scope), span);
        if (flow.broke)
            going = going & ~flow.broke.mask();
        if (going.node().trace)
            whileAnyGoesOn(loop, going, names, scope);
        if (going.node().trace || going.item() == 0)
            return {};
        flow = execute(loop.body, scope);
        if (flow.broke.all)
            return {};
        if (flow.returned.all)
            return flow;
        if (flow.returned)
            fail(span, "the members of a batch would return from this loop at different steps",
                 "Break out of it, and return afterwards.");
        at(span, [&] { settle(names, scope); });
    }
}

void Evaluator::whileAnyGoesOn(const Statement& loop, const Array& going, const lang::LoopNames& names,
                               Scope& scope)
{
    const lang::Span span = loop.value.span;
    const std::map<std::string, Value> before = scope.names;
    std::vector<std::string> variables;
    std::ranges::copy_if(names.assigned, std::back_inserter(variables),
                         [&](const std::string& name) { return scope.find(name); });
    const auto read = [&](const Array& truth) {
        Arrays state{truth};
        for (const std::string& name : variables)
            state.push_back(scope.find(name)->array());
        return state;
    };
    const auto write = [&](const Arrays& state) {
        scope.names = before;
        for (std::size_t k = 0; k < variables.size(); ++k)
            scope.names.insert_or_assign(variables[k], state[1 + k]);
    };
    const ArrayFunction body = [&](const Arrays& state) {
        write(state);
        const Flow flow = execute(loop.body, scope);
        if (flow.returned)
            fail(span, "the members of a batch would return from this loop at different steps",
                 "Break out of it, and return afterwards.");
        return read(condition(evaluate(loop.value, scope), span) & ~flow.broke.mask());
    };
    at(span, [&] { write(repeatWhile(read(going), body)); });
}

} // namespace tessera::array
