#include "core/array/runtime/library.h"

#include "core/array/graph/node.h"
#include "core/array/graph/trace.h"

namespace tessera::array {

Lines linesOf(const Array& x)
{
    return {x.dtype(), x.size() / x.length(-1), x.length(-1)};
}

Lines rowsAlong(const Array& x, int axis)
{
    return {x.dtype(), x.length(axis), elementCount({x.shape().begin() + axis + 1, x.shape().end()})};
}

double workOnLines(const Array& x)
{
    return 4 * static_cast<double>(x.size()) * std::log2(static_cast<double>(x.length(-1)));
}

Array alongLines(const Array& x, const char* name,
                 const std::function<Method(Routines&, Lines, const Buffer&)>& routine)
{

    const std::shared_ptr<Engine> engine = engineOf(x);
    const Buffer values = copyOf(x);
    engine->call(name, workOnLines(x),
                 [&](Routines& routines) { return routine(routines, linesOf(x), values); });
    return storedOn(engine, x.dtype(), x.shape(), {values});
}

bool isOnHost(const Array& x)
{
    return engineOf(x)->device().info().sharesHostMemory && !x.node().trace && !isRecordingRoundings();
}

void onHost(Engine& engine, const char* name, double work, const std::function<void(HostRoutines&)>& routine)
{
    engine.call(name, work, [&](Routines& routines) {
        auto& host = dynamic_cast<HostRoutines&>(routines);
        return host.own([&] { routine(host); });
    });
}

Array madeOnHost(const char* name, double work, const Arrays& operands, DType type, const Shape& shape,
                 const HostWork& fill)
{
    const std::shared_ptr<Engine> engine = engineOf(operands);
    std::vector<Buffer> buffers;
    std::vector<const void*> elements;
    for (const Array& x : operands)
        elements.push_back(buffers.emplace_back(bufferOf(x)).memory.get());
    const Buffer result = engine->allocate(type, shape);
    onHost(*engine, name, work, [&](HostRoutines& host) { fill(host, elements, result.memory.get()); });
    return derivedFrom(operands, storedOn(engine, type, shape, {result}));
}

} // namespace tessera::array
