#include "core/array/graph/trace.h"

#include "core/array/graph/copy.h"
#include "core/array/runtime/fusion.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <unordered_set>

namespace tessera::array {
namespace {

std::atomic<std::uint64_t> tracesBegun = 0; // so an inner one has the higher number

Trace* innermostOf(const std::vector<Operand>& operands)
{
    Trace* innermost = nullptr;
    for (const Operand& operand : operands)
        if (Trace* own = operand.array.node().trace;
            own && (!innermost || own->number() > innermost->number()))
            innermost = own;
    return innermost;
}

// Whether taylor can follow the operation element by element.
bool suitsASeries(const Operation& operation, const std::vector<Operand>& operands)
{
    const auto isSmall = [](const Shape& shape) {
        return std::cmp_less_equal(elementCount(shape), limits::formulaArraySize);
    };
    return operation.primitive->traits.hasSeries &&
           std::ranges::all_of(operation.results, isSmall, &ArrayType::shape) &&
           std::ranges::all_of(operands, [&](const Operand& x) { return isSmall(x.array.shape()); });
}

bool mayRound(const Operation& operation)
{
    const Primitive& primitive = *operation.primitive;
    return !primitive.traits.rearranges && !primitive.as<Copy>() &&
           std::ranges::any_of(operation.results,
                               [](const ArrayType& type) { return isInexact(type.dtype); });
}

} // namespace

lang::Origin& currentOrigin()
{
    thread_local lang::Origin origin;
    return origin;
}

Arrays Recorded::inputs(Arrays arguments) const
{
    arguments.insert(arguments.end(), captures.begin(), captures.end());
    return arguments;
}

Trace::Context& Trace::context()
{
    thread_local Context own;
    return own;
}

Trace::Within::Within(Context inside) : before_(std::exchange(context(), inside)) {}

Trace::Within::~Within()
{
    context() = before_;
}

Trace::Trace(Purpose purpose) : purpose_(purpose), number_(++tracesBegun), outside_(context())
{
    context().transforming |= purpose == Purpose::Transform || purpose == Purpose::Series;
    if (purpose == Purpose::Series)
        context().series = this;
}

// A node that outlives its trace is left without operands, so that no long chain is freed by recursion.
Trace::~Trace()
{
    context() = outside_;
    const auto ended = std::make_shared<Definition>(Definition{Placeholder()});
    for (const Array& x : nodes_) {
        x.node().trace = nullptr;
        x.node().define(ended);
    }
}

Array Trace::placeholder(ArrayType type, std::optional<Array> value, bool varies)
{
    const bool decidable = value && value->node().decidable;
    const std::shared_ptr<Engine> engine = value ? value->node().engine : nullptr;
    const Array x(std::make_shared<Node>(
        std::move(type), std::make_shared<Definition>(Definition{Placeholder{std::move(value)}})));
    x.node().engine = engine;
    x.node().trace = this;
    x.node().decidable = decidable;
    x.node().varies = varies;
    nodes_.push_back(x);
    return placeholders_.emplace_back(x);
}

Trace* Trace::choose(const Operation& operation, std::vector<Operand>& operands)
{
    Trace* trace = innermostOf(operands);
    Trace* series = context().series;
    if (!series || (trace && trace->number_ > series->number_))
        return trace;
    if (suitsASeries(operation, operands))
        return !operands.empty() && mayRound(operation) ? series : trace;

    // What taylor cannot follow, and need not, is worked out beforehand.
    const auto isFree = [&](const Operand& x) {
        return x.array.node().trace != series || x.array.node().fixed;
    };
    if (trace != series || !std::ranges::all_of(operands, isFree))
        return trace;
    for (Operand& operand : operands)
        if (operand.array.node().trace == series)
            operand.array = series->valueOf(operand.array);
    return choose(operation, operands);
}

void Trace::add(const Arrays& results)
{
    constexpr std::size_t longestLoop = 2000;
    if (nodes_.size() >= limits::tracedOperations)
        throw LimitError("the function is past the limit of " +
                             counted(limits::tracedOperations, "traced operation"),
                         "Write what repeats as a loop over a range, whose index picks no element.");
    bool decidable = true;
    bool varies = false;
    bool fixed = true;
    const auto definition = results[0].node().definition();
    for (const Operand& operand : definition->operands) {
        const Node& node = operand.array.node();
        decidable &= node.decidable;
        varies |= node.trace == this && node.varies;
        fixed &= node.trace != this || node.fixed;
    }
    for (const Array& x : results) {
        Node& node = nodes_.emplace_back(x).node();
        node.trace = this;
        node.decidable = decidable;
        node.varies = varies && isInexact(node.dtype);
        node.fixed = fixed;
    }
    if (isOptional() && nodes_.size() > longestLoop)
        giveUp();
}

Recorded Trace::record(const Arrays& results) const
{
    Arrays captures;
    std::unordered_map<const Node*, int> numbers;
    std::unordered_set<const Definition*> needed;
    const auto need = [&](const Array& x) {
        if (x.node().trace == this)
            needed.insert(x.node().definition().get());
        else if (numbers.emplace(&x.node(), placeholders_.size() + captures.size()).second)
            captures.push_back(x);
    };
    std::ranges::for_each(results, need);
    for (std::size_t k = nodes_.size(); k-- > 0;)
        if (const auto definition = nodes_[k].node().definition(); needed.contains(definition.get()))
            for (const Operand& operand : definition->operands)
                need(operand.array);

    auto recording = std::make_shared<Recording>();
    for (const Array& x : placeholders_) {
        numbers[&x.node()] = static_cast<int>(recording->inputs.size());
        recording->inputs.push_back(typeOf(x));
    }
    for (const Array& x : captures)
        recording->inputs.push_back(typeOf(x));
    int next = static_cast<int>(recording->inputs.size());
    for (const Array& x : nodes_) {
        const auto definition = x.node().definition();
        if (!definition->as<Operation>() || !needed.contains(definition.get()))
            continue;
        if (x.node().output == 0) {
            Recording::Step step{*definition->as<Operation>(), {}, next};
            for (const Operand& operand : definition->operands)
                step.operands.push_back({numbers.at(&operand.array.node()), operand.reads, operand.places});
            recording->steps.push_back(std::move(step));
        }
        numbers[&x.node()] = next++;
    }
    for (const Array& x : results)
        recording->results.push_back(numbers.at(&x.node()));
    return {std::move(recording), std::move(captures)};
}

Array Trace::valueOf(const Array& x)
{
    const Within within(outside_);
    for (Arrays pending{x}; !pending.empty();) {
        const auto definition = pending.back().node().definition();
        if (values_.contains(definition.get())) {
            pending.pop_back();
            continue;
        }
        if (const auto* placeholder = definition->as<Placeholder>()) {
            values_[definition.get()] = {placeholder->value.value()};
            continue;
        }
        const std::size_t before = pending.size();
        std::vector<Operand> operands = definition->operands;
        for (Operand& operand : operands) {
            const Node& node = operand.array.node();
            if (node.trace != this)
                continue;
            if (const auto known = values_.find(node.definition().get()); known != values_.end())
                operand.array = known->second[node.output];
            else
                pending.push_back(operand.array);
        }
        if (const Operation& operation = *definition->as<Operation>(); pending.size() == before)
            atOrigin(operation.origin,
                     [&] { values_[definition.get()] = applied(operation, std::move(operands)); });
    }
    return values_.at(x.node().definition().get())[x.node().output];
}

void Trace::giveUp()
{
    const Within within(outside_);
    gaveUp_ = true;
    Arrays twins;
    // Operands come first, so each operation finds real ones.
    for (const Array& x : Arrays(nodes_)) {
        Node& node = x.node();
        const auto definition = node.definition();
        if (const auto* placeholder = definition->as<Placeholder>())
            twins = {placeholder->value.value_or(Array())};
        else if (const Operation& operation = *definition->as<Operation>(); node.output == 0)
            atOrigin(operation.origin, [&] { twins = applied(operation, definition->operands); });

        const Array twin = twins[node.output];
        const auto own = twin.node().definition();
        const bool exists = own->as<Stored>() || own->as<Scalar>();
        const Operation copy{primitiveOf(Copy{node.dtype}), {typeOf(twin)}};
        node.define(exists ? own : std::make_shared<Definition>(Definition{copy, {twin}}));
        node.weight = twin.node().weight + 1;
        node.waiting = twin.node().waiting;
        node.engine = twin.node().engine;
        node.bound = twin.node().bound;
        node.output = 0;
        node.trace = nullptr;
        node.decidable = true;
        if (Trace* outer = twin.node().trace)
            outer->add({x});
    }
    nodes_.clear();
}

bool isTransforming()
{
    return Trace::context().transforming;
}

bool isRecordingRoundings()
{
    return Trace::context().series != nullptr;
}

Recorded traced(const std::vector<ArrayType>& types, const ArrayFunction& function, Trace::Purpose purpose)
{
    Trace trace(purpose);
    Arrays arguments;
    arguments.reserve(types.size());
    for (const ArrayType& type : types)
        arguments.push_back(trace.placeholder(type));
    return trace.record(function(arguments));
}

std::optional<Array> decided(const Array& x)
{
    const Node& node = x.node();
    if (!node.trace)
        return x;
    if (!node.decidable || node.varies)
        return std::nullopt;
    if (node.trace->purpose_ != Trace::Purpose::Loop)
        return decided(node.trace->valueOf(x));
    node.trace->giveUp();
    return decided(x);
}

Array concrete(const Array& x)
{
    if (std::optional<Array> value = decided(x))
        return *std::move(value);
    if (!x.node().decidable)
        throw InputError("one value is needed here, but this differs between the members of a batch",
                         "Choose with where(), and keep sizes, masks and counts the same for all.");
    throw InputError(
        "a fixed number is needed here, but this depends on the variable of a derivative or a series",
        "Use numbers, parameters and loop counters.");
}

void giveUpLoopsOn(const Arrays& arrays)
{
    for (const Array& x : arrays)
        while (x.node().trace && x.node().trace->isOptional())
            x.node().trace->giveUp();
}

} // namespace tessera::array
