#include "core/sparse/right_hand_side.h"

#include "core/base/error.h"
#include "core/sparse/field.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::sparse {
namespace {

void requireFinite(const HostArray& array)
{
    const std::span<const double> reals = realsOf(array);
    const auto bad = std::ranges::find_if_not(reals, [](double x) { return std::isfinite(x); });
    if (bad == reals.end())
        return;
    std::int64_t position = (bad - reals.begin()) / (isComplex(array.dtype()) ? 2 : 1);
    Shape index = array.shape();
    for (int axis = array.rank() - 1; axis >= 0; --axis) {
        index[axis] = position % array.shape()[axis];
        position /= array.shape()[axis];
    }
    throw InputError(fmt::format("element [{}] of the right-hand side is {}", fmt::join(index, ", "),
                                 std::isnan(*bad) ? "NaN" : "infinite"),
                     "Give finite values.");
}

} // namespace

void requireShapeOfRightHandSide(const HostArray& b, int rows)
{
    if (b.rank() < 1 || b.rank() > 2 || b.shape()[0] != rows || b.size() == 0)
        throw InputError(fmt::format("the right-hand side has the wrong length: its shape is {}, and the "
                                     "matrix has {} rows",
                                     describe(b.shape()), rows),
                         "Give a number for each row, and a column for each right-hand side.");
}

void requireRightHandSide(const HostArray& b, int rows)
{
    requireShapeOfRightHandSide(b, rows);
    requireFinite(inDoublePrecision(b));
}

} // namespace tessera::sparse
