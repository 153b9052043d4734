#include "core/array/ops/checks.h"

#include "core/array/graph/node.h"
#include "core/array/ops/reductions.h"

#include <cmath>

namespace tessera::array {
namespace {

struct Check {
    static constexpr std::string_view name = "check";
    static constexpr bool takesBatches = true;
    std::string cause;
    std::string remedy;

    auto attributes() const { return std::tie(cause); }
    static std::optional<Array> pullback(const Reverse& reverse, int) { return reverse.g(); }

    Array run(const Arrays& x) const
    {
        if (all(x[1]).item() == 0)
            throw InputError(cause, remedy);
        return x[0];
    }

    static Terms series(const SeriesCall& call)
    {
        Term holds = call.writer.constant(1);
        for (const Term& condition : call.operands[1].elements)
            holds = select(condition, holds, holds.like(0));
        Terms results = call.operands[0].elements;
        for (Term& x : results)
            x = select(holds, x, x.like(NAN));
        return results;
    }
};

} // namespace

Array checked(const Array& x, const Array& condition, std::string cause, std::string remedy)
{
    const Check check{std::move(cause), std::move(remedy)};
    return condition.node().trace ? routine(check, {typeOf(x)}, {x, condition})[0]
                                  : check.run({x, condition});
}

} // namespace tessera::array
