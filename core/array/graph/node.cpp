#include "core/array/graph/node.h"

#include "core/array/graph/copy.h"
#include "core/array/graph/rewrite.h"
#include "core/array/graph/trace.h"
#include "core/array/ops/plain_integers.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/fusion.h"
#include "core/kernel/arithmetic.h"

#include <unordered_map>

namespace tessera::array {
namespace {

std::atomic<std::uint64_t> nodesMade = 0;

void join(std::shared_ptr<Engine>& engine, const Array& x)
{
    const std::shared_ptr<Engine>& other = x.node().engine;
    if (engine && other && engine != other)
        throw InputError("the arrays are on different engines, of " + engine->device().info().id + " and " +
                             other->device().info().id,
                         "Copy one of them with to().");
    if (other)
        engine = other;
}

// Finds the node that an equal operation has made on this thread, for as long as that one is lazy.
class Merger {
public:
    Merger(const Operation& operation, const std::vector<Operand>& operands, const Engine* engine,
           const Trace* trace)
    {
        const ArrayType& type = operation.results[0];
        operation.primitive->identify(key_);
        appendKey(key_, std::tie(type.dtype, type.shape, type.weak, type.picture, engine));
        appendKey(key_, trace ? trace->number() : 0);
        for (const Operand& operand : operands)
            appendKey(key_, std::tie(operand.array.node().identity, operand.array.node().dtype));
    }

    std::optional<Array> earlier() const
    {
        const auto found = table().nodes.find(key_);
        std::shared_ptr<Node> node = found == table().nodes.end() ? nullptr : found->second.lock();
        return node && node->definition()->as<Operation>() ? std::optional(Array(std::move(node)))
                                                           : std::nullopt;
    }

    void keep(const Array& x) &&
    {
        Table& all = table();
        if (all.nodes.size() >= all.sweepAt) {
            std::erase_if(all.nodes, [](const auto& entry) { return entry.second.expired(); });
            all.sweepAt = std::max(Table().sweepAt, 2 * all.nodes.size());
        }
        all.nodes.insert_or_assign(std::move(key_), x.handle());
    }

private:
    struct Table {
        std::unordered_map<std::string, std::weak_ptr<Node>> nodes;
        std::size_t sweepAt = 256;
    };

    static Table& table()
    {
        thread_local Table own;
        return own;
    }

