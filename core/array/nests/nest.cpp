#include "core/array/nests/nest.h"

#include "core/array/graph/trace.h"
#include "core/array/runtime/replay.h"
#include "core/base/host.h"

#include <algorithm>
#include <exception>
#include <map>
#include <utility>

namespace tessera::nest {
namespace {

using kernel::Op;

// The places in the status buffer.
enum Status : std::int64_t { Counter, Last, Finished, FaultInAThread, StatusSize };

constexpr double workBetweenPolls = 4e6;

// Adds `factor` times an integer to a sum of multiples of values, whose entry -1 is the constant term.
void addLinearForm(const kernel::Builder& builder, kernel::Value value, std::uint64_t factor,
                   std::map<std::int32_t, std::uint64_t>& sum, int depth = 12)
{
    const kernel::Instruction& i = builder[value];
    const auto add = [&](int k, std::uint64_t own) {
        addLinearForm(builder, i.operands[k], own, sum, depth - 1);
    };
    if (i.op == Op::Constant) {
        sum[-1] += factor * i.constant.integer;
    } else if (depth > 0 && (i.op == Op::Add || i.op == Op::Sub)) {
        add(0, factor);
        add(1, i.op == Op::Add ? factor : -factor);
    } else if (depth > 0 && i.op == Op::Mul &&
               (builder.cellOf(i.operands[0]) || builder.cellOf(i.operands[1]))) {
        const int fixed = builder.cellOf(i.operands[1]).has_value();
        add(1 - fixed, factor * builder.cellOf(i.operands[fixed])->integer);
    } else {
        sum[value.id] += factor;
    }
}

// The kernel's way back to the host.
struct Supervisor : kernel::Watch {
    explicit Supervisor(const array::Engine& owner) : Watch{isCancelled, runSpread}, engine(owner) {}

    static bool isCancelled(Watch* watch)
    {
        auto& self = *static_cast<Supervisor*>(watch);
        try {
            self.engine.progress().check();
        } catch (...) {
            self.failure = std::current_exception();
        }
        return self.failure != nullptr;
    }

    static void runSpread(Watch* watch, Part part, const kernel::Word* words, std::int64_t count,
                          void* captured)
    {
        auto& self = *static_cast<Supervisor*>(watch);
        if (count == 1)
            return part(words, 0, 1, captured);
        try {
            if (!self.workers)
                self.workers.emplace(self.engine.threads());
            self.workers->run(count, [&](std::size_t task, int) {
                part(words, static_cast<std::int64_t>(task), static_cast<std::int64_t>(task) + 1, captured);
            });
        } catch (...) {
            self.failure = std::current_exception();
        }
    }

