#pragma once

#include "core/device/routines.h"

/// What the implementations of Routines share.
namespace tessera {

inline std::size_t bytesOf(Lines lines)
{
    return lines.count * lines.length * sizeOf(lines.type);
}

inline std::size_t bytesOf(Matrices matrices)
{
    return matrices.count * matrices.rows * matrices.columns * sizeOf(matrices.type);
}

/// The buffer's address or handle, once it is known to have room for some Lines or Matrices.
template <class T = void, class Contents>
T* memoryOf(const Buffer& buffer, Contents contents)
{
    buffer.requireRoom(bytesOf(contents));
    return static_cast<T*>(buffer.memory.get());
}

// What the other buffers of a call hold.

inline Lines positionsOf(Lines lines)
{
    return {DType::I64, lines.count, lines.length};
}

inline Matrices leftOf(Product product)
{
    const Matrices& c = product.result;
    return {c.type, product.oneA ? 1 : c.count, c.rows, product.inner};
}

inline Matrices rightOf(Product product)
{
    const Matrices& c = product.result;
    return {c.type, product.oneB ? 1 : c.count, product.inner, c.columns};
}

/// A product's factor in its buffer, where it lies plainly unless a place is given.
struct PlacedFactor {
    PlacedFactor(Matrices own, const std::optional<Placement>& given)
        : all(own), place(given.value_or(Placement{0, own.rows, own.count == 1 ? 0 : own.rows * own.columns}))
    {
    }

    std::int64_t offsetOf(std::int64_t k, std::int64_t row, std::int64_t column) const
    {
        return place.first + k * place.apart +
               (place.flipped ? row * place.stride + column : column * place.stride + row);
    }

    /// The buffer as far as the last element.
    Lines extent() const { return {all.type, 1, offsetOf(all.count - 1, all.rows - 1, all.columns - 1) + 1}; }

    Matrices all;
    Placement place;
};

inline Matrices factorsOf(Matrices b)
{
    return {b.type, b.count, b.rows, b.rows};
}

inline Lines swapsOf(Matrices a)
{
    return {DType::I32, a.count, a.rows};
}

inline Lines flagsOf(Matrices a)
{
    return {DType::I32, a.count, 1};
}

inline Matrices qOf(Matrices a)
{
    return {a.type, a.count, a.rows, std::min(a.rows, a.columns)};
}

inline Matrices vAdjointOf(Matrices a)
{
    return {a.type, a.count, a.columns, a.columns};
}

/// Singular values or eigenvalues.
inline Lines spectraOf(Matrices a)
{
    return {dtypeOf(partOf(a.type)), a.count, a.columns};
}

/// Calls `function` with a zero of the C++ type that stands for i32, i64, f32 or f64.
template <class Function>
void withOrderedType(DType type, Function function)
{
    switch (type) {
    case DType::I32: return function(std::int32_t{});
    case DType::I64: return function(std::int64_t{});
    case DType::F32: return function(0.0F);
    case DType::F64: return function(0.0);
    default: throw std::logic_error("a routine is given a type that has no order");
    }
}

/// The same for i64, f32 and f64. The integer is unsigned, so that it wraps around.
template <class Function>
void withScannedType(DType type, Function function)
{
    switch (type) {
    case DType::I64: return function(std::uint64_t{});
    case DType::F32: return function(0.0F);
    case DType::F64: return function(0.0);
    default: throw std::logic_error("a scan is given a type that it does not take");
    }
}

/// The same for the real and complex types.
template <class Function>
void withInexactType(DType type, Function function)
{
    switch (type) {
    case DType::F32: return function(0.0F);
    case DType::F64: return function(0.0);
    case DType::C64: return function(std::complex<float>());
    case DType::C128: return function(std::complex<double>());
    default: throw std::logic_error("a routine is given matrices of integers");
    }
}

} // namespace tessera
