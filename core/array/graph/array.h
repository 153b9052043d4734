#pragma once

#include "core/array/runtime/engine.h"
#include "core/base/host_array.h"
#include "core/lang/ranges.h"

#include <variant>

namespace tessera::array {

class Node;
struct Subscript;

/// A shape, a type and a lazy expression, with NumPy's rules. It is worked out when its values are
/// needed, in as few kernels as may be, and then stays on its device.
///
/// Arrays are values: a copy is cheap and never sees a change to the original. Several threads may
/// read one array at once. An array is made on the current Engine, and a result on that of its operands.
class Array {
public:
    /// A plain number takes the width of the array that it meets, as in NumPy 2.
    Array(double x = 0);
    Array(int n) : Array(std::int64_t{n}) {}
    Array(std::int64_t n);
    Array(std::complex<double> z);
    Array(std::same_as<bool> auto truth) : Array(plainBool(truth)) {}

    /// Goes to the device when a kernel first needs it. The host array must not change afterwards.
    Array(const HostArray& values);

    explicit Array(std::shared_ptr<Node> node) : node_(std::move(node)) {}

    /// The type of the elements, the length of each axis, the number of axes, and that of elements.
    DType dtype() const;
    const Shape& shape() const;
    int rank() const { return static_cast<int>(shape().size()); }
    std::int64_t size() const;

    /// The length of an axis, counted from the end if negative.
    std::int64_t length(int axis) const;

    /// x[at], as in NumPy.
    Array operator[](const Subscript& at) const;

    /// x(1, Slice{}) is x[1, :].
    template <class... Subscripts>
    Array operator()(const Subscripts&... at) const
    {
        return index({Subscript(at)...});
    }
    /// The same for any number of subscripts.
    Array index(const std::vector<Subscript>& at) const;

    /// x.set({1, Slice{}}, y) is x[1, :] = y.
    Array& set(const std::vector<Subscript>& at, const Array& part);

    /// Works the array out now, and leaves it on its device, unless it is traced. No result depends on this,
    /// but for the last bits of a product with a slice or a transpose, which a library reads as it lies.
    const Array& evaluate() const;

    /// A copy on an engine, at once.
    Array to(const std::shared_ptr<Engine>& engine) const;

    /// The result may share the array's memory, so it is for reading.
    HostArray toHost() const;

    /// The elements in row-major order.
    template <class T>
    std::vector<T> toVector() const
    {
        const HostArray values = converted(dtypeOf<T>());
        return {values.elements<T>().begin(), values.elements<T>().end()};
    }

    /// The one element of a real or integer array. Throws InputError for any other.
    double item() const;

    /// The same, where it must be a whole number.
    std::int64_t integer() const;

    /// The node of the graph, for the library's own use.
    Node& node() const { return *node_; }
    const std::shared_ptr<Node>& handle() const { return node_; }

private:
    static Array plainBool(bool truth);
    HostArray converted(DType type) const;

    std::shared_ptr<Node> node_;
};

using Slice = lang::Slice;
using Arrays = std::vector<Array>;

struct NewAxis {};
struct Ellipsis {};

/// One position between square brackets. An array is a number, a mask or an array of indices.
struct Subscript : std::variant<Array, Slice, NewAxis, Ellipsis> {
    using variant::variant;
};

/// Works out several arrays, those of one shape in one kernel.
void evaluate(std::vector<Array> arrays);

/// The position of an axis that may be counted from the end. Throws InputError if there is none.
int axisOf(std::int64_t axis, int rank);

} // namespace tessera::array

namespace tessera {
using array::Array;
}