    const array::Engine& engine;
    std::optional<Workers> workers;
    std::exception_ptr failure;
};

} // namespace

Bounds operator+(Bounds x, Bounds y)
{
    return {x.low + y.low, x.high + y.high};
}

Bounds operator-(Bounds x, Bounds y)
{
    return {x.low - y.high, x.high - y.low};
}

Bounds operator*(Bounds x, Bounds y)
{
    if (std::isinf(x.size()) || std::isinf(y.size()))
        return {};
    const auto [low, high] = std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
    return {low, high};
}

std::optional<std::int64_t> Count::fixed() const
{
    const std::optional<kernel::Cell> cell = value.builder->cellOf(value.real);
    return cell ? std::optional(cell->integer) : std::nullopt;
}

Count Count::like(std::int64_t n) const
{
    return {{value.builder, value.builder->i64(n)}, {static_cast<double>(n), static_cast<double>(n)}};
}

Count operator+(const Count& x, const Count& y)
{
    return {x.value + y.value, x.bounds + y.bounds};
}

Count operator-(const Count& x, const Count& y)
{
    const std::optional<std::int64_t> known = fixedDifference(x.value, y.value);
    return known ? x.like(*known) : Count{x.value - y.value, x.bounds - y.bounds};
}

Count operator*(const Count& x, std::int64_t factor)
{
    return {x.value * x.like(factor).value, x.bounds * x.like(factor).bounds};
}

Count minimum(const Count& x, const Count& y)
{
    if (x.bounds.high <= y.bounds.low || y.bounds.high <= x.bounds.low)
        return x.bounds.high <= y.bounds.low ? x : y;
    return {minimum(x.value, y.value),
            {std::min(x.bounds.low, y.bounds.low), std::min(x.bounds.high, y.bounds.high)}};
}

Count maximum(const Count& x, const Count& y)
{
    if (x.bounds.high <= y.bounds.low || y.bounds.high <= x.bounds.low)
        return x.bounds.high <= y.bounds.low ? y : x;
    return {maximum(x.value, y.value),
            {std::max(x.bounds.low, y.bounds.low), std::max(x.bounds.high, y.bounds.high)}};
}

Count stepsOver(const Count& distance, const Count& step)
{
    const Count length = maximum(distance, distance.like(0));
    if (step.fixed() == 1)
        return length;
    const Bounds bounds{std::floor(length.bounds.low / step.bounds.high),
                        std::ceil(length.bounds.high / std::max(1.0, step.bounds.low))};
    const Count steps{(length.value + (step.value - 1)) / step.value, bounds};
    return steps.fixed() ? steps.like(*steps.fixed()) : steps;
}

std::optional<std::int64_t> fixedDifference(Element x, Element y)
{
    std::map<std::int32_t, std::uint64_t> sum;
    addLinearForm(*x.builder, x.real, 1, sum);
    addLinearForm(*x.builder, y.real, -1, sum);
    const auto difference = static_cast<std::int64_t>(std::exchange(sum[-1], 0));
    const bool cancels = std::ranges::all_of(sum, [](const auto& term) { return term.second == 0; });
    return cancels ? std::optional(difference) : std::nullopt;
}

Nest::Nest(std::shared_ptr<array::Engine> engine)
    : engine_(std::move(engine)), watch_(builder().input("watch", Type::I64)),
      status_(lasting(DType::I64, StatusSize)), fuel_(local(DType::I64))
{
}

Count Nest::count(std::int64_t n)
{
    return Count{emitter.literal(0), {}}.like(n);
}

SharedStorage Nest::declare(DType type, std::int64_t capacity, std::optional<Array> source, bool passing)
{
    const kernel::BufferId id =
        source ? builder().input("in", partOf(type)) : builder().output("state", partOf(type));
    slots_.push_back({std::make_shared<Storage>(Storage{id, type, capacity}), std::move(source), passing});
    return slots_.back().storage;
}

SharedStorage Nest::input(const Array& x)
{
    // A step may want only a small part of an array that takes no memory so far.
    constexpr std::int64_t largestToStore = 1 << 27;
    if (x.size() > largestToStore && !x.node().definition()->as<array::Stored>())
        throw Unsuited();
    for (const Slot& slot : slots_)
        if (slot.source && slot.source->handle() == x.handle())
            return slot.storage;
    return declare(x.dtype(), x.size(), x, false);
}

SharedStorage Nest::lasting(DType type, std::int64_t capacity)
{
    return declare(type, capacity, {}, false);
}

SharedStorage Nest::passing(DType type, std::int64_t capacity)
{
    for (const Slot& slot : slots_)
        if (slot.passing && slot.storage.use_count() == 1 && slot.storage->type == type &&
            slot.storage->capacity >= capacity)
            return slot.storage;
    return declare(type, capacity, {}, true);
}

Element Nest::read(const Storage& storage, Element start, Element index, std::int64_t stride)
{
    const auto part = [&](Element first, int parts) {
        return Element{&builder(), builder().read(storage.id, first.real, index.real, parts * stride)};
    };
    return isComplex(storage.type) ? complexOf(part(start * 2, 2), part(start * 2 + 1, 2)) : part(start, 1);
}

void Nest::write(const Storage& storage, Element start, Element index, std::int64_t stride, Element value)
{
    const int parts = value.imag ? 2 : 1;
    builder().write(storage.id, (start * parts).real, index.real, parts * stride, value.real);
    if (value.imag)
        builder().write(storage.id, (start * parts + 1).real, index.real, parts * stride, value.imag);
}

Element Nest::local(DType type, bool uniform)
{
    const kernel::Value real = builder().local(partOf(type), uniform);
    return {&builder(), real, isComplex(type) ? builder().local(partOf(type), uniform) : kernel::Value()};
}

Element Nest::get(Element local)
{
    return {&builder(), builder().get(local.real), local.imag ? builder().get(local.imag) : kernel::Value()};
}

void Nest::set(Element local, Element value)
{
    builder().set(local.real, value.real);
    if (local.imag)
        builder().set(local.imag, value.imag);
}

void Nest::guard(Element condition)
{
    if (builder().constantOf(condition.real) == 1.0)
        return;
    const Element broken = builder()[condition.real].uniform ? ~condition : call(Op::Any, ~condition);
    guardedWhileSpreading_ |= spreading_;
    leave(fault_, broken);
}

void Nest::leave(Label label, Element condition)
{
    builder().leave(label, condition.real);
}

void Nest::leave(Label label)
{
    leave(label, constant(builder(), DType::Bool, 1));
}

void Nest::when(Element condition, const std::function<void()>& body)
{
    builder().block([&](Label label) {
        leave(label, ~condition);
        body();
    });
}

void Nest::repeat(const Count& count, const std::function<void(const Count&)>& body)
{
    if (count.fixed() == 1)
        return body(count.like(0));
    const Element counter = local(DType::I64);
    set(counter, count.like(0).value);
    when(count.value > 0, [&] {
        builder().endless([&](Label label) {
            const Element index = get(counter);
            body({index, {0, count.bounds.high - 1}});
            set(counter, index + 1);
            leave(label, count.value <= index + 1);
        });
    });
}

// A thread cannot leave the kernel, so it leaves word of its fault.
void Nest::spread(const Count& count, const std::function<void(const Count&)>& body)
{
    const Element zero = count.like(0).value;
    const Element flag = count.like(FaultInAThread).value;
    const Label outer = fault_;
    spreading_ = true;
    guardedWhileSpreading_ = false;
    builder().spread(watch_, count.value.real, [&](kernel::Value index) {
        builder().block([&](Label done) {
            builder().block([&](Label fault) {
                fault_ = fault;
                body({{&builder(), index}, {0, count.bounds.high - 1}});
                leave(done);
            });
            write(*status_, flag, zero, 0, zero + 1);
        });
    });
    spreading_ = false;
    fault_ = outer;
    if (guardedWhileSpreading_)
        guard(read(*status_, flag, zero, 0) == 0);
}

void Nest::charge(Bounds work)
{
    constexpr double longestOperation = 4e8; // which cannot be cancelled
    constexpr std::size_t longestKernel = 12000;
    if (!(work.high <= longestOperation) || builder().size() > longestKernel)
        throw Unsuited();
    unpolled_ += work.high;
    load_.operations += repetitions_;
    load_.work += repetitions_ * work.low;
}

double Nest::effortOfAStep() const
{
    constexpr double workOfALaunch = 4000;
    return load_.operations + load_.work / workOfALaunch;
}

void Nest::loop(double most, double likely, const std::function<void(Label)>& step)
{
    const double before = std::exchange(unpolled_, 1);
    const double outer = std::exchange(repetitions_, repetitions_ * likely);
    builder().endless([&](Label label) {
        step(label);
        // A short loop leaves the polling to that around it.
        if (most * unpolled_ <= workBetweenPolls) {
            unpolled_ *= most;
            return;
        }
        const Element left = get(fuel_) - std::ceil(unpolled_);
        set(fuel_, left);
        when(left < 0, [&] {
            leave(fault_, {&builder(), builder().poll(watch_)});
            set(fuel_, left.like(workBetweenPolls));
        });
    });
    repetitions_ = outer;
    unpolled_ += before;
}

void Nest::build(const std::function<void(Element, Element)>& steps)
{
    const Element zero = count(0).value;
    const Element counter = local(DType::I64);
    set(counter, read(*status_, count(Counter).value, zero, 0));
    builder().block([&](Label label) {
        fault_ = label;
        steps(counter, read(*status_, count(Last).value, zero, 0));
        write(*status_, count(Finished).value, zero, 0, zero + 1);
    });
    write(*status_, count(Counter).value, zero, 0, get(counter));
    kernel_ = std::move(builder()).finish();

    // An element-wise function with a loop of its own is written for parallel kernels.
    if (std::ranges::count(kernel_.instructions, Op::Loop, &kernel::Instruction::op) > 0)
        throw Unsuited();
}

bool Nest::readsTracedArrays() const
{
    return std::ranges::any_of(slots_, [](const Slot& slot) {
        if (slot.source)
            array::giveUpLoopsOn({*slot.source});
        return slot.source && slot.source->node().trace;
    });
}

Nest::Outcome Nest::run(std::int64_t first, std::int64_t last)
{
    buffers_.clear();
    for (const Slot& slot : slots_)
        buffers_.push_back(slot.source ? array::bufferOf(*slot.source)
                                       : engine_->allocate(slot.storage->type, {slot.storage->capacity}));
    const std::span status(static_cast<std::int64_t*>(buffers_[0].memory.get()), StatusSize);
    std::ranges::fill(status, 0);
    status[Counter] = first;
    status[Last] = last;

    Supervisor supervisor(*engine_);
    std::vector<Argument> arguments{
        Buffer::borrow(static_cast<kernel::Watch*>(&supervisor), sizeof(kernel::Watch))};
    arguments.insert(arguments.end(), buffers_.begin(), buffers_.end());
    engine_->launch(engine_->prepare(kernel_).on(1, arguments, 1));
    if (supervisor.failure)
        std::rethrow_exception(supervisor.failure);
    return {status[Finished] == 0, status[Counter]};
}

Array Nest::contents(const Storage& storage, Shape shape) const
{
    // The watch is the only parameter before the slots.
    return array::storedOn(engine_, storage.type, std::move(shape), {buffers_[storage.id.parameter - 1]});
}

} // namespace tessera::nest
