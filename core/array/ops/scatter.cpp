#include "core/array/ops/scatter.h"

#include "core/array/ops/algorithms.h"
#include "core/array/ops/checks.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/views.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/library.h"
#include "core/routines/passes.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

// Differences of a running sum would lose a light group beside a heavy one.
struct SumsBetween {
    static constexpr std::string_view name = "histogram";

    static Element gather(Site& site)
    {
        constexpr std::int64_t run = host::termsInARun;
        const Elements at = site.axes();
        const Element zero = site.fixed(0, site.operand(0).dtype());
        const Element last = site.length(site.operand(0).length(0)) - 1;
        const Element begin = site.readFlat(1, at[0]);
        const Element end = site.readFlat(1, at[0] + 1);
        const Element runs = (end - begin + (run - 1)) / run;
        return site.fold(runs, zero, [&](Element r, Element total) {
            const Element first = begin + r * run;
            const Element count = minimum(end - first, site.fixed(run));
            return total + site.fold(count, zero, [&](Element k, Element sofar) {
                return sofar + site.read(0, {minimum(first + k, last), at[1]});
            });
        });
    }
};

Array rowsAt(const Array& matrix, const Array& rows)
{
    const std::int64_t width = matrix.length(1);
    return elementsAt(matrix, expandDims(rows, 1) * width + positions({width}));
}

// The parts of complex numbers are columns of their own.
Array summedOnHost(const Array& rows, const Array& ids, std::int64_t count)
{
    const Lines lines{dtypeOf(partOf(rows.dtype())), rows.length(0),
                      rows.length(1) * (isComplex(rows.dtype()) ? 2 : 1)};
    return madeOnHost("segment_sum", static_cast<double>(rows.size()), {rows, ids}, rows.dtype(),
                      {count, rows.length(1)}, [&](HostRoutines&, auto given, void* sums) {
                          host::sumByGroup(lines, given[0], static_cast<const std::int64_t*>(given[1]), count,
                                           sums);
                      });
}

Array scatterRows(const Array& rows, const Array& ids, std::int64_t count);

// The operands are a matrix and an id for each of its rows.
struct Scatter {
    static constexpr std::string_view name = "segment_sum";
    std::int64_t count;

    auto attributes() const { return count; }
    static Array pullback(const Reverse& reverse, int) { return rowsAt(reverse.g(), reverse.operands[1]); }

    Array run(const Arrays& x) const
    {
        if (x[0].size() == 0 || count == 0)
            return zeros({count, x[0].length(1)}, x[0].dtype());
        if (isOnHost(x[0]) && x[0].dtype() >= DType::I64)
            return summedOnHost(x[0], astype(x[1], DType::I64), count);
        const Array order = argsort(x[1].evaluate());
        const Array bounds = searchsorted(elementsAt(x[1], order).evaluate(), positions({count + 1}));
        return sumsBetween(rowsAt(x[0], order).evaluate(), bounds.evaluate());
    }

    Array batched(const Batch& batch) const
    {
        const Array rows = batch.whole(0);
        const std::int64_t height = rows.length(1);
        const std::int64_t width = rows.length(2);
        if (!batch.mapped[1]) {
            const Array sideBySide = reshape(swapaxes(rows, 0, 1), {height, batch.size * width});
            return swapaxes(
                reshape(scatterRows(sideBySide, batch.operands[1], count), {count, batch.size, width}), 0, 1);
        }
        const Array ids = batch.operands[1] + positions({batch.size, 1}) * count;
        return reshape(
            scatterRows(reshape(rows, {batch.size * height, width}), ravel(ids), batch.size * count),
            {batch.size, count, width});
    }

    Terms series(const SeriesCall& call) const
    {
        const std::int64_t width = call.operands[0].shape[1];
        const Term zero = call.writer.constant(0);
        Terms sums(count * width, zero);
        for (auto row = call.operands[0].elements.begin(); const Term& id : call.operands[1].elements) {
            const auto first = static_cast<std::int64_t>(id.fixed().value_or(0));
            for (std::int64_t group = first; group < (id.fixed() ? first + 1 : count); ++group) {
                const Term chosen = id.fixed() ? id.like(1) : equal(id, id.like(static_cast<double>(group)));
                for (std::int64_t k = 0; k < width; ++k)
                    sums[group * width + k] = sums[group * width + k] + select(chosen, row[k], zero);
            }
            row += width;
        }
        return sums;
    }
};

Array scatterRows(const Array& rows, const Array& ids, std::int64_t count)
{
    return routine(Scatter{count}, {{rows.dtype(), {count, rows.length(1)}}}, {rows, ids})[0];
}

} // namespace

Array sumsBetween(const Array& terms, const Array& bounds)
{
    const double each = static_cast<double>(terms.length(0)) / static_cast<double>(bounds.size() - 1);
    return gathered(SumsBetween(), {terms.dtype(), {bounds.size() - 1, terms.length(1)}},
                    {{terms, each}, {bounds, 2, 2}}, {30, 4 * each});
}

Array scatteredBack(const Array& values, const Array& positions, const Shape& shape)
{
    return reshape(scatterRows(reshape(values, {values.size(), 1}), ravel(positions), elementCount(shape)),
                   shape);
}

Array segmentSum(const Array& x, const Array& ids, std::int64_t count)
{
    if (x.rank() == 0 || ids.shape() != Shape{x.length(0)})
        throw InputError(fmt::format("ids of shape {} do not suit an array of shape {}",
                                     describe(ids.shape()), describe(x.shape())),
                         "Give one id for each row.");
    Shape shape = x.shape();
    shape[0] = count;
    elementCount(shape);
    const Array valid = checked(ids, (ids >= 0) & (ids < count) & (ids == floor(ids)),
                                fmt::format("an id is not a whole number from 0 to {}", count - 1),
                                "Raise the count, or leave those rows out.");
    const Array rows = reshape(isInexact(x.dtype()) ? x : astype(x, DType::I64),
                               {x.length(0), elementCount({shape.begin() + 1, shape.end()})});
    return reshape(scatterRows(rows, astype(valid, DType::I64), count), shape);
}

} // namespace tessera::array
