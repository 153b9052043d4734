#include "core/array/node.h"

#include "core/array/emitter.h"
#include "core/array/fusion.h"
#include "core/array/plain_integers.h"
#include "core/kernel/arithmetic.h"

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

// A number that was worked out from a picture, such as its mean, no longer is one.
void inheritPicture(Node& made, const Array& source)
{
    made.fromPicture |= source.node().fromPicture && !made.shape.empty();
}

Array lazy(DType type, Shape shape, Definition definition)
{
    const auto node = std::make_shared<Node>(type, std::move(shape), std::move(definition));
    const auto made = node->definition();
    double weight = made->effort.weight;
    for (const Operand& operand : made->operands) {
        requireI64(operand.array);
        inheritPicture(*node, operand.array);
        join(node->engine, operand.array);
        node->trace = std::max(node->trace, operand.array.node().trace);
        weight += static_cast<double>(operand.places) * operand.array.node().weight;
    }
    if (node->trace && made->as<Gather>())
        throw NotElementwise();
    if (!node->engine)
        node->engine = Engine::current();
    node->weight = static_cast<int>(std::min(weight, 1e9));
    Array result(node);
    keepSmall(result);
    return result;
}

// The builder folds constants, so the host's arithmetic is the kernel's own.
std::optional<Array> folded(DType type, const std::vector<Array>& operands, const Map::Function& function)
{
    const auto known = [](const Array& x) { return x.node().definition()->as<Scalar>() && !x.node().huge; };
    if (!std::all_of(operands.begin(), operands.end(), known))
        return std::nullopt;
    Emitter emitter;
    std::vector<Element> elements;
    elements.reserve(operands.size());
    for (const Array& x : operands)
        elements.push_back(emitter.literal(x.dtype(), *x.node().definition()->as<Scalar>()));
    const Element result = function(emitter, elements);
    const auto real = result.builder->cellOf(result.real);
    const auto imag = result.imag ? result.builder->cellOf(result.imag) : kernel::Cell{};
    return real && imag ? std::optional(scalarOf(type, {*real, *imag}, false)) : std::nullopt;
}

} // namespace

NotElementwise::NotElementwise()
    : InputError("the function is not element-wise", "Use only arithmetic, comparisons and where() in it.")
{
}

Node::Node(DType type, Shape lengths, Definition definition)
    : dtype(type), shape(std::move(lengths)), size(elementCount(shape)), serial(++nodesMade),
      weight(argumentWeight), definition_(std::make_shared<Definition>(std::move(definition)))
{
}

std::shared_ptr<const Definition> Node::definition() const
{
    const std::scoped_lock lock(mutex_);
    return definition_;
}

void Node::store(Stored values)
{
    // The old one goes after the lock, with all that only it held.
    std::shared_ptr<const Definition> other = std::make_shared<Definition>(Definition{std::move(values)});
    const std::scoped_lock lock(mutex_);
    definition_.swap(other);
    weight = argumentWeight;
}

Array mapped(DType type, Shape shape, const std::vector<Array>& operands, Effort effort,
             Map::Function function)
{
    if (const auto number = shape.empty() ? folded(type, operands, function) : std::nullopt)
        return *number;
    return lazy(type, std::move(shape),
                {Map{std::move(function)}, {operands.begin(), operands.end()}, effort});
}

Array gathered(DType type, Shape shape, std::vector<Operand> operands, Effort effort, Gather gather)
{
    return lazy(type, std::move(shape), {std::move(gather), std::move(operands), effort});
}

Array scalarOf(DType type, Scalar value, bool weak)
{
    auto node = std::make_shared<Node>(type, Shape(), Definition{value});
    node->weak = weak;
    node->bound = type == DType::I64 ? std::fabs(static_cast<double>(value.real.integer)) : 1;
    return Array(std::move(node));
}

Array storedOn(std::shared_ptr<Engine> engine, DType type, Shape shape, Stored values)
{
    auto node = std::make_shared<Node>(type, std::move(shape), Definition{std::move(values)});
    node->engine = std::move(engine);
    return Array(std::move(node));
}

Array derivedFrom(const std::vector<Array>& sources, Array made)
{
    for (const Array& source : sources)
        inheritPicture(made.node(), source);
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
    return bufferOf(
        lazy(x.dtype(), x.shape(), {Map{[](Emitter&, std::span<const Element> e) { return e[0]; }}, {x}}));
}

} // namespace tessera::array
