#include "core/base/host_array.h"

#include "core/base/error.h"
#include "core/base/host.h"
#include "core/base/limits.h"

#include <fmt/format.h>

namespace tessera {

std::int64_t elementCount(const Shape& shape)
{
    if (shape.size() > limits::axes)
        throw LimitError(fmt::format("{} axes are past the limit of {}", shape.size(), limits::axes),
                         "Merge some with reshape.");
    std::int64_t count = 1;
    bool empty = false;
    for (const std::int64_t length : shape) {
        if (length < 0)
            throw InputError("the shape " + describe(shape) + " has a negative length",
                             "Use lengths from 0 up.");
        empty |= length == 0;
        if (length > 0 && (__builtin_mul_overflow(count, length, &count) || count > limits::elements))
            throw LimitError("an array of shape " + describe(shape) + " is too large for any memory",
                             "Work on a part at a time.");
    }
    return empty ? 0 : count;
}

std::string describe(const Shape& shape)
{
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

Shape broadcastShape(const Shape& a, const Shape& b)
{
    Shape result = a.size() > b.size() ? a : b;
    for (std::size_t k = 1; k <= std::min(a.size(), b.size()); ++k) {
        const std::int64_t m = a[a.size() - k];
        const std::int64_t n = b[b.size() - k];
        if (m != n && m != 1 && n != 1)
            throw InputError("shapes " + describe(a) + " and " + describe(b) + " do not match",
                             "Counting from the last axis, lengths must be equal or 1.");
        result[result.size() - k] = m == 1 ? n : m;
    }
    return result;
}

bool couldHoldColours(const Shape& shape)
{
    return shape.size() == 3 && (shape[2] == 3 || shape[2] == 4);
}

void requireHostMemory(DType type, const Shape& shape)
{
    constexpr std::size_t alwaysFits = 256 << 20; // asking takes as long as filling a small array
    const std::size_t bytes = elementCount(shape) * sizeOf(type);
    if (bytes > alwaysFits && bytes > availableMemory())
        throw LimitError(fmt::format("an array of shape {} and type {} is too large for memory: it takes "
                                     "{:.1f} GB, and {:.1f} GB are free",
                                     describe(shape), nameOf(type), 1e-9 * bytes, 1e-9 * availableMemory()),
                         "Work on a part at a time, or reduce it without storing it.");
}

HostArray::HostArray(DType type, Shape shape) : HostArray(type, std::move(shape), nullptr)
{
    requireHostMemory(type_, shape_);
    memory_ = allocateHostMemory(bytes());
}

HostArray::HostArray(DType type, Shape shape, std::shared_ptr<void> memory)
    : type_(type), shape_(std::move(shape)), size_(elementCount(shape_)), memory_(std::move(memory))
{
}

std::complex<double> HostArray::at(std::int64_t position) const
{
    return withDType(type_, [&]<class T>(T) { return std::complex<double>(elements<T>()[position]); });
}

HostArray HostArray::asPicture() const
{
    HostArray picture = *this;
    picture.picture_ = true;
    return picture;
}

void HostArray::requireSize(std::int64_t size) const
{
    if (size != size_)
        throw InputError(fmt::format("{} elements do not fill the shape {}", size, describe(shape_)));
}

} // namespace tessera
