#include "core/array/runtime/outline.h"

#include "core/array/runtime/kernel_shelf.h"
#include "core/array/runtime/replay.h"

namespace tessera::array {

// The bindings complete its launch's arguments.
struct Outline::Ready {
    struct Binding {
        std::size_t argument;
        Emitter::Role role;
        std::size_t place; // among the parts, the givens or the outputs
    };

    Launch launch;
    std::vector<Binding> bindings{};
};

Outline::Outline(std::string key, const Arrays& reads, Givens own)
    : key_(std::move(key)), givens_(std::move(own))
{
    for (const Array& x : reads) {
        const std::size_t place = add(x);
        key_ += 'r';
        appendKey(key_, place);
    }
}

std::size_t Outline::add(const Array& x)
{
    if (const auto found = places_.find(&x.node()); found != places_.end())
        return found->second;
    std::shared_ptr<const Definition> definition = x.node().definition();
    Givens own;
    if (definition->fuses()) {
        std::vector<std::size_t> operands;
        operands.reserve(definition->operands.size());
        for (const Operand& operand : definition->operands)
            operands.push_back(add(operand.array));
        const Primitive& primitive = *definition->as<Operation>()->primitive;
        lasting_ &= !primitive.traits.knownByAddress;
        key_ += 'o';
        primitive.outline(key_);
        own = primitive.givens();
        appendKey(key_, operands);
    } else {
        key_ += definition->as<Scalar>() ? 'n' : definition->as<Placeholder>() ? 'p' : 'b';
    }
    appendKey(key_, std::tie(x.node().dtype, x.shape()));
    parts_.push_back({&x, std::move(definition), givens_.size()});
    givens_.insert(givens_.end(), own.begin(), own.end());
    return places_[&x.node()] = parts_.size() - 1;
}

// For a kernel that had no room for them all among its arguments.
std::string Outline::keyWithGivens() const
{
    std::string key = key_ + 'g';
    appendKey(key, givens_);
    return key;
}

std::shared_ptr<const Outline::Ready> Outline::prepare(Engine& engine, const Write& write) const
{
    Emitter emitter;
    const std::int64_t items = write(emitter);
    Emitter::Written written = std::move(emitter).finish();
    bool reusable = lasting_ && !written.holdsNumbers;

    const auto ready = std::make_shared<Ready>(Ready{engine.prepare(std::move(written.kernel))});
    ready->launch.items = items;
    ready->launch.arguments = std::move(written.arguments);
    std::size_t outputs = 0;
    for (const auto& [argument, role, node, given] : written.sources) {
        if (role == Emitter::Role::Output) {
            ready->bindings.push_back({argument, role, outputs++});
        } else if (role == Emitter::Role::Given) {
            ready->bindings.push_back(
                {argument, role, given + (node ? parts_[places_.at(node)].firstGiven : 0)});
        } else {
            const std::size_t place = places_.at(node);
            ready->bindings.push_back({argument, role, place});
            reusable &= !parts_[place].definition->fuses(); // else another thread has stored it meanwhile
        }
    }
    if (reusable)
        engine.kernels().keep(written.holdsGivens ? keyWithGivens() : key_, ready);
    return ready;
}

void Outline::launch(Engine& engine, const std::vector<Buffer>& outputs, double cost,
                     const Write& write) const
{
    std::shared_ptr<const Ready> ready = engine.kernels().find<Ready>(key_);
    if (!ready)
        ready = engine.kernels().find<Ready>(keyWithGivens());
    if (!ready)
        ready = prepare(engine, write);

    Launch launch = ready->launch;
    launch.cost = cost;
    for (const auto& [argument, role, place] : ready->bindings) {
        if (role == Emitter::Role::Output) {
            launch.arguments[argument] = outputs.at(place);
        } else if (role == Emitter::Role::Given) {
            launch.arguments[argument] = givens_[place];
        } else if (role == Emitter::Role::Input) {
            launch.arguments[argument] = bufferOf(*parts_[place].array);
        } else {
            const Scalar& number = *parts_[place].definition->as<Scalar>();
            launch.arguments[argument] = argumentOf(parts_[place].array->dtype(),
                                                    role == Emitter::Role::Real ? number.real : number.imag);
        }
    }
    engine.launch(launch);
}

} // namespace tessera::array
