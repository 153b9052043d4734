#pragma once

#include "core/array/graph/primitive.h"

#include <atomic>
#include <mutex>

/// The graph behind arrays. A family of functions adds to it through mapped(), gathered() and routine().
namespace tessera::array {

class Trace;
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

/// Stands for an argument while a function is traced.
struct Placeholder {
    std::optional<Array> value{}; // if the argument has just one
};

struct Effort {
    int weight = 1;  // operations of code
    double cost = 1; // operations run for each element
};

/// A primitive, but for its operands.
struct Operation {
    SharedPrimitive primitive;
    std::vector<ArrayType> results;
    Effort effort{};
    lang::Origin origin{}; // if it is traced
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

/// The results of one operation share theirs.
struct Definition {
    std::variant<Stored, Scalar, Placeholder, Operation> how;
    std::vector<Operand> operands{};

    template <class Kind>
    const Kind* as() const
    {
        return std::get_if<Kind>(&how);
    }

    /// The struct of its primitive, if that is a P.
    template <class P>
    const P* madeBy() const
    {
        return as<Operation>() ? as<Operation>()->primitive->as<P>() : nullptr;
    }

    bool is(Primitive::Form form) const
    {
        return as<Operation>() && as<Operation>()->primitive->traits.form == form;
    }

    /// Whether a kernel that reads it works it out on the way.
    bool fuses() const { return is(Primitive::Form::Map) || is(Primitive::Form::Gather); }

    Arrays arrays() const;
};

/// Only the definition and the estimates change once a node is shared between threads.
class Node {
public:
    Node(ArrayType type, std::shared_ptr<const Definition> definition);

    const DType dtype;
    const Shape shape;
    const std::int64_t size;
    const bool weak;
    double bound;
    bool fromPicture;

    const std::uint64_t serial;     // rises, so that operands come before their results
    std::uint64_t identity;         // the serial, but for a number that is another in a new type
    std::shared_ptr<Engine> engine; // null for what only the host's numbers decide
    int output = 0;                 // which of its operation's results it is

    /// The value of a plain integer that i64 cannot hold. Only the functions of plain_integers.h read it.
    std::shared_ptr<const HugeInteger> huge;

    Trace* trace = nullptr; // the innermost that follows it
    bool decidable = true;  // each placeholder that it depends on has a value
    bool varies = false;    // it is a real that a derivative or a series of its trace must see
    bool fixed = false;     // it depends on no placeholder of its trace

    std::atomic<int> weight = 0;   // at least that of its whole expression
    std::atomic<double> reads = 0; // elements of it that kernels have worked out without storing them
    int waiting = 0;               // at least the most lazy routines in a chain that it depends on

    std::shared_ptr<const Definition> definition() const;
    void define(std::shared_ptr<const Definition> definition);
    void store(Stored values);

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Definition> definition_;
};

/// The results of an operation. They are recorded if an operand is traced. Otherwise equal operations give
/// one node, a Map of numbers that the host knows is worked out at once, a routine runs unless it is lazy,
/// and operands are evaluated if the expression has grown too large for one kernel.
Arrays applied(Operation operation, std::vector<Operand> operands);

/// For a primitive of each form.
template <class P>
Array mapped(P primitive, ArrayType type, const Arrays& operands, Effort effort = {})
{
    return applied({primitiveOf(std::move(primitive)), {std::move(type)}, effort},
                   {operands.begin(), operands.end()})[0];
}

template <class P>
Array gathered(P primitive, ArrayType type, std::vector<Operand> operands, Effort effort = {})
{
    return applied({primitiveOf(std::move(primitive)), {std::move(type)}, effort}, std::move(operands))[0];
}

template <class P>
Arrays routine(P primitive, std::vector<ArrayType> types, const Arrays& operands)
{
    return applied({primitiveOf(std::move(primitive)), std::move(types)}, {operands.begin(), operands.end()});
}

Array scalarOf(DType type, Scalar value, bool weak);
Array storedOn(std::shared_ptr<Engine> engine, DType type, Shape shape, Stored values);

/// Passes on to a new array that one of its sources was made from a picture.
Array derivedFrom(const Arrays& sources, Array made);

/// The array's own engine, or else the current one.
std::shared_ptr<Engine> engineOf(const Array& x);

/// The same for arrays that work together. Throws InputError if they are on different engines.
std::shared_ptr<Engine> engineOf(const Arrays& arrays);

/// The values, if reading them takes no work on the device.
std::optional<HostArray> knownValues(const Array& x);
std::optional<double> knownNumber(const Array& x);

/// The array's values on its device, for reading.
Buffer bufferOf(const Array& x);

/// The same in a buffer of the caller's own, for a routine that works in place.
Buffer copyOf(const Array& x);

} // namespace tessera::array
