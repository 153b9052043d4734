#include "core/array/graph/array.h"

#include "core/array/graph/node.h"
#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/base/text.h"
#include "core/kernel/arithmetic.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

Array fromHost(const HostArray& values)
{
    if (values.rank() > 0) {
        Array x = storedOn(Engine::current(), values.dtype(), values.shape(), {.host = values});
        x.node().fromPicture = values.isFromPicture();
        return x;
    }
    const auto part = [&](int k) {
        return kernel::readCell(partOf(values.dtype()), values.memory().get(), k);
    };
    return scalarOf(values.dtype(), {part(0), isComplex(values.dtype()) ? part(1) : kernel::Cell{}}, false);
}

HostArray onlyElement(const Array& x, const char* wanted)
{
    if (x.size() != 1 || isComplex(x.dtype()))
        throw InputError(
            fmt::format("expected {}, found {}", wanted,
                        x.size() != 1 ? "an array of shape " + describe(x.shape()) : "a complex one"),
            x.size() != 1 ? "Take one element." : "Take its real part.");
    return x.toHost();
}

} // namespace

Array::Array(double x) : Array(scalarOf(DType::F64, {{.real = x}}, true)) {}

Array::Array(std::int64_t n) : Array(scalarOf(DType::I64, {{.integer = n}}, true)) {}

Array::Array(std::complex<double> z)
    : Array(scalarOf(DType::C128, {{.real = z.real()}, {.real = z.imag()}}, true))
{
}

Array::Array(const HostArray& values) : Array(fromHost(values)) {}

Array Array::plainBool(bool truth)
{
    return scalarOf(DType::Bool, {{.integer = truth}}, true);
}

DType Array::dtype() const
{
    return node_->dtype;
}

const Shape& Array::shape() const
{
    return node_->shape;
}

std::int64_t Array::size() const
{
    return node_->size;
}

std::int64_t Array::length(int axis) const
{
    return shape()[axisOf(axis, rank())];
}

const Array& Array::evaluate() const
{
    array::evaluate({*this});
    return *this;
}

Array Array::to(const std::shared_ptr<Engine>& engine) const
{
    if (node_->engine != engine)
        return derivedFrom({*this}, storedOn(engine, dtype(), shape(), {engine->upload(toHost())}));
    bufferOf(*this);
    return *this;
}

HostArray Array::toHost() const
{
    if (node_->trace)
        return concrete(*this).toHost();

    std::optional<HostArray> values = knownValues(*this);
    if (!values)
        values = engineOf(*this)->download(bufferOf(*this), dtype(), shape());
    return node_->fromPicture ? values->asPicture() : *std::move(values);
}

HostArray Array::converted(DType type) const
{
    return astype(*this, type).toHost();
}

double Array::item() const
{
    return onlyElement(node_->huge ? astype(*this, DType::F64) : *this, "a real number").at(0).real();
}

std::int64_t Array::integer() const
{
    const HostArray value = onlyElement(*this, "a whole number");
    if (dtype() == DType::I64)
        return value.elements<std::int64_t>()[0];
    const double x = value.at(0).real();
    if (x != std::floor(x) || !(std::fabs(x) < 0x1p63))
        throw InputError(fmt::format("expected a whole number, found {}", x),
                         std::fabs(x) < 0x1p63 ? "Divide with //, or round it."
                                               : "The largest is about 9.2e18.");
    return static_cast<std::int64_t>(x);
}

int axisOf(std::int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank)
        throw InputError(
            fmt::format("axis {} is out of range for an array of {}", axis, counted(rank, "axis", "axes")),
            "Axes count from 0.");
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

} // namespace tessera::array
