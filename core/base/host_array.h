#pragma once

#include "core/base/type.h"

#include <complex>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace tessera {

/// The type of an array's elements. A complex number is two reals, the real part first.
enum class DType : std::uint8_t { Bool, I32, I64, F32, F64, C64, C128 };

constexpr bool isComplex(DType type)
{
    return type == DType::C64 || type == DType::C128;
}

/// Real or complex.
constexpr bool isInexact(DType type)
{
    return type >= DType::F32;
}

/// The type of an element, or of each part of a complex one.
constexpr Type partOf(DType type)
{
    return type == DType::C64 ? Type::F32 : type == DType::C128 ? Type::F64 : static_cast<Type>(type);
}

constexpr DType dtypeOf(Type type)
{
    return static_cast<DType>(type);
}

constexpr std::size_t sizeOf(DType type)
{
    return sizeOf(partOf(type)) * (isComplex(type) ? 2 : 1);
}

constexpr std::string_view nameOf(DType type)
{
    return type == DType::C64 ? "c64" : type == DType::C128 ? "c128" : nameOf(partOf(type));
}

template <class T>
constexpr DType dtypeOf()
{
    constexpr bool matches[] = {std::is_same_v<T, bool>,
                                std::is_same_v<T, std::int32_t>,
                                std::is_same_v<T, std::int64_t>,
                                std::is_same_v<T, float>,
                                std::is_same_v<T, double>,
                                std::is_same_v<T, std::complex<float>>,
                                std::is_same_v<T, std::complex<double>>};
    int position = 0;
    while (!matches[position])
        ++position;
    return static_cast<DType>(position);
}

/// Calls `function` with a zero of the C++ type that stands for `type`.
template <class Function>
decltype(auto) withDType(DType type, Function function)
{
    switch (type) {
    case DType::Bool: return function(false);
    case DType::I32: return function(std::int32_t{});
    case DType::I64: return function(std::int64_t{});
    case DType::F32: return function(0.0F);
    case DType::F64: return function(0.0);
    case DType::C64: return function(std::complex<float>());
    default: return function(std::complex<double>());
    }
}

/// The length of each axis.
using Shape = std::vector<std::int64_t>;

/// Throws InputError for a negative length, and LimitError for too many axes or elements to count.
std::int64_t elementCount(const Shape& shape);

/// As Python writes it: "(2, 3)", "(4,)" or "()".
std::string describe(const Shape& shape);

/// NumPy's broadcasting. Throws InputError, naming both shapes.
Shape broadcastShape(const Shape& a, const Shape& b);

/// Whether the shape is (height, width, 3 or 4).
bool couldHoldColours(const Shape& shape);

/// Throws LimitError, naming the shape, unless the host has room for such an array.
void requireHostMemory(DType type, const Shape& shape);

/// A row-major array in host memory. Copies share their elements, so fill one before handing it on.
class HostArray {
public:
    /// No elements.
    HostArray() = default;

    /// Uninitialised. Throws LimitError if it does not fit in memory.
    HostArray(DType type, Shape shape);

    HostArray(DType type, Shape shape, std::shared_ptr<void> memory);

    template <class T>
    static HostArray of(const std::vector<T>& elements, Shape shape)
    {
        HostArray result(dtypeOf<T>(), std::move(shape));
        result.requireSize(std::ssize(elements));
        std::copy(elements.begin(), elements.end(), result.elements<T>().begin());
        return result;
    }

    template <class T>
    static HostArray of(const std::vector<T>& elements)
    {
        return of(elements, {std::ssize(elements)});
    }

    DType dtype() const { return type_; }
    const Shape& shape() const { return shape_; }
    int rank() const { return static_cast<int>(shape_.size()); }
    std::int64_t size() const { return size_; }
    std::size_t bytes() const { return size_ * sizeOf(type_); }
    const std::shared_ptr<void>& memory() const { return memory_; }

    /// T must be the array's own type.
    template <class T>
    std::span<T> elements() const
    {
        if (dtypeOf<std::remove_const_t<T>>() != type_)
            throw std::logic_error("an array is read as another type");
        return {static_cast<T*>(memory_.get()), static_cast<std::size_t>(size_)};
    }

    /// The element at a row-major position, of whatever type.
    std::complex<double> at(std::int64_t position) const;

    /// Whether it has the shape (height, width, 3 or 4) and is known to hold a picture's colours. Any other
    /// array of that shape is a volume.
    bool isColourPicture() const { return picture_ && couldHoldColours(shape_); }

    /// Whether it is, or was made from, a picture.
    bool isFromPicture() const { return picture_; }

    /// The same elements, known to be a picture's.
    HostArray asPicture() const;

private:
    void requireSize(std::int64_t size) const;

    DType type_ = DType::F64;
    Shape shape_{0};
    std::int64_t size_ = 0;
    std::shared_ptr<void> memory_;
    bool picture_ = false;
};

/// One of several arrays of unlike shapes in nested lists. Its place is the index in each list.
struct ArrayPart {
    std::vector<int> place;
    HostArray value;
};

} // namespace tessera
