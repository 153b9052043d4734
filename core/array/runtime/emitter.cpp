#include "core/array/runtime/emitter.h"

#include "core/kernel/arithmetic.h"

namespace tessera::array {
namespace {

// OpenCL promises 1,024 bytes of arguments. Numbers past these become part of the code.
constexpr std::size_t mostParameters = 100;

std::vector<kernel::Value> partsOf(std::span<const Element> elements)
{
    std::vector<kernel::Value> parts;
    for (const Element& element : elements) {
        parts.push_back(element.real);
        if (element.imag)
            parts.push_back(element.imag);
    }
    return parts;
}

Elements withParts(Elements elements, const std::vector<kernel::Value>& parts)
{
    auto part = parts.begin();
    for (Element& element : elements) {
        element.real = *part++;
        if (element.imag)
            element.imag = *part++;
    }
    return elements;
}

} // namespace

Argument argumentOf(DType type, kernel::Cell part)
{
    return isInexact(type) ? Argument(part.real) : Argument(part.integer);
}

std::optional<HostArray> Emitter::fold(const Array& x)
{
    constexpr std::int64_t largest = 256;
    if (x.size() > largest)
        return std::nullopt;
    Emitter emitter;
    emitter.folding_ = true;
    HostArray values(x.dtype(), x.shape());
    std::int64_t next = 0;
    for (std::int64_t position = 0; position < x.size(); ++position) {
        const Element element = emitter.read(x, {.flat = emitter.literal(position)});
        for (const kernel::Value part : partsOf({&element, 1})) {
            const std::optional<kernel::Cell> cell = emitter.builder_.cellOf(part);
            if (!cell)
                return std::nullopt;
            kernel::writeCell(partOf(x.dtype()), values.memory().get(), next++, *cell);
        }
    }
    return values;
}

Element Emitter::literal(DType type, const Scalar& value)
{
    const auto part = [&](kernel::Cell cell) {
        return builder_.constant(partOf(type),
                                 isInexact(type) ? kernel::cellOf(partOf(type), cell.real) : cell);
    };
    return {&builder_, part(value.real), isComplex(type) ? part(value.imag) : kernel::Value()};
}

Element Emitter::length(std::int64_t n)
{
    if (n == 1)
        return literal(1);
    const auto [entry, added] = lengths_.try_emplace(n);
    if (added)
        entry->second = argument(&entry->second, 0, DType::I64, {{.integer = n}});
    return entry->second;
}

Element Emitter::argument(const void* owner, int number, DType type, const Scalar& value)
{
    return declare({owner, number}, type, value, std::nullopt);
}

Element Emitter::given(const Givens& givens, std::size_t k, const Node* node)
{
    return declare({node, -1 - static_cast<int>(k)}, DType::I64, {{.integer = givens.at(k)}},
                   Source{0, Role::Given, node, k});
}

// If it has a source, a later launch may bring another value.
Element Emitter::declare(Name name, DType type, const Scalar& value, std::optional<Source> source)
{
    if (type == DType::Bool)
        return cast(declare(name, DType::I32, value, source), type);
    const auto [entry, added] = scalars_.try_emplace(name);
    if (!added)
        return entry->second;
    if (folding_ || builder_.parameterCount() >= mostParameters) {
        if (source)
            (source->role == Role::Given ? holdsGivens_ : holdsNumbers_) = true;
        return entry->second = literal(type, value);
    }
    const auto part = [&](bool imaginary) {
        if (source)
            sources_.push_back(
                {arguments_.size(), imaginary ? Role::Imaginary : source->role, source->node, source->given});
        arguments_.push_back(argumentOf(type, imaginary ? value.imag : value.real));
        return builder_.scalar("number", partOf(type));
    };
    return entry->second = {&builder_, part(false), isComplex(type) ? part(true) : kernel::Value()};
}

Position Emitter::layOut(const Shape& shape, bool byAxes)
{
    constexpr std::int64_t shortestRow = 8; // shorter ones would leave most of a CPU's lanes idle
    const std::int64_t size = elementCount(shape);
    const auto last = std::find_if(shape.rbegin(), shape.rend(), [](std::int64_t n) { return n > 1; });
    const bool inRows = byAxes && size > 1 && *last >= shortestRow && *last < size;
    arguments_.emplace_back(inRows ? *last : size);
    const auto [row, column] = builder_.grid();
    if (!inRows)
        return {.flat = size == 1 ? literal(0) : Element{&builder_, column}};
    Shape outer = shape;
    const std::size_t along = shape.rend() - last - 1;
    outer[along] = 1;
    Elements axes = axesOf({.flat = Element{&builder_, row}}, outer);
    axes[along] = {&builder_, column};
    return {Element{&builder_, builder_.item()}, std::move(axes)};
}

// The last band reaches back into the one before it, so that all are equally wide.
std::pair<Position, std::int64_t> Emitter::layOutInBands(const Shape& shape, std::int64_t width)
{
    Shape rows = shape;
    rows.pop_back();
    rows.insert(rows.end() - 1, (shape.back() - 1) / width + 1);
    arguments_.emplace_back(width);
    const auto [row, column] = builder_.grid();
    Elements axes = axesOf({.flat = Element{&builder_, row}}, rows);
    const Element band = axes.rbegin()[1];
    axes.erase(axes.end() - 2);
    axes.push_back(minimum(band * literal(width), length(shape.back()) - literal(width)) +
                   Element{&builder_, column});
    return {{flatOf({.axes = axes}, shape), axes}, elementCount(rows) * width};
}

Element Emitter::flatOf(const Position& at, const Shape& shape)
{
    if (at.flat)
        return *at.flat;
    Element flat = literal(0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis] != 1)
            flat = builder_.constantOf(flat.real) == 0.0 ? (*at.axes)[axis]
                                                         : flat * length(shape[axis]) + (*at.axes)[axis];
    return flat;
}

