#pragma once

#include "core/array/array.h"
#include "core/array/element.h"

#include <optional>

/// The graph behind arrays. A family of functions adds to it through mapped() and gathered().
namespace tessera::array {

class Emitter;
class Site;
struct HugeInteger;

/// Values that exist: on the device, on the host, or both.
struct Stored {
    Buffer buffer{};
    std::optional<HostArray> host{};
};

/// A number that the host knows. Kernels get it as an argument, so a new value compiles nothing.
struct Scalar {
    kernel::Cell real{};
    kernel::Cell imag{};
};

/// Stands for any value while a function is traced.
struct Placeholder {};

struct Effort {
    int weight = 1;  // operations of code
    double cost = 1; // operations run for each element
};

/// Each element comes from the operands' elements at the same place, with broadcasting.
struct Map {
    using Function = std::function<Element(Emitter&, std::span<const Element>)>;
    Function function;
};

/// Each element comes from any elements of the operands.
struct Gather {
    using Function = std::function<Element(Site&)>;
    Function function;
    bool flat = false; // it asks for the row-major position only, and not for the place along each axis
};

struct Operand {
    Operand(Array operand, double timesRead = 1, int placesRead = 1)
        : array(std::move(operand)), reads(timesRead), places(placesRead)
    {
    }

    Array array;
    double reads; // for each element of the result
    int places;   // in the code
};

struct Definition {
    std::variant<Stored, Scalar, Placeholder, Map, Gather> how;
    std::vector<Operand> operands{};
    Effort effort{};

    template <class Kind>
    const Kind* as() const
    {
        return std::get_if<Kind>(&how);
    }
    bool isLazy() const { return as<Map>() || as<Gather>(); }
};

/// Thrown where a traced value is asked for anything but element-wise work.
struct NotElementwise : InputError {
    NotElementwise();
};

/// Only the definition and the estimates change once a node is shared.
class Node {
public:
    Node(DType type, Shape lengths, Definition definition);

    const DType dtype;
    const Shape shape;
    const std::int64_t size;
    const std::uint64_t serial;     // rises, so that operands come before their results
    std::shared_ptr<Engine> engine; // null for what only the host's numbers decide
    bool weak = false;              // a plain number, which yields to the type of an array
    std::uint64_t trace = 0;        // the innermost whose placeholders it depends on
    double bound = 0;               // on the size of a traced plain integer

    /// The value of a plain integer that i64 cannot hold. Only the functions of plain_integers.h read it.
    std::shared_ptr<const HugeInteger> huge;

    /// Whether it was made from a picture, so that a last axis of 3 or 4 holds colours.
    bool fromPicture = false;

    std::atomic<int> weight = 0;   // at least that of its whole expression
    std::atomic<double> reads = 0; // elements of it that kernels have worked out without storing them

    std::shared_ptr<const Definition> definition() const;
    void store(Stored values);

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Definition> definition_;
};

/// Both evaluate operands if the expression has grown too large for one kernel. A Map of numbers that
/// the host knows is worked out at once.
Array mapped(DType type, Shape shape, const std::vector<Array>& operands, Effort effort,
             Map::Function function);
Array gathered(DType type, Shape shape, std::vector<Operand> operands, Effort effort, Gather gather);

Array scalarOf(DType type, Scalar value, bool weak);
Array storedOn(std::shared_ptr<Engine> engine, DType type, Shape shape, Stored values);

/// Passes on to a new array that one of its sources was made from a picture.
Array derivedFrom(const std::vector<Array>& sources, Array made);

/// The array's own engine, or else the current one.
std::shared_ptr<Engine> engineOf(const Array& x);

/// The same for arrays that work together. Throws InputError if they are on different engines.
std::shared_ptr<Engine> engineOf(const std::vector<Array>& arrays);

/// The values, if reading them takes no work on the device.
std::optional<HostArray> knownValues(const Array& x);
std::optional<double> knownNumber(const Array& x);

/// The array's values on its device, for reading.
Buffer bufferOf(const Array& x);

/// The same in a buffer of the caller's own, for a routine that works in place.
Buffer copyOf(const Array& x);

} // namespace tessera::array
