#include "core/array/ops/matrix_workspace.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/outline.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::array {

Array asMatrices(const Array& a, const char* function, MatrixForm form)
{
    if (a.rank() < 2 || (form == MatrixForm::Square && a.length(-1) != a.length(-2)))
        throw InputError(fmt::format("{} needs {}matrices, not shape {}", function,
                                     form == MatrixForm::Square ? "square " : "", describe(a.shape())),
                         "The last two axes are the rows and the columns.");
    return astype(a, inexactType({a}));
}

std::pair<Array, Array> asSystems(const Array& a, const Array& b, const char* function, MatrixForm form)
{
    const DType type = inexactType({asMatrices(a, function, form), b});
    if (b.rank() == 0 || b.length(b.rank() == 1 ? 0 : -2) != a.length(-2))
        throw InputError(
            fmt::format("shapes {} and {} do not match for {}", describe(a.shape()), describe(b.shape()),
                        function),
            "The second needs as many rows as the first. For a batch of vectors, give b[..., None].");
    const Array sides = b.rank() == 1 ? expandDims(b, 1) : b;
    Shape shape = broadcastShape(batchWith(a, {}), batchWith(sides, {}));
    shape.insert(shape.end(), {a.length(-2), a.length(-1)});
    const Array left = broadcastTo(astype(a, type), shape);
    shape.back() = sides.length(-1);
    return {left, broadcastTo(astype(sides, type), shape)};
}

// In f32 few matrices could be trusted without refinement, which costs more than f64 does.
DType typeToSolveIn(const Array& a)
{
    const DType widest = isComplex(a.dtype()) ? DType::C128 : DType::F64;
    return engineOf(a)->device().info().supportsF64 ? widest : a.dtype();
}

Shape batchWith(const Array& a, const Shape& last)
{
    Shape shape(a.shape().begin(), a.shape().end() - 2);
    shape.insert(shape.end(), last.begin(), last.end());
    return shape;
}

Array adjoint(const Array& a)
{
    return conj(swapaxes(a, -1, -2));
}

void refuseMatrix(const Array& a, std::int64_t member, const char* fault, const char* remedy)
{
    throw InputError(a.rank() == 2 ? fmt::format("the matrix is {}", fault)
                                   : fmt::format("matrix {} of the batch is {}", member, fault),
                     remedy);
}

MatrixWorkspace::MatrixWorkspace(const Array& a)
    : like_(a), engine_(engineOf(a)),
      sizes{a.dtype(), elementCount(batchWith(a, {})), a.length(-2), a.length(-1)},
      values(copyOf(swapaxes(a, -1, -2)))
{
}

Array MatrixWorkspace::vectors(DType type, std::int64_t length) const
{
    const Shape shape = batchWith(like_, {length});
    return storedOn(engine_, type, shape, {engine_->allocate(type, shape)});
}

Buffer MatrixWorkspace::room(std::int64_t rows, std::int64_t columns) const
{
    return engine_->allocate(sizes.type, batchWith(like_, {columns, rows}));
}

Array MatrixWorkspace::read(const Buffer& buffer, std::int64_t rows, std::int64_t columns) const
{
    return swapaxes(storedOn(engine_, sizes.type, batchWith(like_, {columns, rows}), {buffer}), -1, -2);
}

void MatrixWorkspace::call(const char* name, const std::function<Method(Routines&)>& routine) const
{
    if (like_.size() > 0)
        engine_->call(
            name,
            static_cast<double>(like_.size()) * static_cast<double>(std::min(sizes.rows, sizes.columns)),
            routine, RoutineDemand{partOf(sizes.type), 3.0 * static_cast<double>(values.bytes), sizes.count});
}

LuFactors::LuFactors(const Array& a) : space(a), swaps(space.vectors(DType::I32, a.length(-1)))
{
    space.call("lu",
               [&](Routines& routines) { return routines.lu(space.sizes, space.values, bufferOf(swaps)); });
}

Array LuFactors::solveUnpermuted(const Array& b) const
{
    return solveWith(astype(coordinates(swaps.shape(), swaps.rank() - 1) + 1, DType::I32), b);
}

Array LuFactors::solveWith(const Array& rowSwaps, const Array& b) const
{
    const MatrixWorkspace sides(b);
    const Buffer order = bufferOf(rowSwaps);
    sides.call("solve", [&](Routines& routines) {
        return routines.solveLu(sides.sizes, space.values, order, sides.values);
    });
    return sides.result();
}

Array LuFactors::hasLostPivot(DType working) const
{
    const Array size = abs(space.result());
    const Array terms = sum(tril(size * swapaxes(size, -1, -2), -1), -1);
    return any(diagonal(size) <= terms * singularRatio(working, space.sizes.rows), -1);
}

double roundingUnitOf(DType type)
{
    return partOf(type) == Type::F32 ? 0x1p-24 : 0x1p-53;
}

double singularRatio(DType type, std::int64_t order)
{
    return 16 * std::sqrt(static_cast<double>(order)) * roundingUnitOf(type);
}

FlaggedMembers::FlaggedMembers(const Array& flags, std::int64_t count) : count_(count)
{
    const HostArray known = flags.toHost();
    const std::string_view bytes(static_cast<const char*>(known.memory().get()), known.size());
    for (std::size_t at = bytes.find('\1'); at != std::string_view::npos;) {
        const std::size_t each = bytes.size() / count;
        places_.push_back(static_cast<std::int64_t>(at / each));
        at = bytes.find('\1', (at / each + 1) * each);
    }
}

Array FlaggedMembers::partOf(const Array& x) const
{
    const Array batch = reshape(x, {count_, x.length(-2), x.length(-1)});
    return std::ssize(places_) == count_ ? batch : batch[asarray(places_)];
}

void FlaggedMembers::overwrite(const Array& x, const Array& part) const
{
    const Array places = asarray(places_);
    const Array rows = reshape(part.evaluate(), {places.size(), x.size() / count_});
    const auto write = [&](Emitter& emitter) {
        const Position at = emitter.layOut(rows.shape(), true);
        const Elements axes = emitter.axesOf(at, rows.shape());
        const Element start = emitter.read(places, {.flat = axes[0]}) * emitter.length(rows.length(1));
        const Element value = emitter.read(rows, at);
        emitter.write(emitter.output(x.dtype()), start + axes[1], value);
        return rows.size();
    };
    launchKernel(*engineOf(x), {places, rows}, {bufferOf(x)}, x.dtype(), 1, write);
}

} // namespace tessera::array
