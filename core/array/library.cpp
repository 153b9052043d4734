#include "core/array/library.h"

#include "core/array/node.h"
#include "core/array/views.h"

namespace tessera::array {

Lines linesOf(const Array& x)
{
    return {x.dtype(), x.size() / x.length(-1), x.length(-1)};
}

double workOnLines(const Array& x)
{
    return 4 * static_cast<double>(x.size()) * std::log2(static_cast<double>(x.length(-1)));
}

Array alongLines(const Array& x, std::int64_t axis, const char* name,
                 const std::function<Method(Routines&, Lines, const Buffer&)>& routine)
{
    const Array lines = moveaxis(x, axis, -1);
    if (x.size() == 0)
        return x;
    const std::shared_ptr<Engine> engine = engineOf(x);
    const Buffer values = copyOf(lines);
    engine->call(name, workOnLines(lines),
                 [&](Routines& routines) { return routine(routines, linesOf(lines), values); });
    return moveaxis(derivedFrom({x}, storedOn(engine, x.dtype(), lines.shape(), {values})), -1, axis);
}

} // namespace tessera::array
