#pragma once

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/lang/domain.h"
#include "core/lang/loop_names.h"
#include "core/lang/parser.h"

#include <algorithm>
#include <map>
#include <variant>

namespace tessera::lang {

/// Runs a script: names, calls, loops and limits. The domain supplies the values.
template <class Value>
class Evaluator {
public:
    Evaluator(const Source& source, Domain<Value>& domain) : source_(source), domain_(domain) {}

    struct Result {
        Value value;
        Span span;
    };

    /// The value of the script's last expression.
    Result run()
    {
        const Block script = parse(source_);
        if (script.empty())
            fail({}, "the text is empty", "Write an expression.");
        const Statement& last = script.back();
        if (last.kind != Statement::Kind::Evaluate)
            fail(last.target.span, "the last line gives no result", "End with an expression.");
        Scope globals;
        for (const Statement* statement = script.data(); statement != &last; ++statement)
            execute(*statement, globals);
        return {evaluate(last.value, globals), last.value.span};
    }

    /// For the domain's variable() and call(): what the script has assigned to a name, as seen from there.
    const Value* assigned(const std::string& name) const { return std::get_if<Value>(asking_->find(name)); }

private:
    using Kind = Expression::Kind;
    struct Scope;

    // Functions are not values, so none outlives the scope that defines it.
    struct Function {
        const Statement* definition;
        const Scope* scope;
        std::map<std::string, Value> defaults;
    };
    using Binding = std::variant<Value, Function>;

    struct Scope {
        const Scope* parent = nullptr;
        std::map<std::string, Binding> names{};

        const Binding* find(const std::string& name) const
        {
            const auto found = names.find(name);
            return found != names.end() ? &found->second : parent ? parent->find(name) : nullptr;
        }
    };

    [[noreturn]] void fail(Span span, std::string cause, std::string remedy) const
    {
        throw ScriptError(source_, span, std::move(cause), std::move(remedy));
    }

    // Runs an operation of the domain, and gives its errors a place.
    template <class Operation>
    auto at(Span span, Operation operation)
    {
        if (++steps_ > stepLimit_)
            failTooLong(span);
        domain_.locate(span);
        try {
            return operation();
        } catch (const InputError& error) {
            fail(span, error.cause(), error.remedy());
        } catch (const LimitError& error) {
            fail(span, error.cause(), error.remedy());
        }
    }

    [[noreturn]] void failTooLong(Span span) const
    {
        fail(span, "the script runs past the limit of " + counted(stepLimit_, "step"),
             "Shorten its loops, or use whole arrays in their place.");
    }

    // A result means that a return statement ran.
    std::optional<Value> execute(const Block& block, Scope& scope)
    {
        for (const Statement& statement : block)
            if (auto returned = execute(statement, scope))
                return returned;
        return std::nullopt;
    }

    std::optional<Value> execute(const Statement& statement, Scope& scope)
    {
        switch (statement.kind) {
        case Statement::Kind::Evaluate: evaluate(statement.value, scope); break;
        case Statement::Kind::Assign:
            assign(statement.target, evaluate(statement.value, scope), scope);
            break;
        case Statement::Kind::Update: update(statement.target, statement.value, scope); break;
        case Statement::Kind::Define: define(statement, scope); break;
        case Statement::Kind::For: return loop(statement, scope);
        case Statement::Kind::Return: return evaluate(statement.value, scope);
        }
        return std::nullopt;
    }

    void define(const Statement& statement, Scope& scope)
    {
        Function function{&statement, &scope, {}};
        for (const Expression& parameter : statement.target.children)
            if (parameter.kind == Kind::Keyword)
                function.defaults.emplace(parameter.text, evaluate(parameter.children[0], scope));
        scope.names.insert_or_assign(statement.target.text, std::move(function));
    }

    Value wholeNumber(std::int64_t n) { return domain_.number({static_cast<double>(n), true, false, n}); }

    Value row(const Value& array, std::int64_t i, Span span)
    {
        return at(span, [&] { return domain_.index(array, {{wholeNumber(i)}}); });
    }

    std::int64_t integer(const Expression& expression, const Scope& scope)
    {
        const Value value = evaluate(expression, scope);
        return at(expression.span, [&] { return domain_.integer(value); });
    }

