#pragma once

#include "core/base/host_array.h"
#include "core/taylor/quantity.h"

#include <memory>
#include <string>

namespace tessera::taylor {

/// Throws LimitError past the size of a formula's arrays.
std::size_t elementCount(const Shape& shape);

/// A formula's value: a small row-major array of scalars. Copies share the elements.
class Tensor {
public:
    explicit Tensor(const Quantity& scalar) : Tensor({}, {scalar}) {}
    Tensor(Shape shape, std::vector<Quantity> elements)
        : shape_(std::move(shape)), elements_(std::make_shared<std::vector<Quantity>>(std::move(elements)))
    {
    }

    const Shape& shape() const { return shape_; }
    std::size_t rank() const { return shape_.size(); }
    const std::vector<Quantity>& elements() const { return *elements_; }
    const Quantity& operator[](std::size_t index) const { return (*elements_)[index]; }

private:
    Shape shape_;
    std::shared_ptr<const std::vector<Quantity>> elements_;
};

/// Elements picked from an array, by their row-major positions.
struct Selection {
    Shape shape{};
    std::vector<std::size_t> positions{0};

    /// Adds an axis, along which the position grows by each of `offsets` in turn.
    void addAxis(const std::vector<std::size_t>& offsets);

    /// The first `count` multiples of a stride.
    void addAxis(std::int64_t count, std::size_t stride);
};

Tensor gather(const Tensor& x, const Selection& selection);

/// NumPy's broadcasting. Throws InputError, naming the two shapes.
Tensor broadcast(const Tensor& x, const Shape& shape);

/// How far apart neighbours along an axis lie.
std::size_t strideOf(const Shape& shape, std::size_t axis);

} // namespace tessera::taylor