    std::string key_;
};

// The builder folds constants, so the host's arithmetic is the kernel's own.
std::optional<Array> folded(const Operation& operation, const std::vector<Operand>& operands)
{
    const ArrayType& type = operation.results[0];
    const auto known = [](const Operand& x) {
        return x.array.node().definition()->as<Scalar>() && !x.array.node().huge;
    };
    if (!type.shape.empty() || !std::ranges::all_of(operands, known))
        return std::nullopt;
    Emitter emitter;
    std::vector<Element> elements;
    elements.reserve(operands.size());
    for (const Operand& x : operands)
        elements.push_back(emitter.literal(x.array.dtype(), *x.array.node().definition()->as<Scalar>()));
    const Element result = operation.primitive->map(emitter, elements);
    const auto real = result.builder->cellOf(result.real);
    const auto imag = result.imag ? result.builder->cellOf(result.imag) : kernel::Cell{};
    if (!real || !imag)
        return std::nullopt;
    Array number = scalarOf(type.dtype, {*real, *imag}, type.weak);
    if (operation.primitive->as<Copy>() &&
        operands[0].array.node().identity == operands[0].array.node().serial)
        number.node().identity = operands[0].array.node().identity;
    return number;
}

Arrays nodesFor(Operation operation, std::vector<Operand> operands, const std::shared_ptr<Engine>& engine)
{
    double weight = operation.effort.weight;
    int waiting = 0;
    bool picture = false;
    for (const Operand& operand : operands) {
        const Node& node = operand.array.node();
        weight += static_cast<double>(operand.places) * node.weight;
        waiting = std::max(waiting, node.definition()->as<Operation>() ? node.waiting : 0);
        picture |= node.fromPicture;
    }
    const auto definition =
        std::make_shared<Definition>(Definition{std::move(operation), std::move(operands)});
    Arrays made;
    for (const ArrayType& type : definition->as<Operation>()->results) {
        Node& node = made.emplace_back(std::make_shared<Node>(type, definition)).node();
        node.output = static_cast<int>(made.size()) - 1;
        node.engine = engine;
        node.fromPicture |= picture && !type.shape.empty(); // a picture's mean is no picture
        node.waiting = waiting + !definition->fuses();
        if (definition->fuses())
            node.weight = static_cast<int>(std::min(weight, 1e9));
    }
    return made;
}

Arrays arraysOf(const std::vector<Operand>& operands)
{
    Arrays arrays;
    arrays.reserve(operands.size());
    for (const Operand& operand : operands)
        arrays.push_back(operand.array);
    return arrays;
}

} // namespace

Arrays Definition::arrays() const
{
    return arraysOf(operands);
}

ArrayType typeOf(const Array& x)
{
    const Node& node = x.node();
    return {node.dtype, node.shape, node.weak, node.bound, node.fromPicture};
}

std::vector<ArrayType> typesOf(const Arrays& arrays)
{
    std::vector<ArrayType> types(arrays.size());
    std::ranges::transform(arrays, types.begin(), typeOf);
    return types;
}

Node::Node(ArrayType type, std::shared_ptr<const Definition> definition)
    : dtype(type.dtype), shape(std::move(type.shape)), size(elementCount(shape)), weak(type.weak),
      bound(type.bound), fromPicture(type.picture), serial(++nodesMade), identity(serial),
      weight(argumentWeight), definition_(std::move(definition))
{
}

std::shared_ptr<const Definition> Node::definition() const
{
    const std::scoped_lock lock(mutex_);
    return definition_;
}

void Node::define(std::shared_ptr<const Definition> definition)
{
    // The old one goes after the lock, with all that only it held.
    const std::scoped_lock lock(mutex_);
    definition_.swap(definition);
    weight = argumentWeight;
}

void Node::store(Stored values)
{
    define(std::make_shared<Definition>(Definition{std::move(values)}));
}

Arrays applied(Operation operation, std::vector<Operand> operands)
{
    const Primitive::Traits traits = operation.primitive->traits;
    Trace* trace = Trace::choose(operation, operands);
    if (!trace && traits.form == Primitive::Form::Map)
        if (std::optional<Array> number = folded(operation, operands))
            return {*std::move(number)};

    std::shared_ptr<Engine> engine;
    for (const Operand& operand : operands) {
        requireI64(operand.array);
        join(engine, operand.array);
    }
    if (!engine)
        engine = Engine::current();
    if (!trace && traits.form == Primitive::Form::Routine && !traits.lazy) {
        const Untraced untraced;
        const Use use(engine);
        const std::optional<Array> simpler = rewritten(operation, operands);
        return simpler ? Arrays{*simpler} : operation.primitive->run(arraysOf(operands));
    }

    Merger merger(operation, operands, engine.get(), trace);
    const bool single = operation.results.size() == 1;
    if (std::optional<Array> earlier = single ? merger.earlier() : std::nullopt)
        return {*std::move(earlier)};
    Arrays made;
    if (std::optional<Array> simpler = rewritten(operation, operands)) {
        made.push_back(*std::move(simpler));
    } else {
        if (trace)
            operation.origin = currentOrigin();
        made = nodesFor(std::move(operation), std::move(operands), engine);
        if (trace)
            trace->add(made);
        else
            keepSmall(made[0]);
    }
    if (single)
        std::move(merger).keep(made[0]);
    return made;
}

Array scalarOf(DType type, Scalar value, bool weak)
{
    const double bound = type == DType::I64 ? std::fabs(static_cast<double>(value.real.integer)) : 1;
    return Array(std::make_shared<Node>(ArrayType{type, {}, weak, bound},
                                        std::make_shared<Definition>(Definition{value})));
}

Array storedOn(std::shared_ptr<Engine> engine, DType type, Shape shape, Stored values)
{
    auto node = std::make_shared<Node>(ArrayType{type, std::move(shape)},
                                       std::make_shared<Definition>(Definition{std::move(values)}));
    node->engine = std::move(engine);
    return Array(std::move(node));
}

Array derivedFrom(const std::vector<Array>& sources, Array made)
{
    for (const Array& source : sources)
        made.node().fromPicture |= source.node().fromPicture && made.rank() > 0;
    return made;
}

std::shared_ptr<Engine> engineOf(const Array& x)
{
    return x.node().engine ? x.node().engine : Engine::current();
}

std::shared_ptr<Engine> engineOf(const std::vector<Array>& arrays)
{
    std::shared_ptr<Engine> engine;
    for (const Array& x : arrays)
        join(engine, x);
    return engine ? engine : Engine::current();
}

std::optional<HostArray> knownValues(const Array& x)
{
    requireI64(x);
    const auto definition = x.node().definition();
    if (const auto* scalar = definition->as<Scalar>()) {
        HostArray values(x.dtype(), {});
        kernel::writeCell(partOf(x.dtype()), values.memory().get(), 0, scalar->real);
        if (isComplex(x.dtype()))
            kernel::writeCell(partOf(x.dtype()), values.memory().get(), 1, scalar->imag);
        return values;
    }
    if (x.size() == 0 && !x.node().trace)
        return HostArray(x.dtype(), x.shape());
    const auto* stored = definition->as<Stored>();
    return stored ? stored->host : std::nullopt;
}

std::optional<double> knownNumber(const Array& x)
{
    const auto definition = x.node().definition();
    const auto* scalar = definition->as<Scalar>();
    if (!scalar || isComplex(x.dtype()) || x.node().huge)
        return std::nullopt;
    return isInexact(x.dtype()) ? scalar->real.real : static_cast<double>(scalar->real.integer);
}

Buffer bufferOf(const Array& x)
{
    if (x.node().trace)
        return bufferOf(concrete(x));

    if (x.node().definition()->as<Scalar>())
        return engineOf(x)->upload(*knownValues(x));
    const auto definition = x.evaluate().node().definition();
    Stored values = *definition->as<Stored>();
    if (!values.buffer.memory) {
        values.buffer = engineOf(x)->upload(*values.host);
        x.node().store(values);
    }
    return values.buffer;
}

Buffer copyOf(const Array& x)
{
    // A node of its own, lest an equal one that something else holds be overwritten.
    const Arrays copy =
        nodesFor({primitiveOf(Copy{x.dtype()}), {{x.dtype(), x.shape()}}}, {concrete(x)}, engineOf(x));
    keepSmall(copy[0]);
    return bufferOf(copy[0]);
}

} // namespace tessera::array
