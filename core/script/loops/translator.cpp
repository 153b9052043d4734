// The translator's statements. A name stands for an expression for as long as it can, and moves into a
// variable where paths meet or where a part of it is assigned. Before a variable changes, all else that reads
// it gets a copy.
#include "core/script/loops/translator.h"

#include <algorithm>
#include <fmt/format.h>

namespace tessera::array::loops {
namespace {

using nest::Element;

const std::string& nameWithin(const lang::Expression& target)
{
    if (target.kind == lang::Expression::Kind::Index)
        return nameWithin(target.children[0]);
    if (target.kind != lang::Expression::Kind::Name)
        throw Unsuited();
    return target.text;
}

void forEachStrip(Operand& value, const std::function<void(Strip&)>& visit)
{
    if (Strip* strip = std::get_if<Strip>(&value))
        visit(*strip);
    if (Operands* items = std::get_if<Operands>(&value))
        for (Operand& item : *items)
            forEachStrip(item, visit);
}

// The targets that are parts of arrays.
void addParts(const lang::Expression& target, std::vector<const lang::Expression*>& parts)
{
    if (target.kind == lang::Expression::Kind::Index)
        parts.push_back(&target);
    else
        for (const lang::Expression& item : target.children)
            addParts(item, parts);
}

} // namespace

Translator::Translator(const Surroundings& around, const Statement& loop, const Items* items, Forms& forms)
    : around_(around), forms_(forms), root_{&around.scope}
{
    addAssignedNames(loop, root_.own);
    nest_.build([&](Element counter, Element last) {
        for (const std::string& name : root_.own) {
            if (!around_.liveness.betweenSteps(loop).contains(name))
                continue;
            handedOver_.push_back(name);
            const std::optional<Value> value =
                around_.lookUp({Expression::Kind::Name, loop.value.span, {}, name}, around_.scope, false);
            if (value && !value->as<Value::Function>())
                root_.bindings[name] = {imported(nest_, *value, false)};
        }
        const std::optional<Sequence> sequence = items ? std::optional(sequenceOf(*items)) : std::nullopt;
        this->loop(loop, items ? &*sequence : nullptr, counter, last);

        std::erase_if(handedOver_, [&](const std::string& name) { return !root_.variables.contains(name); });
        for (const std::string& name : handedOver_)
            root_.variables.at(name).keep();
    });
}

void Translator::handOver() const
{
    for (const std::string& name : handedOver_)
        if (std::optional<Array> value = root_.variables.at(name).kept())
            around_.scope.names.insert_or_assign(name, *std::move(value));
}

bool Translator::execute(std::span<const Statement> block)
{
    return std::ranges::all_of(block, [&](const Statement& statement) {
        const bool goesOn = execute(statement);
        keepOnly(around_.liveness.after(statement));
        return goesOn;
    });
}

bool Translator::execute(const Statement& statement)
{
    using enum Statement::Kind;
    onlyElementwise_ &= statement.kind == Assign || statement.kind == Update || statement.kind == Pass;
    switch (statement.kind) {
    case Evaluate: evaluate(statement.value); return true;
    case Assign: assignAll(statement); return true;
    case Update: update(statement); return true;
    case If: return branch(statement);
    case For:
    case While: innerLoop(statement); return true;
    case Return: leaveFunction(statement); return false;
    case Break:
    case Continue:
        arriveAt(*frame_->loops.back().junction);
        nest_.leave(statement.kind == Break ? frame_->loops.back().end : frame_->loops.back().next);
        return false;
    case Pass: return true;
    default: throw Unsuited();
    }
}

bool Translator::branch(const Statement& statement)
{
    const Element truth = condition(statement.value);
    if (const std::optional<double> known = nest_.builder().constantOf(truth.real))
        return execute(*known != 0 ? statement.body : statement.otherwise);

    const Junction junction = junctionAt(statement, around_.liveness.after(statement));
    const Bindings before = frame_->bindings;
    std::optional<lang::Names> saved; // by each arm that reaches its end
    const auto arm = [&](const lang::Block& block) {
        frame_->bindings = before;
        if (!execute(block))
            return;
        lang::Names own = arriveAt(junction);
        std::erase_if(own, [&](const std::string& name) { return saved && !saved->contains(name); });
        saved = std::move(own);
    };
    nest_.builder().block([&](Nest::Label end) {
        nest_.when(truth, [&] {
            arm(statement.body);
            nest_.leave(end);
        });
        arm(statement.otherwise);
    });
    resumeAt(junction, saved.value_or(lang::Names()));
    return saved.has_value();
}

// A return from the function that holds the loop is left to the evaluator, as a fault is.
void Translator::leaveFunction(const Statement& statement)
{
    if (frame_ == &root_)
        return nest_.guard(constant(nest_.builder(), DType::Bool, 0));
    const Operand value = evaluate(statement.value);
    const Operands items = value.as<Operands>() ? *value.as<Operands>() : Operands{value};
    const std::size_t results = value.as<Operands>() ? items.size() : 0;
    if (items.empty() || frame_->results.value_or(results) != results)
        throw Unsuited();
    frame_->results = results;
    for (std::size_t k = 0; k < items.size(); ++k) {
        if (!items[k].as<Strip>())
            throw Unsuited();
        variableFor(fmt::format("result {}", k), *items[k].as<Strip>()).write(*items[k].as<Strip>());
    }
    nest_.leave(*frame_->end);
}

// An array moves into its variable before the value is worked out, which may read either.
void Translator::prepare(const Expression& target)
{
    if (target.kind == Expression::Kind::Index) {
        variable({Expression::Kind::Name, target.span, {}, nameWithin(target)});
        save(nameWithin(target));
    }
}

void Translator::assignAll(const Statement& statement)
{
    std::vector<const Expression*> parts;
    addParts(statement.target, parts);
    lang::Names changed;
    for (const Expression* part : parts) {
        prepare(*part);
        changed.insert(nameWithin(*part));
    }

    Operand value = evaluate(statement.value);
    const std::vector<Expression>& targets = statement.target.children;
    if (targets.size() == 1 && targets[0].kind == Expression::Kind::Index) {
        const Strip whole = partOf(targets[0].children[0]);
        const nest::Subscripts at = subscripts(targets[0]);
        const Strip part = stripOf(nest_, value);
        keepOnly(around_.liveness.after(statement));
        detachFrom(changed);
        return nest::assign(nest_, whole, at, part, nameOfMask(targets[0]));
    }
    detach(value, changed);
    for (const Expression& target : targets)
        assign(target, value);
}

void Translator::assign(const Expression& target, const Operand& value)
{
    if (target.kind == Expression::Kind::Name)
        return bind(target.text, value);
    if (target.kind == Expression::Kind::Index) {
        const Strip whole = partOf(target.children[0]);
        const nest::Subscripts at = subscripts(target);
        detachFrom({nameWithin(target)});
        return nest::assign(nest_, whole, at, stripOf(nest_, value));
    }
    const Operands items = itemsOf(nest_, value);
    if (items.size() != target.children.size())
        throw Unsuited();
    for (std::size_t k = 0; k < items.size(); ++k)
        assign(target.children[k], items[k]);
}

// An array in its variable, or a view of one there.
Strip Translator::partOf(const Expression& target)
{
    const auto found = frame_->bindings.find(nameWithin(target));
    if (found == frame_->bindings.end() || !found->second.inVariable)
        throw Unsuited();
    Strip part = strip(target);
    if (!part.formula->place || part.mask ||
        part.formula->place->storage != frame_->variables.at(found->first).storage())
        throw Unsuited();
    return part;
}

void Translator::update(const Statement& statement)
{
    const Expression& target = statement.target;
    const lang::Operator op = statement.value.operators[0];
    const Expression& operand = statement.value.children[1];
    onlyElementwise_ &= op != lang::Operator::MatrixMultiply;
    if (target.kind == Expression::Kind::Name) {
        const Operand holder = variable(target);
        if (!holder.as<Strip>())
            throw Unsuited();
        return bind(target.text,
                    updated(nest_, *holder.as<Strip>(), binary(nest_, op, holder, evaluate(operand))));
    }

    prepare(target);
    const Strip whole = partOf(target.children[0]);
    const nest::Subscripts at = subscripts(target);
    const Strip before = nest::indexed(nest_, whole, at, nameOfMask(target));
    const Strip result = updated(nest_, whole, binary(nest_, op, before, evaluate(operand)));
    keepOnly(around_.liveness.after(statement));
    detachFrom({nameWithin(target)});
    nest::assign(nest_, whole, at, result, nameOfMask(target));
}

// A name may be read many times, so a costly array is stored.
void Translator::bind(const std::string& name, Operand value)
{
    constexpr double cheap = 16;
    forEachStrip(value, [&](Strip& x) {
        if (x.mask || x.formula->cost > cheap)
            x = stored(nest_, x);
    });
    frame_->bindings.insert_or_assign(name, Binding{std::move(value)});
}

void Translator::keepOnly(const lang::Names& live)
{
    std::erase_if(frame_->bindings, [&](const auto& entry) { return !live.contains(entry.first); });
}

nest::Variable& Translator::variableFor(const std::string& name, const Strip& value)
{
    nest::Form& form = forms_.try_emplace({frame_->calls, name}, formOf(value)).first->second;
    form = joined(form, formOf(value));
    largestArray_ = std::max(largestArray_, value.rank() > 0 ? value.capacity() : 0);
    const auto found = frame_->variables.find(name);
    if (found != frame_->variables.end() && found->second.form() == form)
        return found->second;
    widened_ |= found != frame_->variables.end();
    return frame_->variables.insert_or_assign(name, nest::Variable(nest_, form)).first->second;
}

bool Translator::readsAny(const Strip& x, const lang::Names& variables) const
{
    return std::ranges::any_of(frame_->variables, [&](const auto& entry) {
        return entry.second.storage() && variables.contains(entry.first) && x.reads(*entry.second.storage());
    });
}

void Translator::detach(Operand& value, const lang::Names& variables)
{
    forEachStrip(value, [&](Strip& x) {
        if (readsAny(x, variables))
            x = stored(nest_, x);
    });
}

// For variables that are about to change. Their own names are left as they are.
void Translator::detachFrom(const lang::Names& variables)
{
    for (auto& [name, binding] : frame_->bindings)
        if (!variables.contains(name))
            detach(binding.value, variables);
}

void Translator::save(const std::string& name)
{
    Binding& binding = frame_->bindings.at(name);
    if (binding.inVariable)
        return;
    if (!binding.value.as<Strip>())
        throw Unsuited{true};
    const Strip value = *binding.value.as<Strip>();
    nest::Variable& own = variableFor(name, value);
    detachFrom({name});
    own.write(value);
    binding = {own.read(), true};
}

Translator::Junction Translator::junctionAt(const Statement& statement, const lang::Names& live)
{
    Junction junction;
    addAssignedNames(statement, junction.assigned);
    std::ranges::set_intersection(junction.assigned, live, std::inserter(junction.live, junction.live.end()));
    detachFrom(junction.assigned);
    junction.others = frame_->bindings;
    std::erase_if(junction.others,
                  [&](const auto& entry) { return junction.assigned.contains(entry.first); });
    return junction;
}

// Gives the names that it has saved, which are the live ones that have a value on this path.
lang::Names Translator::arriveAt(const Junction& junction)
{
    keepOnly(junction.live);
    lang::Names saved;
    for (const auto& entry : frame_->bindings) {
        save(entry.first);
        saved.insert(entry.first);
    }
    return saved;
}

void Translator::resumeAt(const Junction& junction, const lang::Names& saved)
{
    frame_->bindings = junction.others;
    for (const std::string& name : saved)
        frame_->bindings[name] = {frame_->variables.at(name).read(), true};
}

void Translator::innerLoop(const Statement& statement)
{
    lang::Names assigned;
    addAssignedNames(statement, assigned);
    const bool counts = statement.kind == Statement::Kind::For;
    onlyElementwise_ = true;
    const std::optional<Sequence> sequence =
        counts ? std::optional(sequenceOf(statement.value, assigned)) : std::nullopt;
    const Element counter = nest_.local(DType::I64);
    nest_.set(counter, nest_.count(0).value);
    loop(statement, counts ? &*sequence : nullptr, counter, counts ? sequence->count.value : Element());
    onlyElementwise_ = false;
}

// A while loop has no sequence, and within another loop no last step either. The counter ends as the number
// of steps taken, or as -1 if the loop has ended by itself.
void Translator::loop(const Statement& statement, const Sequence* sequence, Element counter, Element last)
{
    constexpr double usualSteps = 30;
    constexpr double manyElements = 1024;
    const bool outermost = frame_ == &root_ && frame_->loops.empty();
    const lang::Names& live = around_.liveness.betweenSteps(statement);

    // What the steps share is worked out once.
    keepOnly(live);
    lang::Names assigned;
    addAssignedNames(statement, assigned);
    for (auto& [name, binding] : frame_->bindings)
        forEachStrip(binding.value, [&, shared = !assigned.contains(name)](Strip& x) {
            if (shared && !x.formula->parts.empty())
                x = stored(nest_, x);
        });
    const Junction junction = junctionAt(statement, live);
    largestArray_ = 0;
    const lang::Names saved = arriveAt(junction);

    const nest::Bounds steps = sequence ? sequence->count.bounds : nest::Bounds{0, INFINITY};
    const double likely = outermost ? 1 : steps.high < 0x1p40 ? (steps.low + steps.high) / 2 : usualSteps;
    nest_.builder().block([&](Nest::Label stopped) {
        nest_.builder().block([&](Nest::Label end) {
            nest_.loop(steps.high, likely, [&](Nest::Label) {
                resumeAt(junction, saved);
                const Count k{nest_.get(counter), {0, steps.high - 1}};
                if (last.builder)
                    nest_.leave(stopped, last <= k.value);
                if (sequence)
                    assign(statement.target, sequence->item(k));
                else
                    nest_.leave(end, ~condition(statement.value));
                nest_.builder().block([&](Nest::Label next) {
                    frame_->loops.push_back({&junction, next, end});
                    if (execute(statement.body))
                        arriveAt(junction);
                    frame_->loops.pop_back();
                });
                nest_.set(counter, k.value + 1);
            });
        });
        if (outermost)
            nest_.set(counter, nest_.count(-1).value);
    });
    resumeAt(junction, saved);

    // Element-wise steps are better run with each element in a register throughout, as traceLoop() does.
    if (sequence && onlyElementwise_ && largestArray_ >= (outermost ? 1 : manyElements))
        throw Unsuited();
}

} // namespace tessera::array::loops