Elements Emitter::axesOf(const Position& at, const Shape& shape)
{
    if (at.axes)
        return *at.axes;
    Elements axes(shape.size(), literal(0));
    const auto first = std::find_if(shape.begin(), shape.end(), [](std::int64_t n) { return n != 1; });
    Element rest = *at.flat;
    for (std::ptrdiff_t axis = std::ssize(shape) - 1; axis > first - shape.begin(); --axis) {
        if (shape[axis] == 1)
            continue;
        const Element quotient = call(kernel::Op::Quotient, rest, length(shape[axis]));
        axes[axis] = rest - quotient * length(shape[axis]);
        rest = quotient;
    }
    if (first != shape.end())
        axes[first - shape.begin()] = rest;
    return axes;
}

Elements Emitter::once(const void* owner, std::span<const Element> inputs,
                       const std::function<Elements()>& make)
{
    Key key{owner, {}};
    for (const Element& input : inputs)
        key.second.insert(key.second.end(), {input.real.id, input.imag.id});
    for (const auto& known : known_)
        if (const auto found = known.find(key); found != known.end())
            return found->second;
    Elements results = make();
    return known_.back()[std::move(key)] = std::move(results);
}

Element Emitter::read(const Array& x, const Position& at)
{
    if (x.size() == 0) // only a loop that never runs can ask
        return constant(builder_, x.dtype(), 0);
    if (x.size() == 1 && (at.axes || builder_.constantOf(at.flat->real) != 0.0))
        return read(x, {.flat = literal(0)});
    // Two axes or more never look like one row-major position, and one axis is that position.
    const std::span<const Element> where = at.flat ? std::span(&*at.flat, 1) : std::span(*at.axes);
    return once(&x.node(), where, [&] { return Elements{define(x, at)}; })[0];
}

Element Emitter::readBroadcast(const Array& x, const Position& at, const Shape& shape)
{
    if (x.shape() == shape || x.size() == 1)
        return read(x, at);
    if (x.size() == elementCount(shape) && !at.axes)
        return read(x, {.flat = at.flat});
    Elements axes = axesOf(at, shape);
    axes.erase(axes.begin(), axes.end() - x.rank());
    for (int axis = 0; axis < x.rank(); ++axis)
        if (x.shape()[axis] == 1)
            axes[axis] = literal(0);
    return read(x, {.axes = std::move(axes)});
}

