#include "core/script/evaluator.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/plain_integers.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/lang/parser.h"
#include "core/script/builtins.h"
#include "core/script/script.h"

#include <functional>

namespace tessera::array {

using ExpressionKind = lang::Expression::Kind;

const Value* Scope::find(const std::string& name) const
{
    const auto found = names.find(name);
    return found != names.end() ? &found->second : parent ? parent->find(name) : nullptr;
}

Evaluator::Evaluator(const lang::Source& source, Environment& environment)
    : source_(std::make_shared<lang::Source>(source)), environment_(environment),
      script_(lang::parse(source)), outerOrigin_(std::exchange(currentOrigin(), {source_})),
      compiler_(*source_, script_, std::bind_front(&Evaluator::lookUp, this),
                std::bind_front(&Evaluator::literal, this))
{
}

Evaluator::~Evaluator()
{
    currentOrigin() = outerOrigin_;
    for (const std::weak_ptr<Scope>& scope : captured_)
        if (const std::shared_ptr<Scope> living = scope.lock())
            living->names.clear();
}

void Evaluator::run(const std::function<void(const Value&)>& take)
{
    if (script_.empty())
        fail({}, "the text is empty", "Write an expression.");
    const Statement& last = script_.back();
    const bool endsInValue = last.kind == Statement::Kind::Evaluate;
    const auto refuseEnd = [&] {
        fail(last.target.span.end > 0 ? last.target.span : last.value.span, "the last line gives no result",
             "End with an expression.");
    };
    if (!endsInValue && !environment_.mayDraw())
        refuseEnd();
    const auto globals = std::make_shared<Scope>();
    captured_.push_back(globals);
    execute(std::span(script_).first(script_.size() - (endsInValue ? 1 : 0)), *globals);
    Value result = endsInValue ? evaluate(last.value, *globals) : Value();
    if (const std::optional<Array> drawn = environment_.lastDrawn(); drawn && result.isNone())
        result = *drawn;
    else if (!endsInValue)
        refuseEnd();
    globals->names.clear(); // so that no array is held for a name's sake
    at(last.value.span, [&] { take(result); });
}

void Evaluator::fail(lang::Span span, std::string cause, std::string remedy) const
{
    throw lang::ScriptError(*source_, span, std::move(cause), std::move(remedy));
}

void Evaluator::step(lang::Span span)
{
    if (++steps_ > stepLimit_)
        fail(span, "the script runs past the limit of " + counted(stepLimit_, "step"),
             "Shorten its loops, or use whole arrays in their place.");
    engine_->progress().check();
    currentOrigin().span = span;
}

Value Evaluator::evaluate(const Expression& e, Scope& scope)
{
    // Nesting and recursion are each bounded, but together they could still exhaust the stack.
    if (++depth_ > 8 * limits::nesting)
        fail(e.span, "nesting and recursion together are past the limit", "Use a loop.");
    Value value = dispatch(e, scope);
    --depth_;
    return value;
}

Value Evaluator::dispatch(const Expression& e, Scope& scope)
{
    using enum ExpressionKind;
    switch (e.kind) {
    case Number: return literal(e);
    case String: return Value(e.text);
    case Name: return variable(e, scope);
    case Call: return call(e, scope);
    case Chain: return chain(e, scope);
    case Comparison: return comparison(e, scope);
    case Logic: return logic(e, scope);
    case Choice: return choice(e, scope);
    case Lambda: return function(e, nullptr, scope);
    case Unary:
    case Attribute: {
        const Value x = evaluate(e.children[0], scope);
        return at(e.span,
                  [&] { return e.kind == Unary ? unary(e.operators[0], x) : attributeOf(x, e.text); });
    }
    case Index: {
        const Value x = evaluate(e.children[0], scope);
        const ValueSubscripts where = subscripts(e, scope);
        return at(e.span, [&] { return indexed(x, where); });
    }
    case List:
    case Tuple: {
        std::vector<Value> items;
        items.reserve(e.children.size());
        for (const Expression& item : e.children)
            items.push_back(environment_.listed(evaluate(item, scope)));
        return at(e.span, [&] { return Value(std::move(items), e.kind == Tuple); });
    }
    case Comprehension: {
        const auto own = std::make_shared<Scope>();
        own->parent = scope.shared_from_this();
        Value list{std::vector<Value>()};
        comprehend(e, 1, *own, list);
        release(own, list);
        return list;
    }
    default: fail(e.span, "a named argument cannot stand here", "Give the value alone.");
    }
}

Value Evaluator::literal(const Expression& e)
{
    const lang::Number& number = e.number;
    const auto [entry, isNew] = literals_.try_emplace(source_->slice(e.span));
    if (isNew)
        entry->second = at(e.span, [&] {
            if (!number.digits.empty())
                return plainInteger(number.digits);
            if (number.imaginary)
                return Array(std::complex(0.0, number.value));
            return number.integer ? Array(*number.integer) : Array(number.value);
        });
    return entry->second;
}

// A parameter or a column hides a built-in function only as a value.
std::optional<Value> Evaluator::lookUp(const Expression& name, Scope& scope, bool toCall)
{
    if (const Value* own = scope.find(name.text))
        return *own;
    return at(name.span, [&] {
        std::optional<Value> given = environment_.find(name.text, scope);
        const bool yields =
            toCall && given && !given->as<Value::Function>() && builtins().contains(name.text);
        return given && !yields ? given : builtinNamed(name.text);
    });
}

Value Evaluator::variable(const Expression& e, Scope& scope, bool toCall)
{
    if (std::optional<Value> value = lookUp(e, scope, toCall))
        return *std::move(value);
    std::vector<std::string> names = toCall ? std::vector<std::string>() : environment_.names();
    if (toCall)
        for (const auto& entry : builtins())
            names.push_back(entry.first);
    else
        names.insert(names.end(), constantNames().begin(), constantNames().end());
    for (const Scope* level = &scope; level; level = level->parent.get())
        for (const auto& [name, value] : level->names)
            if (toCall == (value.as<Value::Function>() != nullptr))
                names.push_back(name);
    if (e.text == "np" || e.text == "numpy" || e.text == "jnp" || e.text == "math")
        fail(e.span, "the language has no modules",
             "Call the function by its bare name: exp(x), not " + e.text + ".exp(x).");
    fail(e.span, (toCall ? "unknown function " : "unknown name ") + quote(e.text),
         suggest(e.text, names,
                 toCall ? "Define it with def." : "Assign it first, or give it as a parameter."));
}

Value Evaluator::chain(const Expression& e, Scope& scope)
{
    Value result = evaluate(e.children[0], scope);
    for (std::size_t i = 1; i < e.children.size(); ++i) {
        const Value right = evaluate(e.children[i], scope);
        const bool last = i + 1 == e.children.size();
        const lang::Span span = last ? e.span : lang::Span{e.children[0].span.begin, e.children[i].span.end};
        result = at(span, [&] { return binary(e.operators[i - 1], result, right); });
    }
    return result;
}

// 0 < x < 1 is (0 < x) & (x < 1), so it serves arrays too.
Value Evaluator::comparison(const Expression& e, Scope& scope)
{
    Value left = evaluate(e.children[0], scope);
    Value result;
    for (std::size_t i = 1; i < e.children.size(); ++i) {
        const Array* sofar = result.as<Array>();
        if (sofar && sofar->node().weak && knownNumber(*sofar) == 0)
            break;
        const Value right = evaluate(e.children[i], scope);
        result = at(e.span, [&] {
            const Value own = binary(e.operators[i - 1], left, right);
            return i == 1 ? own : binary(lang::Operator::And, result, own);
        });
        left = right;
    }
    return result;
}

Array Evaluator::condition(const Value& value, lang::Span span)
{
    return at(span, [&] {
        const Array truth = truthOf(value);
        const std::optional<Array> known = decided(truth);
        return known ? Array(known->item() != 0) : truth;
    });
}

Value Evaluator::logic(const Expression& e, Scope& scope)
{
    const bool endsAtTrue = e.operators[0] == lang::Operator::LogicalOr;
    std::vector<std::pair<Array, Value>> undecided;
    Value result = evaluate(e.children[0], scope);
    for (std::size_t i = 1; i < e.children.size(); ++i) {
        const Array truth = condition(result, e.children[i - 1].span);
        if (truth.node().trace)
            undecided.emplace_back(truth, result);
        else if ((truth.item() != 0) == endsAtTrue)
            break;
        result = evaluate(e.children[i], scope);
    }
    std::ranges::reverse(undecided);
    for (const auto& earlier : undecided)
        result = at(e.span, [&] {
            return either(endsAtTrue ? earlier.first : ~earlier.first, earlier.second, result);
        });
    return result;
}

Value Evaluator::choice(const Expression& e, Scope& scope)
{
    const Array truth = condition(evaluate(e.children[1], scope), e.children[1].span);
    if (!truth.node().trace)
        return evaluate(e.children[truth.item() != 0 ? 0 : 2], scope);
    const Value first = evaluate(e.children[0], scope);
    const Value second = evaluate(e.children[2], scope);
    return at(e.span, [&] { return either(truth, first, second); });
}

void Evaluator::comprehend(const Expression& e, std::size_t clause, Scope& scope, Value& list)
{
    if (clause == e.children.size()) {
        Value item = environment_.listed(evaluate(e.children[0], scope));
        return at(e.span, [&] { list.append(std::move(item)); });
    }
    const std::vector<Expression>& parts = e.children[clause].children;
    if (e.children[clause].kind == ExpressionKind::IfClause) {
        const Array truth = condition(evaluate(parts[0], scope), parts[0].span);
        if (at(parts[0].span, [&] { return truth.item() != 0; }))
            comprehend(e, clause + 1, scope, list);
        return;
    }
    const Items items = itemsIn(parts[1], scope);
    for (std::int64_t k = 0; k < items.count; ++k) {
        assign(parts[0], at(parts[1].span, [&] { return items[k]; }), scope);
        comprehend(e, clause + 1, scope, list);
    }
}

Value Evaluator::call(const Expression& e, Scope& scope)
{
    const Expression& callee = e.children[0];
    const Value function =
        callee.kind == ExpressionKind::Name ? variable(callee, scope, true) : evaluate(callee, scope);
    if (!function.as<Value::Function>())
        fail(callee.span, quote(source_->slice(callee.span)) + " is a value, not a function",
             "Index with [ ], and multiply with *.");
    Arguments arguments;
    for (auto argument = e.children.begin() + 1; argument != e.children.end(); ++argument)
        if (argument->kind == ExpressionKind::Keyword)
            arguments.named.emplace_back(argument->text, evaluate(argument->children[0], scope));
        else
            arguments.positional.push_back(evaluate(*argument, scope));
    return at(e.span, [&] { return function.function().call(arguments); });
}

Value Evaluator::function(const Expression& head, const lang::Block* body, Scope& scope)
{
    const auto definition = std::make_shared<OwnFunction>(
        OwnFunction{head, body, body ? head.children[0].text : "lambda", scope.shared_from_this()});
    for (auto parameter = head.children.begin() + 1; parameter != head.children.end(); ++parameter)
        if (parameter->kind == ExpressionKind::Keyword)
            definition->defaults.emplace(parameter->text, evaluate(parameter->children[0], scope));
    return Value(Value::Function{
        definition->name,
        [this, definition](const Arguments& arguments) { return invoke(*definition, arguments); },
        definition});
}

std::shared_ptr<Scope> Evaluator::bind(const OwnFunction& definition, const Arguments& arguments) const
{
    const std::span<const Expression> parameters = std::span(definition.head.children).subspan(1);
    const auto refuse = [&](const std::string& cause) {
        throw InputError(cause, "It is defined as " + quote(source_->slice(definition.head.span)) + ".");
    };
    if (arguments.positional.size() > parameters.size())
        refuse(definition.name + " takes " + counted(parameters.size(), "argument") + ", not " +
               std::to_string(arguments.positional.size()));
    auto local = std::make_shared<Scope>();
    local->parent = definition.scope;
    for (std::size_t i = 0; i < arguments.positional.size(); ++i)
        local->names.emplace(parameters[i].text, arguments.positional[i]);
    for (const auto& [name, value] : arguments.named)
        if (std::ranges::count(parameters, name, &Expression::text) == 0 ||
            !local->names.emplace(name, value).second)
            refuse("argument " + quote(name) + " is unknown or given twice");
    local->names.insert(definition.defaults.begin(), definition.defaults.end());
    for (const Expression& parameter : parameters)
        if (!local->names.contains(parameter.text))
            refuse("argument " + quote(parameter.text) + " is missing");
    return local;
}

Value Evaluator::invoke(const OwnFunction& definition, const Arguments& arguments)
{
    if (++calls_ > limits::recursion)
        throw LimitError("the recursion is past the limit of " + counted(limits::recursion, "call"),
                         "Use a loop.");
    const lang::Span caller = currentOrigin().span;
    const std::shared_ptr<Scope> local = bind(definition, arguments);
    captured_.push_back(local);
    Flow flow{.returned = {true}};
    if (definition.body)
        flow = execute(*definition.body, *local);
    else
        flow.result = evaluate(definition.head.children[0], *local);
    if (!flow.returned.all && (flow.returned || !environment_.mayDraw())) // a function may be there to draw
        throw InputError(quote(definition.name) + " returns nothing", "End its def with return.");
    if (captured_.back().lock() == local)
        captured_.pop_back();
    release(local, flow.result);
    currentOrigin().span = caller;
    --calls_;
    return std::move(flow.result);
}

// A function that is stored in its own scope keeps that alive. Only a function in the result can still reach
// it.
void Evaluator::release(const std::shared_ptr<Scope>& scope, const Value& result)
{
    if (result.holdsFunction())
        captured_.push_back(scope);
    else
        scope->names.clear();
}

std::int64_t Evaluator::integer(const Expression& e, Scope& scope)
{
    const Value value = evaluate(e, scope);
    return at(e.span, [&] { return value.integer(); });
}

ValueSubscripts Evaluator::subscripts(const Expression& index, Scope& scope)
{
    const auto bound = [&](const Expression& e) -> std::optional<std::int64_t> {
        const Value value = e.kind == ExpressionKind::Absent ? Value() : evaluate(e, scope);
        return at(e.span, [&] { return value.optional(&Value::integer); });
    };
    ValueSubscripts result;
    for (auto e = index.children.begin() + 1; e != index.children.end(); ++e)
        if (e->kind == ExpressionKind::Slice)
            result.push_back(
                {std::nullopt, {bound(e->children[0]), bound(e->children[1]), bound(e->children[2])}});
        else
            result.push_back({evaluate(*e, scope)});
    return result;
}

} // namespace tessera::array
