// The translator's expressions. A function of the script is written out where it is called.
#include "core/script/loops/translator.h"

#include "core/array/nests/functions.h"
#include "core/script/drawing_builtins.h"

#include <algorithm>
#include <fmt/format.h>

namespace tessera::array::loops {
namespace {

using Kind = lang::Expression::Kind;
using nest::Element;

// A function sees the names of an outer scope unless one between them has its own.
bool sees(const Scope* scope, const Scope& outer, const std::string& name)
{
    while (scope && scope != &outer && !scope->names.contains(name))
        scope = scope->parent.get();
    return scope == &outer;
}

bool hasReturn(std::span<const lang::Statement> block)
{
    return std::ranges::any_of(block, [](const lang::Statement& statement) {
        return statement.kind == lang::Statement::Kind::Return || hasReturn(statement.body) ||
               hasReturn(statement.otherwise);
    });
}

} // namespace

Operand Translator::evaluate(const Expression& e)
{
    switch (e.kind) {
    case Kind::Number: return nest::imported(nest_, around_.literal(e).array(), true);
    case Kind::String: return Value(e.text);
    case Kind::Name: return variable(e);
    case Kind::Call: return call(e);
    case Kind::Attribute: return attribute(e);
    case Kind::Comparison: return comparison(e);
    case Kind::Logic: return logic(e, 0);
    case Kind::Choice:
        return either(
            e, condition(e.children[1]), [&] { return evaluate(e.children[0]); },
            [&] { return evaluate(e.children[2]); });
    case Kind::Unary: return unary(nest_, e.operators[0], evaluate(e.children[0]));
    case Kind::Chain: {
        Operand result = evaluate(e.children[0]);
        for (std::size_t k = 1; k < e.children.size(); ++k) {
            onlyElementwise_ &= e.operators[k - 1] != lang::Operator::MatrixMultiply;
            result = binary(nest_, e.operators[k - 1], result, evaluate(e.children[k]));
        }
        return result;
    }
    case Kind::Index: {
        const Operand x = evaluate(e.children[0]);
        return indexed(nest_, x, subscripts(e), nameOfMask(e));
    }
    case Kind::List:
    case Kind::Tuple: {
        Operands items;
        for (const Expression& item : e.children)
            items.push_back(evaluate(item));
        return items;
    }
    default: throw Unsuited();
    }
}

// Only the truth of the operands of `and` and `or` counts here, so they may differ in type.
Element Translator::condition(const Expression& e)
{
    if (e.kind != Kind::Logic)
        return truthOf(nest_, evaluate(e));
    const Element truth = nest_.local(DType::Bool);
    nest_.builder().block([&](Nest::Label label) {
        for (const Expression& operand : e.children) {
            const Element own = condition(operand);
            nest_.set(truth, own);
            nest_.leave(label, e.operators[0] == lang::Operator::LogicalOr ? own : ~own);
        }
    });
    return nest_.get(truth);
}

Operand Translator::variable(const Expression& name, bool toCall)
{
    const Frame* holder = frame_->own.contains(name.text) ? frame_ : nullptr;
    Scope& outer = *frame_->outer;
    if (!holder && root_.own.contains(name.text) && sees(&outer, around_.scope, name.text))
        holder = &root_;
    if (holder) {
        const auto found = holder->bindings.find(name.text);
        if (found == holder->bindings.end())
            throw Unsuited{true};
        return found->second.value;
    }

    const std::optional<Value> value = around_.lookUp(name, outer, toCall);
    if (!value)
        throw Unsuited();
    const bool isScripts = outer.find(name.text) != nullptr;
    const bool hasEffect = name.text == "slider" || isDrawingFunction(name.text);
    if (value->as<Value::Function>() && !isScripts && !hasEffect && builtins().contains(name.text))
        return &builtins().at(name.text);
    return imported(nest_, *value, value->as<Array>() && around_.mayFix(name.text, *value->as<Array>()));
}

Operand Translator::comparison(const Expression& e)
{
    Operand left = evaluate(e.children[0]);
    Strip result;
    for (std::size_t k = 1; k < e.children.size(); ++k) {
        Operand right = evaluate(e.children[k]);
        const Strip own = binary(nest_, e.operators[k - 1], left, right);
        result = k == 1 ? own : binary(nest_, lang::Operator::And, result, own);
        left = std::move(right);
    }
    return result;
}

Operand Translator::either(const Expression& e, Element truth, const std::function<Operand()>& first,
                           const std::function<Operand()>& second)
{
    if (const std::optional<double> known = nest_.builder().constantOf(truth.real))
        return *known != 0 ? first() : second();
    onlyElementwise_ = false;
    const std::string name = fmt::format("choice {}", fmt::ptr(&e));
    for (const bool holds : {true, false})
        nest_.when(holds ? truth : ~truth, [&] {
            const Operand value = holds ? first() : second();
            if (!value.as<Strip>())
                throw Unsuited();
            variableFor(name, *value.as<Strip>()).write(*value.as<Strip>());
        });
    return frame_->variables.at(name).read();
}

Operand Translator::logic(const Expression& e, std::size_t first)
{
    Operand own = evaluate(e.children[first]);
    if (first + 1 == e.children.size())
        return own;
    const Element truth = truthOf(nest_, own);
    const Element ends = e.operators[0] == lang::Operator::LogicalOr ? truth : ~truth;
    return either(
        e, ends, [&] { return own; }, [&] { return logic(e, first + 1); });
}

Operand Translator::attribute(const Expression& e)
{
    const Operand x = evaluate(e.children[0]);
    if (e.text == "dtype")
        return Value(std::string(nameOf(asarray(nest_, stripOf(nest_, x)).dtype)));
    if (e.text != "T" && e.text != "shape" && e.text != "ndim" && e.text != "size" && e.text != "real" &&
        e.text != "imag")
        throw Unsuited();
    return builtin(builtins().at(e.text == "T" ? "transpose" : e.text), {{x}});
}

nest::Subscripts Translator::subscripts(const Expression& index)
{
    const auto bound = [&](const Expression& e) -> std::optional<Count> {
        const Operand x = e.kind == Kind::Absent ? Operand() : evaluate(e);
        return x.isNone() ? std::nullopt : std::optional(countOf(nest_, stripOf(nest_, x)));
    };
    nest::Subscripts at;
    for (auto e = index.children.begin() + 1; e != index.children.end(); ++e) {
        if (e->kind == Kind::Slice) {
            const std::optional<Count> step = bound(e->children[2]);
            at.emplace_back(nest::Slice{bound(e->children[0]), bound(e->children[1]),
                                        step ? step->fixed().value_or(0) : 1});
        } else if (const Operand x = evaluate(*e); x.isNone()) {
            at.emplace_back(array::NewAxis());
        } else if (x.as<Value>() && x.as<Value>()->as<Ellipsis>()) {
            at.emplace_back(Ellipsis());
        } else {
            at.emplace_back(stripOf(nest_, x));
        }
        const Strip* mask = std::get_if<Strip>(&at.back());
        onlyElementwise_ &= mask && mask->dtype == DType::Bool;
    }
    return at;
}

// Within one statement of one call, equal texts have equal values.
std::string Translator::nameOfMask(const Expression& index) const
{
    std::string name(around_.source.slice(index.children.back().span));
    for (const Expression* call : frame_->calls)
        name += fmt::format(" {}", fmt::ptr(call));
    return name;
}

Operand Translator::builtin(const Builtin& function, const Call& arguments)
{
    Operand result = called(nest_, function, arguments);
    onlyElementwise_ &= isElementwise(function.name()) || constantOf(result);
    return result;
}

Operand Translator::call(const Expression& e)
{
    const Expression& callee = e.children[0];
    Call arguments;
    Operand function;
    if (callee.kind != Kind::Attribute) {
        function = callee.kind == Kind::Name ? variable(callee, true) : evaluate(callee);
    } else {
        // These attributes are no methods.
        constexpr std::string_view properties[] = {"shape", "ndim", "size", "real", "imag", "sort", "append"};
        if (!builtins().contains(callee.text) || std::ranges::count(properties, callee.text) > 0)
            throw Unsuited();
        function = &builtins().at(callee.text);
        arguments.positional.push_back(evaluate(callee.children[0]));
    }
    for (auto argument = e.children.begin() + 1; argument != e.children.end(); ++argument)
        if (argument->kind == Kind::Keyword)
            arguments.named.emplace_back(argument->text, evaluate(argument->children[0]));
        else
            arguments.positional.push_back(evaluate(*argument));
    if (Operands& all = arguments.positional; callee.kind == Kind::Attribute && all.size() > 2 &&
                                              (callee.text == "reshape" || callee.text == "transpose"))
        all = {all[0], Operands(all.begin() + 1, all.end())};

    if (const auto* known = function.as<const Builtin*>())
        return builtin(**known, arguments);
    const Value own = fixedValueOf(function);
    if (!own.function().definition)
        throw Unsuited();
    return invoke(e, *own.function().definition, arguments);
}

Operand Translator::invoke(const Expression& e, const OwnFunction& definition, const Call& arguments)
{
    constexpr std::size_t deepest = 12;
    const std::span<const Expression> parameters = std::span(definition.head.children).subspan(1);
    Frame own{definition.scope.get(), frame_->calls};
    if (std::ranges::count(own.calls, &e) > 0 || own.calls.size() == deepest ||
        arguments.positional.size() > parameters.size())
        throw Unsuited();
    own.calls.push_back(&e);

    std::map<std::string, Operand> given;
    for (std::size_t k = 0; k < arguments.positional.size(); ++k)
        given.emplace(parameters[k].text, arguments.positional[k]);
    for (const auto& [name, value] : arguments.named)
        if (std::ranges::count(parameters, name, &Expression::text) == 0 ||
            !given.emplace(name, value).second)
            throw Unsuited();
    for (const auto& [name, value] : definition.defaults)
        if (!given.contains(name))
            given.emplace(name, imported(nest_, value, true));
    if (given.size() != parameters.size())
        throw Unsuited();

    Frame* const caller = std::exchange(frame_, &own);
    for (auto& [name, value] : given) {
        own.own.insert(name);
        bind(name, std::move(value));
    }
    Operand result = definition.body ? resultOf(*definition.body) : evaluate(definition.head.children[0]);
    frame_ = caller;
    return result;
}

Operand Translator::resultOf(const lang::Block& body)
{
    for (const Statement& statement : body)
        addAssignedNames(statement, frame_->own);
    if (const auto others = std::span(body).first(body.size() - 1);
        body.back().kind == Statement::Kind::Return && !hasReturn(others)) {
        execute(others);
        return evaluate(body.back().value);
    }

    nest_.builder().block([&](Nest::Label label) {
        frame_->end = label;
        if (execute(body)) // and so returns nothing
            nest_.guard(constant(nest_.builder(), DType::Bool, 0));
    });
    if (!frame_->results)
        throw Unsuited();
    Operands items;
    for (std::size_t k = 0; k < std::max<std::size_t>(*frame_->results, 1); ++k)
        items.emplace_back(frame_->variables.at(fmt::format("result {}", k)).read());
    return *frame_->results == 0 ? items[0] : items;
}

Translator::Sequence Translator::zipped(std::vector<Sequence> parts)
{
    Count count = parts[0].count;
    for (const Sequence& part : parts)
        count = minimum(count, part.count);
    const auto item = [parts = std::move(parts)](const Count& k) {
        Operands row;
        for (const Sequence& part : parts)
            row.push_back(part.item(k));
        return row;
    };
    return {count, item};
}

Translator::Sequence Translator::sequenceOf(const Items& items)
{
    if (!items.parts.empty()) {
        std::vector<Sequence> parts;
        parts.reserve(items.parts.size());
        for (const Items& part : items.parts)
            parts.push_back(sequenceOf(part));
        return zipped(std::move(parts));
    }
    // The start and the count are no part of the code, but what follows from their sizes is.
    const Count count{nest::imported(nest_, items.count).number(), nest_.count(items.count).bounds};
    if (!items.range) {
        onlyElementwise_ = false;
        const Operand whole = imported(nest_, items.whole, false);
        return {count, [this, whole](const Count& k) { return indexed(nest_, whole, {numberOf(k)}); }};
    }
    const lang::Range range = *items.range;
    const Count start{nest::imported(nest_, range.start).number(), nest_.count(range.start).bounds};
    return {count, [start, range](const Count& k) { return numberOf(start + k * range.step); }};
}

Translator::Sequence Translator::rangeOf(const Operands& bounds)
{
    if (bounds.empty() || bounds.size() > 3)
        throw Unsuited();
    const auto bound = [&](std::size_t k) { return countOf(nest_, stripOf(nest_, bounds[k])); };
    const Count start = bounds.size() > 1 ? bound(0) : nest_.count(0);
    const Count stop = bound(bounds.size() > 1);
    const Count step = bounds.size() > 2 ? bound(2) : nest_.count(1);
    nest_.guard(~(step.value == 0));

    // A step of unknown sign has a count for each, of which one is 0.
    const Count zero = nest_.count(0);
    const Count one = nest_.count(1);
    const Count upwards = step.bounds.high > 0 ? stepsOver(stop - start, maximum(step, one)) : zero;
    const Count downwards = step.bounds.low < 0 ? stepsOver(start - stop, maximum(zero - step, one)) : zero;
    Count count = step.bounds.low > 0 ? upwards : downwards;
    if (step.bounds.low <= 0 && step.bounds.high >= 0)
        count = {select(step.value > 0, upwards.value, downwards.value),
                 {0, maximum(upwards, downwards).bounds.high}};
    const nest::Bounds within{
        step.bounds.low > 0 ? start.bounds.low : std::min(start.bounds.low, stop.bounds.low + 1),
        step.bounds.high < 0
            ? start.bounds.high
            : std::max(stop.bounds.high - 1, step.bounds.low > 0 ? start.bounds.low : start.bounds.high)};
    return {count,
            [=](const Count& k) { return nest::numberOf(start.value + k.value * step.value, true, within); }};
}

// The loop goes over the values that it has at its start, whatever it then assigns.
Translator::Sequence Translator::sequenceOf(const Expression& over, const lang::Names& assigned)
{
    const bool isPlainCall = over.kind == Kind::Call && over.children[0].kind == Kind::Name &&
                             std::ranges::count(over.children, Kind::Keyword, &Expression::kind) == 0;
    const Operand function = isPlainCall ? variable(over.children[0], true) : Operand();
    const std::string name = function.as<const Builtin*>() ? (*function.as<const Builtin*>())->name() : "";
    const std::span<const Expression> arguments = std::span(over.children).subspan(isPlainCall);

    if (name == "range") {
        Operands bounds;
        for (const Expression& bound : arguments)
            bounds.push_back(evaluate(bound));
        return rangeOf(bounds);
    }
    onlyElementwise_ = false;
    if (name == "reversed" && arguments.size() == 1) {
        const Sequence forwards = sequenceOf(arguments[0], assigned);
        const auto item = [forwards](const Count& k) {
            return forwards.item({forwards.count.value - 1 - k.value, k.bounds});
        };
        return {forwards.count, item};
    }
    if ((name == "enumerate" && arguments.size() == 1) || (name == "zip" && !arguments.empty())) {
        std::vector<Sequence> parts;
        for (const Expression& part : arguments)
            parts.push_back(sequenceOf(part, assigned));
        if (name == "enumerate")
            parts.insert(parts.begin(), {parts[0].count, [](const Count& k) { return numberOf(k); }});
        return zipped(std::move(parts));
    }

    Operand whole = evaluate(over);
    if (const Strip* rows = whole.as<Strip>();
        rows && (rows->mask || !rows->formula->place || readsAny(*rows, assigned)))
        whole = stored(nest_, *rows);
    return {lengthOf(nest_, whole),
            [this, whole](const Count& k) { return indexed(nest_, whole, {numberOf(k)}); }};
}

} // namespace tessera::array::loops
