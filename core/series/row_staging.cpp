#include "core/series/row_staging.h"

#include "core/base/host.h"
#include "core/series/geometry.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tessera::series {
namespace {

// The kernel takes an input to be off by one rounding at most, so one that underflows must not pass for
// right.
template <class Real>
Real roundedInput(double x)
{
    const bool underflows =
        sizeof(Real) < sizeof x && x != 0 && std::fabs(x) < std::numeric_limits<Real>::min();
    return underflows ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(x);
}

} // namespace

std::size_t vertexRowBytes(const Plan& plan)
{
    return vertexRowWidth(plan.problem->shape, plan.real) * sizeOf(plan.real);
}

std::size_t parameterRowBytes(const Plan& plan)
{
    return plan.columns * sizeOf(plan.real);
}

// As Geometry reads them.
void stageVertices(const Plan& plan, const Rows& rows, std::size_t first, std::size_t count, void* to)
{
    const SimplexShape shape = plan.problem->shape;
    const std::size_t coordinates = shape.coordinates();
    const double* from = rows.coordinates + first * coordinates;
    if (plan.real == Type::F64) {
        std::copy_n(from, count * coordinates, static_cast<double*>(to));
        return;
    }
    auto* next = static_cast<float*>(to);
    for (const double* end = from + count * coordinates; from != end; from += coordinates) {
        next = std::transform(from, from + coordinates, next, roundedInput<float>);
        for (int vertex = 1; vertex < shape.vertices; ++vertex)
            for (int axis = 0; axis < shape.dimension; ++axis)
                *next++ = roundedInput<float>(from[vertex * shape.dimension + axis] - from[axis]);
    }
}

void stageParameters(const Plan& plan, const Rows& rows, std::size_t first, std::size_t count, void* to)
{
    withRealType(plan.real, [&]<class Real>(Real) {
        auto* next = static_cast<Real*>(to);
        for (std::size_t row = first; row < first + count; ++row)
            for (const Rows::Column& column : rows.columns)
                *next++ = roundedInput<Real>(column[row]);
    });
}

std::size_t rowsInACpuChunk(const DeviceInfo& device, const Plan& plan, int threads)
{
    const std::size_t rowBytes =
        (plan.width + plan.problem->shape.coordinates() + plan.columns) * sizeOf(plan.real);
    const std::size_t cores = threadCount(threads);
    const std::size_t operations = device.interpreted        ? 2'000'000
                                   : device.sharesHostMemory ? 200'000'000
                                                             : 20'000'000;
    // One thread keeps its chunk in the second-level cache. Several need more, to repay waking them.
    const std::size_t bytes = cores == 1 && device.sharesHostMemory ? 256 << 10 : 4 << 20;
    const std::size_t rows = std::min(bytes / rowBytes, operations / plan.work);
    const std::size_t together = device.interpreted ? 1 : 32;
    return cores * together * std::max<std::size_t>(1, rows / together);
}

} // namespace tessera::series
