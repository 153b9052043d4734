#include "core/array/ops/creation.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/views.h"
#include "core/array/runtime/emitter.h"
#include "core/base/limits.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

struct Positions {
    static constexpr std::string_view name = "positions";
    static constexpr bool flat = true;

    static Element gather(Site& site) { return site.flat(); }
};

struct Coordinates {
    static constexpr std::string_view name = "coordinates";
    int axis;

    auto attributes() const { return axis; }
    Element gather(Site& site) const { return site.axes()[axis]; }
};

} // namespace

Array zeros(const Shape& shape, std::optional<DType> type)
{
    return full(shape, astype(0, type.value_or(Engine::current()->real())));
}

Array ones(const Shape& shape, std::optional<DType> type)
{
    return full(shape, astype(1, type.value_or(Engine::current()->real())));
}

Array full(const Shape& shape, const Array& value)
{
    return broadcastTo(asarray(value), shape);
}

Array eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t diagonal)
{
    const Shape shape{rows, columns.value_or(rows)};
    return astype(coordinates(shape, 0) + diagonal == coordinates(shape, 1), Engine::current()->real());
}

Array positions(const Shape& shape)
{
    return gathered(Positions(), {DType::I64, shape}, {});
}

Array coordinates(const Shape& shape, int axis)
{
    return gathered(Coordinates{axis}, {DType::I64, shape}, {});
}

Array arange(const Array& stop)
{
    return arange(0, stop);
}

Array arange(const Array& start, const Array& stop, const Array& step)
{
    if (step.item() == 0)
        throw InputError("a step cannot be 0", "Use a positive or a negative one.");
    if (!isInexact(commonType({start, stop, step}))) {
        const lang::Range range = lang::Range::of({start.integer(), stop.integer(), step.integer()});
        const Array counts = positions({range.count});
        return (range.step == 1 ? counts : counts * range.step) + range.start;
    }
    const double first = start.item();
    const double count = std::ceil((stop.item() - first) / step.item());
    if (!(count <= limits::elements))
        throw LimitError(fmt::format("a range of {} elements is too large for any memory", count),
                         "Check its bounds and its step.");
    if (count == 0 && (stop.item() - first) * step.item() > 0) // a step so long that the quotient is 0
        return full({1}, first);
    const double stride = (first + step.item()) - first; // as NumPy has it
    return positions({static_cast<std::int64_t>(std::max(count, 0.0))}) * stride + first;
}

Array linspace(const Array& start, const Array& stop, std::int64_t count, bool endpoint)
{
    const std::int64_t intervals = std::max<std::int64_t>(1, count - endpoint);
    Shape shape(1 + std::max(start.rank(), stop.rank()), 1);
    shape[0] = count;
    const Array from = start * 1.0;
    const Array place = positions(shape);
    const Array k = partOf(commonType({from, stop})) == Type::F32 ? astype(place, DType::F32) : place;
    Array points = k * ((stop - from) / intervals) + from;
    // The distance between two finite ends can overflow, but not that between their halves.
    if (!isComplex(points.dtype()) && knownNumber(isfinite(stop - from)) != 1)
        points =
            where(isfinite(stop - from), points, (k * ((stop / 2 - from / 2) / intervals) + from / 2) * 2);
    return endpoint ? where(place == intervals, stop * 1.0, points) : points;
}

std::vector<Array> meshgrid(const std::vector<Array>& vectors, bool matrixOrder)
{
    const auto axisFor = [&](std::size_t k) {
        return k < 2 && vectors.size() > 1 && !matrixOrder ? 1 - k : k;
    };
    Shape shape(vectors.size());
    for (std::size_t k = 0; k < vectors.size(); ++k)
        shape[axisFor(k)] = vectors[k].size();
    std::vector<Array> grids;
    for (std::size_t k = 0; k < vectors.size(); ++k) {
        Shape own(shape.size(), 1);
        own[axisFor(k)] = vectors[k].size();
        grids.push_back(broadcastTo(reshape(vectors[k], own), shape));
    }
    return grids;
}

} // namespace tessera::array
