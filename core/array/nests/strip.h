#pragma once

#include "core/array/nests/nest.h"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

/// Arrays within a nest. Their lengths and places may change from step to step. Each function here follows
/// its namesake for arrays, throws Unsuited for what it cannot do, and faults where that one would fail.
namespace tessera::nest {

/// Elements at even steps along each axis. Without storage, each is its own position.
struct Place {
    SharedStorage storage;
    Element start;
    Shape steps;
};

/// How an array's elements come about: as one number, from a place, or from those of other formulas.
struct Formula;
using SharedFormula = std::shared_ptr<const Formula>;
struct Formula {
    std::optional<Element> number{};
    std::optional<Place> place{};
    std::function<Element(const Elements&)> combine{};
    std::vector<SharedFormula> parts{};
    double cost = 1; // of an element, in operations
};

using Lengths = std::vector<Count>;

/// What a number is, from the narrowest plain one up.
enum class Plainness : std::uint8_t { None, Bool, Integer, Real, Complex };

Plainness plainnessOf(DType type, bool weak = true);
/// That of a plain number.
DType typeOf(Plainness plainness);

/// A number in a type that is wider than its own may be, as the 0 that starts a sum is.
struct Widened {
    Plainness narrowest;
    Element now; // its Plainness, as an i64
};

/// A number, which is worked out at once, or an array, which is worked out where it is stored or reduced.
struct Strip {
    SharedFormula formula{};
    DType dtype = DType::F64;
    Lengths shape{};
    bool weak = false;
    std::optional<Widened> widened{};
    bool picture = false;
    Bounds bounds{}; // of a single integer

    /// x[mask] is all of x, with the mask beside it. Masks with one name are equal.
    SharedFormula mask{};
    std::string maskName{};

    int rank() const { return static_cast<int>(shape.size()); }
    Element number() const { return *formula->number; }
    bool isPlainInteger() const { return weak && !isInexact(dtype); }
    /// As the kernel knows it.
    Element plainness() const;
    /// The most elements that it can have.
    double capacity() const;
    bool reads(const Storage& storage) const;
};
using Strips = std::vector<Strip>;

// strip.cpp
Strip numberOf(Element x, bool weak, Bounds bounds = {});
Strip numberOf(const Count& n);
/// The array of this shape at a place. One without axes is read at once.
Strip stripAt(Nest& nest, Place place, Lengths shape);
/// A single number becomes part of the code if it is `fixed`.
Strip imported(Nest& nest, const Array& x, bool fixed = false);
/// The value of a number that is part of the code.
std::optional<Array> constantOf(const Strip& x);
Count countOf(Nest& nest, const Strip& x);
/// Row-major steps for the most that the lengths can be.
Shape stepsFor(const Lengths& shape);
void forEachPlace(const Formula& formula, const std::function<void(const Place&)>& visit);
/// The formula with each of its places replaced.
SharedFormula withPlaces(const SharedFormula& formula,
                         const std::function<SharedFormula(const Place&)>& replace);
/// The same elements in another order: `change` is applied to each place.
Strip viewOf(Nest& nest, const Strip& x, Lengths shape, const std::function<void(Place&)>& change);
/// For each new axis, the old one, or -1 for a new one of length 1. Those left out have length 1.
Strip withAxes(Nest& nest, const Strip& x, const std::vector<int>& axes);
Strip withNewAxis(Nest& nest, const Strip& x, int axis);
Strip broadcastTo(Nest& nest, const Strip& x, const Lengths& shape);
/// The length that both have.
Count sameLength(Nest& nest, const Count& x, const Count& y);

// elementwise.cpp
/// An element-wise function of arrays, with its rules for types and broadcasting.
Strip mapped(Nest& nest, const std::function<Array(const array::Arrays&)>& function, const Strips& operands);
/// The same from a function of elements, which gives a `type`.
Strip combined(Nest& nest, DType type, Strips operands, std::function<Element(const Elements&)> combine,
               double cost = 1);
/// Faults if the number has been widened, and is still of a narrower type.
Strip settled(Nest& nest, Strip x);
Strip fitted(Nest& nest, const Strip& x, DType type);
Strip power(Nest& nest, const Strip& x, const Strip& y);
Strip shifted(Nest& nest, const Strip& x, const Strip& count, bool left);

// sweeps.cpp
/// Writes the value, which has the target's type and shape, to the target's place.
void store(Nest& nest, const Strip& target, Strip value);
/// A new array whose elements have no values yet.
Strip uninitialised(Nest& nest, DType type, const Lengths& shape);
/// A copy, which no later store changes.
Strip stored(Nest& nest, const Strip& x);
/// The axes stay, with length 1, unless all of them are reduced.
Strip folded(Nest& nest, const Strip& x, const std::vector<int>& axes, kernel::Folding folding);
/// Writes each value to its position, in row-major order.
void scatter(Nest& nest, const Storage& storage, const Strip& positions, const Strip& values);

// subscripts.cpp
struct Slice {
    std::optional<Count> start{};
    std::optional<Count> stop{};
    std::int64_t step = 1;
};
using Subscript = std::variant<Strip, Slice, array::NewAxis, array::Ellipsis>;
using Subscripts = std::vector<Subscript>;
/// `name` tells a mask from others.
Strip indexed(Nest& nest, const Strip& x, const Subscripts& at, const std::string& name = {});
Strip sliceAlong(Nest& nest, const Strip& x, int axis, const Slice& slice);
/// x[at] = value, in the place that x has.
void assign(Nest& nest, const Strip& x, const Subscripts& at, const Strip& value,
            const std::string& name = {});

} // namespace tessera::nest