    Range range(const Expression& call, const Scope& scope)
    {
        std::vector<std::int64_t> bounds;
        bounds.reserve(call.children.size());
        for (const Expression& argument : call.children)
            bounds.push_back(integer(argument, scope));
        const Range result = at(call.span, [&] { return Range::of(bounds); });
        if (std::cmp_greater(result.count, stepLimit_))
            failTooLong(call.span);
        return result;
    }

    std::optional<Value> loop(const Statement& statement, Scope& scope)
    {
        const Expression& over = statement.value;
        std::optional<Value> array;
        if (over.kind != Kind::Call || over.text != "range" || scope.find("range"))
            array = evaluate(over, scope);
        const Range steps =
            array ? Range{0, 1, at(over.span, [&] { return domain_.length(*array); })} : range(over, scope);
        if (!array && steps.count > 0 && handOver(statement, steps, scope))
            return std::nullopt;
        for (std::int64_t i = 0; i < steps.count; ++i) {
            const auto counter = [&] { return wholeNumber(steps[i]); };
            assign(statement.target, array ? row(*array, i, over.span) : at(over.span, counter), scope);
            if (auto returned = execute(statement.body, scope))
                return returned;
        }
        return std::nullopt;
    }

    // Offers a loop to the domain.
    bool handOver(const Statement& statement, const Range& steps, Scope& scope)
    {
        using State = typename Loop<Value>::State;
        const std::optional<LoopNames> names = namesIn(statement);
        if (!names)
            return false;
        const auto read = [&](bool own) {
            State state;
            for (const std::string& name : names->assigned) {
                const Binding* binding = scope.find(name);
                const Value* value =
                    own && !scope.names.contains(name) ? nullptr : std::get_if<Value>(binding);
                state.push_back(value            ? std::optional(*value)
                                : binding || own ? std::nullopt
                                                 : domain_.variable(name));
            }
            return state;
        };
        const auto write = [&](const State& state) {
            for (std::size_t k = 0; k < state.size(); ++k)
                if (state[k])
                    scope.names.insert_or_assign(names->assigned[k], *state[k]);
                else if (const auto found = scope.names.find(names->assigned[k]);
                         found != scope.names.end() && std::holds_alternative<Value>(found->second))
                    scope.names.erase(found);
        };
        const auto body = [&, depth = depth_, calls = calls_](const Value& index, const State& state) {
            depth_ = depth; // an earlier call may have thrown
            calls_ = calls;
            write(state);
            scope.names.insert_or_assign(statement.target.text, index);
            execute(statement.body, scope);
            return read(true);
        };
        State state = read(false);
        if (!at(statement.value.span, [&] { return domain_.run({steps, names->carried, body}, state); }))
            return false;
        scope.names.insert_or_assign(statement.target.text, wholeNumber(steps[steps.count - 1]));
        write(state);
        return true;
    }

    void assign(const Expression& target, Value value, Scope& scope)
    {
        if (target.kind == Kind::Name) {
            scope.names.insert_or_assign(target.text, std::move(value));
        } else if (target.kind == Kind::Index) {
            const Value whole = evaluate(target.children[0], scope);
            const auto where = subscripts(target, scope);
            assign(target.children[0], at(target.span, [&] { return domain_.replace(whole, where, value); }),
                   scope);
        } else {
            const std::size_t count = at(target.span, [&] { return domain_.length(value); });
            if (count != target.children.size())
                fail(target.span,
                     "cannot unpack " + counted(count, "value") + " into " +
                         counted(target.children.size(), "name"),
                     "Give one name for each.");
            for (std::size_t i = 0; i < count; ++i)
                assign(target.children[i], row(value, i, target.span), scope);
        }
    }

    // The target's own subscripts are worked out once.
    void update(const Expression& target, const Expression& operation, Scope& scope)
    {
        const bool indexed = target.kind == Kind::Index;
        const Expression& owner = indexed ? target.children[0] : target;
        const Value holder = evaluate(owner, scope);
        const auto where = indexed ? subscripts(target, scope) : std::vector<Subscript<Value>>();
        const Value before = indexed ? at(target.span, [&] { return domain_.index(holder, where); }) : holder;
        const Value operand = evaluate(operation.children[1], scope);
        Value result = at(operation.span, [&] {
            return domain_.updated(holder, domain_.binary(operation.operators[0], before, operand));
        });
        if (indexed)
            result = at(target.span, [&] { return domain_.replace(holder, where, result); });
        assign(owner, std::move(result), scope);
    }

