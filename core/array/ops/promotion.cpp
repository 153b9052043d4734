// The rules for types, which are those of NumPy 2. Only an engine in f32 departs from them.

#include "core/array/graph/copy.h"
#include "core/array/graph/node.h"
#include "core/array/graph/trace.h"
#include "core/array/ops/checks.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/plain_integers.h"
#include "core/array/ops/reductions.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

enum class Kind { Bool, Integer, Real, Complex };

Kind kindOf(DType type)
{
    return isComplex(type)       ? Kind::Complex
           : isInexact(type)     ? Kind::Real
           : type == DType::Bool ? Kind::Bool
                                 : Kind::Integer;
}

bool isWeak(const Array& x)
{
    return x.node().weak;
}

} // namespace

DType commonType(const std::vector<Array>& arrays)
{
    const bool allWeak = std::all_of(arrays.begin(), arrays.end(), isWeak);
    Kind kind = Kind::Bool;
    bool wideInteger = false;
    bool anyInteger = false;
    std::optional<Type> part;
    for (const Array& x : arrays) {
        const DType type = x.dtype();
        kind = std::max(kind, kindOf(type));
        if (isWeak(x) && !allWeak) {
            wideInteger |= type == DType::I64 && x.node().bound > INT32_MAX;
            continue;
        }
        anyInteger |= kindOf(type) == Kind::Integer;
        wideInteger |= type == DType::I64;
        if (isInexact(type))
            part = std::max(part.value_or(Type::F32), partOf(type));
    }
    if (kind <= Kind::Integer)
        return kind == Kind::Bool ? DType::Bool : anyInteger && !wideInteger ? DType::I32 : DType::I64;
    if (part != Type::F64 && (!part || anyInteger))
        part = partOf(engineOf(arrays)->real());
    return kind == Kind::Real ? dtypeOf(*part) : part == Type::F32 ? DType::C64 : DType::C128;
}

DType inexactType(const std::vector<Array>& arrays)
{
    const DType type = commonType(arrays);
    if (isInexact(type))
        return type;
    return std::all_of(arrays.begin(), arrays.end(), isWeak) ? DType::F64 : engineOf(arrays)->real();
}

Array asarray(const Array& x)
{
    return isWeak(x) ? astype(x, commonType({astype(false, DType::Bool), x})) : x;
}

Array inexact(const Array& x)
{
    return astype(x, inexactType({asarray(x)}));
}

Array astype(const Array& x, DType type)
{
    if (x.dtype() == type && !isWeak(x))
        return x;
    if (x.node().huge && (isInexact(type) || type == DType::Bool))
        return astype(type == DType::Bool ? 1.0 : nearestReal(x), type);
    if (isComplex(x.dtype()) && !isComplex(type) && type != DType::Bool)
        throw InputError(fmt::format("a complex number does not fit into {}", nameOf(type)),
                         "Take its real part or its abs, or make the target complex.");
    return mapped(Copy{type, isInexact(x.dtype()) && !isInexact(type)}, {type, x.shape()}, {x});
}

Array fitted(const Array& x, DType type)
{
    const bool narrows = x.dtype() > type && kindOf(type) == Kind::Integer && !isComplex(x.dtype());
    const double limit = type == DType::I32 ? 0x1p31 : 0x1p63;
    const bool surelyFits = isWeak(x) && x.dtype() == DType::I64 && x.node().bound < limit;
    if (narrows && !surelyFits && x.size() > 0) {
        const Array fits =
            isInexact(x.dtype()) ? (trunc(x) >= -limit) & (x < limit) : (x >= INT32_MIN) & (x <= INT32_MAX);
        if (!fits.node().decidable)
            return astype(
                checked(x, fits,
                        fmt::format("a number does not fit into an array of {} integers", nameOf(type))),
                type);
        if (all(fits).item() == 0) {
            const Array misfit = ravel(x)[argmin(fits)];
            throw InputError(fmt::format("{} does not fit into an array of {} integers",
                                         isInexact(x.dtype()) ? fmt::to_string(misfit.item())
                                                              : fmt::to_string(misfit.integer()),
                                         nameOf(type)),
                             "Give the array a wider type first, as in astype(x, f64).");
        }
    }
    return astype(x, type);
}

void requireReal(DType type, std::string_view what)
{
    if (isComplex(type))
        throw InputError(fmt::format("{} needs real numbers, not complex ones", what),
                         "Take their real part or their abs.");
}

} // namespace tessera::array
