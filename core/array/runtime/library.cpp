#include "core/array/runtime/library.h"

#include "core/array/graph/node.h"
#include "core/array/graph/trace.h"
#include "core/device/host_routines.h"

namespace tessera::array {

Lines linesOf(const Array& x)
{
    return {x.dtype(), x.size() / x.length(-1), x.length(-1)};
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

void onHost(Engine& engine, const char* name, double work, const std::function<void(Workers&)>& routine)
{
    engine.call(name, work,
                [&](Routines& routines) { return dynamic_cast<HostRoutines&>(routines).own(routine); });
}

} // namespace tessera::array