Element Emitter::define(const Array& x, const Position& at)
{
    const Definition& definition = *held_.emplace_back(x.node().definition());
    if (const auto* scalar = definition.as<Scalar>())
        return declare({&x.node(), 0}, x.dtype(), *scalar, Source{0, Role::Real, &x.node()});
    if (definition.as<Placeholder>())
        throw InputError("an array is used outside the function that vmap, grad or taylor gave it to");
    if (!definition.fuses())
        return load(x, flatOf(at, x.shape()));
    const Primitive& primitive = *definition.as<Operation>()->primitive;
    if (definition.is(Primitive::Form::Gather)) {
        Site site(*this, x.node(), definition, at);
        return primitive.gather(site);
    }
    Elements operands;
    operands.reserve(definition.operands.size());
    for (const Operand& operand : definition.operands)
        operands.push_back(readBroadcast(operand.array, at, x.shape()));
    return primitive.map(*this, operands);
}

Element Emitter::load(const Array& x, Element flat)
{
    if (folding_) {
        const std::optional<HostArray> known = knownValues(x);
        const std::optional<kernel::Cell> position = builder_.cellOf(flat.real);
        if (!known || !position)
            return cast({&builder_, builder_.item()}, x.dtype());
        const int parts = isComplex(x.dtype()) ? 2 : 1;
        const auto part = [&](int k) {
            return kernel::readCell(partOf(x.dtype()), known->memory().get(), parts * position->integer + k);
        };
        return literal(x.dtype(), {part(0), part(parts - 1)});
    }
    const auto [entry, added] = inputs_.try_emplace(&x.node());
    if (added) {
        sources_.push_back({arguments_.size(), Role::Input, &x.node()});
        arguments_.emplace_back();
        entry->second = builder_.input("in", partOf(x.dtype()));
    }
    if (!isComplex(x.dtype()))
        return {&builder_, builder_.load(entry->second, flat.real)};
    return {&builder_, builder_.loadPart(entry->second, flat.real, 0),
            builder_.loadPart(entry->second, flat.real, 1)};
}

kernel::BufferId Emitter::output(DType type)
{
    sources_.push_back({arguments_.size(), Role::Output, nullptr});
    arguments_.emplace_back();
    return builder_.output("out", partOf(type));
}

void Emitter::write(kernel::BufferId output, Element flat, Element value)
{
    if (value.imag)
        builder_.storeParts(output, flat.real, value.real, value.imag);
    else
        builder_.store(output, flat.real, value.real);
}

Elements Emitter::loop(Element count, const Elements& initial,
                       const std::function<Iteration(Element, const Elements&)>& body)
{
    const auto step = [&](kernel::Value index, const std::vector<kernel::Value>& state) {
        known_.emplace_back();
        const Iteration iteration = body(cast({&builder_, index}, DType::I64), withParts(initial, state));
        known_.pop_back();
        return kernel::Builder::Iteration{partsOf(iteration.next),
                                          iteration.keepGoing.value_or(Element()).real};
    };
    return withParts(initial, builder_.loop(cast(count, DType::I32).real, partsOf(initial), step));
}

Element Emitter::foldInTeam(int team, Element count, Element neutral, kernel::Folding folding,
                            const std::function<Element(Element)>& term)
{
    const auto step = [&](kernel::Value index, const std::vector<kernel::Value>& state) {
        known_.emplace_back();
        const Element next =
            foldedIn(folding, withParts({neutral}, state)[0], term(cast({&builder_, index}, DType::I64)));
        known_.pop_back();
        return kernel::Builder::Iteration{partsOf({&next, 1})};
    };
    const std::vector<kernel::Value> start = partsOf({&neutral, 1});
    builder_.formTeam(team);
    return withParts({neutral}, builder_.share(cast(count, DType::I32).real, start,
                                               std::vector(start.size(), folding), step))[0];
}

Emitter::Written Emitter::finish() &&
{
    return {std::move(builder_).finish(), std::move(arguments_), std::move(sources_), holdsNumbers_,
            holdsGivens_};
}

Element Site::given(std::size_t k)
{
    return emitter.given(definition_.as<Operation>()->primitive->givens(), k, &node_);
}

Element Site::fold(Element count, Element initial, const std::function<Element(Element, Element)>& step)
{
    return emitter.loop(count, {initial}, [&](Element index, const Elements& state) {
        return Emitter::Iteration{{step(index, state[0])}};
    })[0];
}

} // namespace tessera::array
