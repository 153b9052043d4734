#include "core/array/runtime/replay.h"

#include "core/array/graph/node.h"

#include <algorithm>
#include <utility>

namespace tessera::array {
namespace {

thread_local Replay* watching = nullptr;

// An array of which the host knows nothing but its type.
Array opaque(const std::shared_ptr<Engine>& engine, ArrayType type, Buffer buffer)
{
    auto node = std::make_shared<Node>(std::move(type),
                                       std::make_shared<Definition>(Definition{Stored{std::move(buffer)}}));
    node->engine = engine;
    return Array(std::move(node));
}

Buffer storedBufferOf(const Array& x)
{
    const auto definition = x.node().definition();
    const Stored* stored = definition->as<Stored>();
    return stored && stored->buffer.memory ? stored->buffer : bufferOf(x);
}

// Buffers are told apart by their owners, since two arguments, or one and a constant, may have the same
// address.
Buffer withOwnOwner(const Buffer& buffer)
{
    return {std::shared_ptr<void>(buffer.memory.get(), [held = buffer.memory](void*) {}), buffer.bytes};
}

std::size_t placeAmong(const std::vector<Buffer>& buffers, const Buffer& wanted)
{
    const auto same = [&](const Buffer& x) {
        return !x.memory.owner_before(wanted.memory) && !wanted.memory.owner_before(x.memory);
    };
    return std::ranges::find_if(buffers, same) - buffers.begin();
}

} // namespace

Arrays Replay::operator()(Arrays arguments)
{
    // The first call stores what all of them share. One that is spoiled by such work gets another chance.
    constexpr int lastWatched = 4;
    spoil(); // an outer one, which would miss that these launches belong together
    if (ready_)
        return repeat(arguments);
    ++calls_;
    if (calls_ > 1 && calls_ <= lastWatched)
        return watch(arguments);
    Arrays results = function_(std::exchange(arguments, {}));
    evaluate(results);
    return results;
}

Arrays Replay::watch(const Arrays& arguments)
{
    std::vector<Buffer> given;
    Arrays standIns;
    for (const Array& x : arguments) {

        given.push_back(withOwnOwner(bufferOf(x)));
        standIns.push_back(opaque(engine_, typeOf(x), given.back()));
    }
    spoiled_ = false;
    allocatedBytes_ = 0;
    Arrays results;
    {
        const std::unique_ptr<Replay, decltype([](Replay*) { watching = nullptr; })> ending(watching = this);
        results = function_(standIns);
        evaluate(results);
    }
    if (!spoiled_)
        bind(std::move(given), results);
    allocated_.clear();
    return results;
}

void Replay::bind(std::vector<Buffer> given, const Arrays& results)
{
    slots_ = std::move(given);
    argumentCount_ = slots_.size();
    for (const Array& x : results) {
        const Buffer buffer = bufferOf(x);
        outputs_.push_back({typeOf(x), placeAmong(slots_, buffer)});
        if (outputs_.back().slot < slots_.size())
            continue;
        slots_.push_back(buffer);
        if (placeAmong(allocated_, buffer) < allocated_.size())
            made_.push_back(outputs_.back());
    }
    for (std::size_t launch = 0; launch < launches_.size(); ++launch)
        for (std::size_t k = 0; k < launches_[launch].arguments.size(); ++k)
            if (const Buffer* buffer = std::get_if<Buffer>(&launches_[launch].arguments[k]))
                if (const std::size_t slot = placeAmong(slots_, *buffer); slot < slots_.size())
                    bindings_.push_back({launch, k, slot});
    ready_ = true;
}

Arrays Replay::repeat(const Arrays& arguments)
{
    std::ranges::transform(arguments, slots_.begin(), storedBufferOf);
    for (const auto& [type, slot] : made_)
        slots_[slot] = engine_->allocate(type.dtype, type.shape);
    for (const auto& [launch, argument, slot] : bindings_)
        launches_[launch].arguments[argument] = slots_[slot];
    engine_->replay(launches_);
    Arrays results;
    results.reserve(outputs_.size());
    for (const auto& [type, slot] : outputs_)
        results.push_back(opaque(engine_, type, slots_[slot]));
    return results;
}

void Replay::release()
{
    std::fill_n(slots_.begin(), argumentCount_, Buffer());
    for (const Output& output : made_)
        slots_[output.slot] = {};
    for (const Binding& binding : bindings_)
        launches_[binding.launch].arguments[binding.argument] = Buffer();
}

// Every buffer of the watched call is kept. Work on arrays that are large for its device would then take more
// memory, and has little to gain.
void Replay::noteAllocation(const Buffer& buffer)
{
    if (!watching)
        return;
    const DeviceInfo& device = watching->engine_->device().info();
    const std::size_t mostBytes = std::max<std::size_t>(32 << 20, device.gpu ? device.memory / 32 : 0);
    watching->allocated_.push_back(buffer);
    watching->allocatedBytes_ += buffer.bytes;
    if (watching->allocatedBytes_ > mostBytes)
        spoil();
}

void Replay::noteLaunch(const Launch& launch)
{
    if (watching)
        watching->launches_.push_back(launch);
}

bool Replay::isWatchingAGpu()
{
    return watching && watching->engine_->device().info().gpu;
}

void Replay::spoil()
{
    if (Replay* replay = std::exchange(watching, nullptr)) {
        replay->spoiled_ = true;
        replay->allocated_.clear();
        replay->launches_.clear();
    }
}

} // namespace tessera::array
