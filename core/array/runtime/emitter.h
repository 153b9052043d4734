#pragma once

#include "core/array/graph/node.h"

#include <map>

namespace tessera::array {

using Elements = std::vector<Element>;

/// Where an element is: its row-major position, its place along each axis, or both. All are i64.
struct Position {
    std::optional<Element> flat{};
    std::optional<Elements> axes{};
};

/// A part of a number of this type, as a kernel takes it.
Argument argumentOf(DType type, kernel::Cell part);

/// Turns expressions into one kernel, and notes where its arguments come from.
class Emitter {
public:
    enum class Role {
        Real, // a part of a node's number
        Imaginary,
        Given,  // one of those of a node's primitive, or without a node, of the launch
        Input,  // a node's buffer
        Output, // the next of the launch's outputs
    };
    struct Source {
        std::size_t argument;
        Role role;
        const Node* node;
        std::size_t given = 0;
    };
    struct Written {
        kernel::Kernel kernel;
        std::vector<Argument> arguments; // without their buffers
        std::vector<Source> sources;     // of those that change from launch to launch
        bool holdsNumbers;               // of nodes, for want of room among the arguments
        bool holdsGivens;                // likewise
    };

    /// The values of a small array, if the host can tell them from its expression without a kernel.
    static std::optional<HostArray> fold(const Array& x);

    kernel::Builder& builder() { return builder_; }

    Element literal(DType type, const Scalar& value);
    Element literal(std::int64_t n) { return {&builder_, builder_.i64(n)}; }

    /// A length that the kernel gets as an argument, one for each value, unless it is 1.
    Element length(std::int64_t n);

    /// Any other argument: one for each owner and number, so that its value never changes the code.
    Element argument(const void* owner, int number, DType type, const Scalar& value);

    /// An argument for the k-th of some Givens, which are those of the launch if there is no node.
    Element given(const Givens& givens, std::size_t k, const Node* node = nullptr);

    /// The work item's own element in a result of this shape, which is not empty. With `byAxes`, the items
    /// are laid out so that the place along each axis is cheap to find.
    Position layOut(const Shape& shape, bool byAxes);

    /// The same where the items go down bands of columns, which suits a kernel that reads a transpose. Some
    /// elements have two items, so this gives their number too. The last axis has at least `width` elements.
    std::pair<Position, std::int64_t> layOutInBands(const Shape& shape, std::int64_t width);
    Element flatOf(const Position& at, const Shape& shape);
    Elements axesOf(const Position& at, const Shape& shape);

    Element read(const Array& x, const Position& at);

    /// Reads x as if it were broadcast to `shape`.
    Element readBroadcast(const Array& x, const Position& at, const Shape& shape);

    kernel::BufferId output(DType type);
    void write(kernel::BufferId output, Element flat, Element value);

    struct Iteration {
        Elements next;
        std::optional<Element> keepGoing{};
    };

    /// Runs the body at most `count` times, which is below 2^31, with an i64 index. Returns the last state.
    Elements loop(Element count, const Elements& initial,
                  const std::function<Iteration(Element index, const Elements& state)>& body);

    /// Gives each work item a team of so many threads, which divide the steps of a reduction between them.
    Element foldInTeam(int team, Element count, Element neutral, kernel::Folding folding,
                       const std::function<Element(Element index)>& term);

    /// Results that `make` gave for the same owner and inputs, or else its results now.
    Elements once(const void* owner, std::span<const Element> inputs, const std::function<Elements()>& make);

    Written finish() &&;

private:
    using Key = std::pair<const void*, std::vector<std::int32_t>>;
    using Name = std::pair<const void*, int>; // of a number: its owner, and which of its numbers it is

    Element declare(Name name, DType type, const Scalar& value, std::optional<Source> source);
    Element define(const Array& x, const Position& at);
    Element load(const Array& x, Element flat);

    kernel::Builder builder_;
    bool folding_ = false; // every number and known element is a constant
    bool holdsNumbers_ = false;
    bool holdsGivens_ = false;
    std::vector<Argument> arguments_;
    std::vector<Source> sources_;
    std::map<std::int64_t, Element> lengths_;
    std::map<Name, Element> scalars_;
    std::map<const void*, kernel::BufferId> inputs_;
    std::vector<std::map<Key, Elements>> known_{1};       // in each open loop
    std::vector<std::shared_ptr<const Definition>> held_; // so that no owner's address is used again
};

/// What a Gather sees as it makes one element.
class Site {
public:
    Site(Emitter& owner, const Node& node, const Definition& definition, const Position& at)
        : emitter(owner), node_(node), definition_(definition), at_(at)
    {
    }

    Emitter& emitter;

    Element flat() { return emitter.flatOf(at_, node_.shape); }
    Elements axes() { return emitter.axesOf(at_, node_.shape); }

    const Array& operand(int k) const { return definition_.operands[k].array; }

    /// The place must lie within the operand.
    Element read(int k, Elements axes) { return emitter.read(operand(k), {.axes = std::move(axes)}); }
    Element readFlat(int k, Element flat) { return emitter.read(operand(k), {.flat = flat}); }

    /// The operand's element at this place, with broadcasting.
    Element readHere(int k) { return emitter.readBroadcast(operand(k), at_, node_.shape); }

    /// Arguments of the kernel.
    Element length(std::int64_t n) { return emitter.length(n); }
    Element given(std::size_t k);
    Element integer(std::int64_t n)
    {
        return emitter.argument(&node_, count_++, DType::I64, {{.integer = n}});
    }
    Element real(double x, DType type) { return emitter.argument(&node_, count_++, type, {{.real = x}}); }

    /// Part of the code.
    Element fixed(std::int64_t n) { return emitter.literal(n); }
    Element fixed(double x, DType type) { return constant(emitter.builder(), type, x); }

    /// A loop that carries one element.
    Element fold(Element count, Element initial,
                 const std::function<Element(Element index, Element sofar)>& step);

private:
    const Node& node_;
    const Definition& definition_;
    const Position& at_;
    int count_ = 0;
};

} // namespace tessera::array