    std::vector<Subscript<Value>> subscripts(const Expression& index, const Scope& scope)
    {
        const auto bound = [&](const Expression& e) {
            return e.kind == Kind::Absent ? std::nullopt : std::optional(integer(e, scope));
        };
        std::vector<Subscript<Value>> result;
        for (auto e = index.children.begin() + 1; e != index.children.end(); ++e)
            if (e->kind == Kind::Slice)
                result.push_back(
                    {std::nullopt, {bound(e->children[0]), bound(e->children[1]), bound(e->children[2])}});
            else
                result.push_back({evaluate(*e, scope)});
        return result;
    }

    Value evaluate(const Expression& e, const Scope& scope)
    {
        // Nesting and recursion are each bounded, but together they could still exhaust the stack.
        if (++depth_ > 8 * limits::nesting)
            fail(e.span, "nesting and recursion together are past the limit", "Use a loop.");
        Value value = dispatch(e, scope);
        --depth_;
        return value;
    }

    Value dispatch(const Expression& e, const Scope& scope)
    {
        switch (e.kind) {
        case Kind::Number: return at(e.span, [&] { return domain_.number(e.number); });
        case Kind::String: return at(e.span, [&] { return domain_.string(e.text); });
        case Kind::Name: return variable(e, scope);
        case Kind::Call: return call(e, scope);
        case Kind::Chain: return chain(e, scope);
        case Kind::Unary: {
            const Value x = evaluate(e.children[0], scope);
            return at(e.span, [&] { return domain_.unary(e.operators[0], x); });
        }
        case Kind::Index: {
            const Value x = evaluate(e.children[0], scope);
            const auto where = subscripts(e, scope);
            return at(e.span, [&] { return domain_.index(x, where); });
        }
        case Kind::List: {
            std::vector<Value> items;
            items.reserve(e.children.size());
            for (const Expression& item : e.children)
                items.push_back(evaluate(item, scope));
            return at(e.span, [&] { return domain_.list(items); });
        }
        default: fail(e.span, "a named argument cannot stand here", "Give the value alone.");
        }
    }

    Value chain(const Expression& e, const Scope& scope)
    {
        Value result = evaluate(e.children[0], scope);
        for (std::size_t i = 1; i < e.children.size(); ++i) {
            const Value right = evaluate(e.children[i], scope);
            const Span span =
                i + 1 == e.children.size() ? e.span : Span{e.children[0].span.begin, e.children[i].span.end};
            result = at(span, [&] { return domain_.binary(e.operators[i - 1], result, right); });
        }
        return result;
    }

    bool isBuiltIn(const std::string& name) const
    {
        const auto& names = domain_.functionNames();
        return std::find(names.begin(), names.end(), name) != names.end();
    }

    template <class Wanted>
    static std::vector<std::string> withNamesIn(const Scope& innermost, std::vector<std::string> names)
    {
        for (const Scope* scope = &innermost; scope; scope = scope->parent)
            for (const auto& [name, binding] : scope->names)
                if (std::holds_alternative<Wanted>(binding))
                    names.push_back(name);
        return names;
    }

    Value variable(const Expression& e, const Scope& scope)
    {
        const Binding* binding = scope.find(e.text);
        if (const Value* value = std::get_if<Value>(binding))
            return at(e.span, [&] { return *value; });
        asking_ = &scope;
        if (!binding)
            if (auto value = at(e.span, [&] { return domain_.variable(e.text); }))
                return *std::move(value);
        if (binding || isBuiltIn(e.text))
            fail(e.span, quote(e.text) + " is a function, not a value", "Call it, as in " + e.text + "(x).");
        fail(e.span, "unknown name " + quote(e.text),
             suggest(e.text, withNamesIn<Value>(scope, domain_.variableNames()),
                     "Assign it first, or give it as a parameter."));
    }

