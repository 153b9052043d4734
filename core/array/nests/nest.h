#pragma once

#include "core/array/runtime/emitter.h"

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

/// A nest of loops as one serial kernel, for a device that shares the host's memory. The kernel explains
/// nothing. Where a step would fail, or needs more than the kernel can do, it stops with a fault, and its
/// caller takes that step in the ordinary way.
namespace tessera::nest {

using array::constant;
using array::Element;
using array::Elements;

/// Thrown where a kernel cannot stand for a loop.
struct Unsuited {
    bool forNow = false; // a variable has yet to get its lasting type or shape
};

/// What is known of an integer before the kernel runs.
struct Bounds {
    double low = -INFINITY;
    double high = INFINITY;

    bool operator==(const Bounds&) const = default;
    double size() const { return std::max(-low, high); }
};

Bounds operator+(Bounds x, Bounds y);
Bounds operator-(Bounds x, Bounds y);
Bounds operator*(Bounds x, Bounds y);

/// A length, an index or a count: an i64 that is far from wrapping around.
struct Count {
    Element value;
    Bounds bounds;

    std::optional<std::int64_t> fixed() const;
    Count like(std::int64_t n) const;
};

Count operator+(const Count& x, const Count& y);
Count operator-(const Count& x, const Count& y);
Count operator*(const Count& x, std::int64_t factor);
Count minimum(const Count& x, const Count& y);
Count maximum(const Count& x, const Count& y);
/// How many steps of at least 1 it takes to cover a distance, or 0 if that is negative.
Count stepsOver(const Count& distance, const Count& step);

/// x - y, if that is the same whenever the kernel has both.
std::optional<std::int64_t> fixedDifference(Element x, Element y);

/// One of the kernel's buffers.
struct Storage {
    kernel::BufferId id;
    DType type;
    std::int64_t capacity;
};
using SharedStorage = std::shared_ptr<const Storage>;

class Nest {
public:
    using Label = kernel::Builder::Label;

    explicit Nest(std::shared_ptr<array::Engine> engine);
    Nest(const Nest&) = delete;
    Nest& operator=(const Nest&) = delete;

    array::Emitter emitter;
    kernel::Builder& builder() { return emitter.builder(); }
    const std::shared_ptr<array::Engine>& engine() const { return engine_; }
    Count count(std::int64_t n);

    /// An array's values, which the kernel only reads.
    SharedStorage input(const Array& x);
    /// A buffer that serves one purpose throughout.
    SharedStorage lasting(DType type, std::int64_t capacity);
    /// One that may serve another once nothing holds it.
    SharedStorage passing(DType type, std::int64_t capacity);

    /// The element `start + index * stride`.
    Element read(const Storage& storage, Element start, Element index, std::int64_t stride);
    void write(const Storage& storage, Element start, Element index, std::int64_t stride, Element value);

    /// A number that can change; see Builder::local().
    Element local(DType type, bool uniform = true);
    Element get(Element local);
    void set(Element local, Element value);

    /// Faults unless the condition holds, in every lane.
    void guard(Element condition);
    void leave(Label label, Element condition);
    void leave(Label label);
    void when(Element condition, const std::function<void()>& body);
    /// Takes the indices below a count in their order.
    void repeat(const Count& count, const std::function<void(const Count&)>& body);
    /// Takes them on several threads. The body changes no local but its own.
    void spread(const Count& count, const std::function<void(const Count&)>& body);

    /// Counts an operation of the script, which takes so many operations of the processor.
    void charge(Bounds work);
    void charge(double work) { charge({work, work}); }
    /// A loop of the script, which can be cancelled. It takes at most `most` steps, and more likely `likely`.
    void loop(double most, double likely, const std::function<void(Label)>& step);

    /// Builds the whole kernel. `steps` runs the outermost loop, counts its steps in a local that it gets
    /// with the value to stop at, and then stores the results.
    void build(const std::function<void(Element counter, Element last)>& steps);

    /// What a step of the outermost loop takes, roughly.
    struct Load {
        double operations = 0; // of the script
        double work = 0;       // operations of the processor
    };
    const Load& loadOfAStep() const { return load_; }
    /// About what the evaluator would spend on that, in operations of the script.
    double effortOfAStep() const;
    /// Whether some array that it reads is being traced, once the loops that follow them have given up.
    bool readsTracedArrays() const;
    const kernel::Kernel& kernel() const { return kernel_; }

    struct Outcome {
        bool faulted = false;
        std::int64_t counter = 0; // where it stopped
    };
    /// Runs the steps from `first` up to `last`.
    Outcome run(std::int64_t first, std::int64_t last);
    /// A buffer after a run without a fault.
    Array contents(const Storage& storage, Shape shape) const;

private:
    struct Slot {
        SharedStorage storage;
        std::optional<Array> source{};
        bool passing = false;
    };

    SharedStorage declare(DType type, std::int64_t capacity, std::optional<Array> source, bool passing);

    std::shared_ptr<array::Engine> engine_;
    kernel::BufferId watch_;
    std::vector<Slot> slots_;
    std::vector<Buffer> buffers_;
    SharedStorage status_;
    kernel::Kernel kernel_;

    Label fault_{};
    bool spreading_ = false;
    bool guardedWhileSpreading_ = false;
    Element fuel_;           // work that may be done before the next poll
    double unpolled_ = 0;    // the most work so far in this step of the innermost loop
    double repetitions_ = 1; // of the present place, in one step of the outermost loop
    Load load_;
};

} // namespace tessera::nest