    Value call(const Expression& e, const Scope& scope)
    {
        asking_ = &scope;
        const Binding* binding = scope.find(e.text);
        const Function* function = std::get_if<Function>(binding);
        if (!function && (binding || !isBuiltIn(e.text))) {
            const Span name{e.span.begin, static_cast<std::uint32_t>(e.span.begin + e.text.size())};
            if (binding || domain_.variable(e.text))
                fail(name, quote(e.text) + " is a value, not a function",
                     "Index with [ ], and multiply with *.");
            if (e.text == "range")
                fail(name, "range belongs in a for loop", "For an array, use arange.");
            fail(name, "unknown function " + quote(e.text),
                 suggest(e.text, withNamesIn<Function>(scope, domain_.functionNames()),
                         "Define it with def."));
        }
        Arguments<Value> arguments;
        const auto valueOf = [&](const Expression& argument) {
            std::optional<Value> passed = function ? std::nullopt : functionNamed(argument, scope);
            return passed ? *std::move(passed) : evaluate(argument, scope);
        };
        for (const Expression& argument : e.children)
            if (argument.kind == Kind::Keyword)
                arguments.named.emplace_back(argument.text, valueOf(argument.children[0]));
            else
                arguments.positional.push_back(valueOf(argument));
        if (function)
            return invoke(*function, arguments, e);
        asking_ = &scope;
        return at(e.span, [&] { return domain_.call(e.text, arguments); });
    }

    std::optional<Value> functionNamed(const Expression& e, const Scope& scope)
    {
        if (e.kind != Kind::Name)
            return std::nullopt;
        const Binding* binding = scope.find(e.text);
        if (const Function* function = std::get_if<Function>(binding))
            return domain_.function(e.text, [this, function, &e](const Arguments<Value>& arguments) {
                return invoke(*function, arguments, e);
            });
        if (binding || !isBuiltIn(e.text) || domain_.variable(e.text))
            return std::nullopt;
        return domain_.function(e.text, [this, &e](const Arguments<Value>& arguments) {
            return domain_.call(e.text, arguments);
        });
    }

    Scope bind(const Function& function, const Arguments<Value>& arguments, const Expression& call) const
    {
        const Expression& head = function.definition->target;
        const std::string remedy = "It is defined as " + quote(source_.slice(head.span)) + ".";
        if (arguments.positional.size() > head.children.size())
            fail(call.span,
                 call.text + " takes " + counted(head.children.size(), "argument") + ", not " +
                     std::to_string(arguments.positional.size()),
                 remedy);
        Scope local{function.scope};
        for (std::size_t i = 0; i < arguments.positional.size(); ++i)
            local.names.emplace(head.children[i].text, arguments.positional[i]);
        for (const auto& argument : arguments.named) {
            const auto matches = [&](const Expression& parameter) {
                return parameter.text == argument.first;
            };
            if (std::none_of(head.children.begin(), head.children.end(), matches) ||
                !local.names.emplace(argument.first, argument.second).second)
                fail(call.span, "argument " + quote(argument.first) + " is unknown or given twice", remedy);
        }
        local.names.insert(function.defaults.begin(), function.defaults.end());
        for (const Expression& parameter : head.children)
            if (!local.names.contains(parameter.text))
                fail(call.span, "argument " + quote(parameter.text) + " is missing", remedy);
        return local;
    }

    Value invoke(const Function& function, const Arguments<Value>& arguments, const Expression& call)
    {
        if (++calls_ > limits::recursion)
            fail(call.span, "the recursion is past the limit of " + counted(limits::recursion, "call"),
                 "Use a loop.");
        if (++steps_ > stepLimit_)
            failTooLong(call.span);
        Scope local = bind(function, arguments, call);
        std::optional<Value> result = execute(function.definition->body, local);
        if (!result)
            fail(call.span, quote(call.text) + " returns nothing", "End its def with return.");
        --calls_;
        return *std::move(result);
    }

    const Source& source_;
    Domain<Value>& domain_;
    const Scope* asking_ = nullptr; // where the domain was last asked for a name or a call
    std::size_t stepLimit_ = domain_.stepLimit();
    std::size_t steps_ = 0;
    int depth_ = 0;
    int calls_ = 0;
};

} // namespace tessera::lang
