#pragma once

#include "core/array/graph/function.h"
#include "core/array/graph/primitive.h"

namespace tessera::array {

/// A kernel or a library routine, with all that it works on.
struct Launch {
    const char* name = nullptr; // of a routine
    std::function<Method(Routines&, std::span<const Argument>)> routine{};
    CompiledKernel kernel{};
    std::shared_ptr<const kernel::Kernel> ir{}; // of that kernel, which `auto` may compile for a GPU too
    std::shared_ptr<Recurring> recurring{};     // likewise
    std::int64_t items = 1;
    double cost = 0; // operations of an item
    std::vector<Argument> arguments{};
    std::size_t step = SIZE_MAX; // among the engine's statistics, once it has run
    std::optional<RoutineDemand> demand{};

    /// The same kernel on other work.
    Launch on(std::int64_t otherItems, std::vector<Argument> otherArguments, double otherCost) const
    {
        return {.kernel = kernel,
                .ir = ir,
                .recurring = recurring,
                .items = otherItems,
                .cost = otherCost,
                .arguments = std::move(otherArguments),
                .step = step};
    }
};

/// Calls a function again and again, on arrays of the same types. It notes the launches of one call, and
/// repeats those on other buffers, which saves building a graph and its kernels each time. The function must
/// depend on nothing that changes but its arguments. If the host reads a value in it, it is simply called.
class Replay {
public:
    Replay(std::shared_ptr<Engine> engine, ArrayFunction function)
        : engine_(std::move(engine)), function_(std::move(function))
    {
    }

    /// The results are evaluated.
    Arrays operator()(Arrays arguments);

    /// Lets go of the last call's arguments and results.
    void release();

    // An engine tells of its work on this thread.
    static void noteAllocation(const Buffer& buffer);
    static void noteLaunch(const Launch& launch);
    /// For work that cannot be repeated without the host.
    static void spoil();

    /// Whether the launches are being noted for a GPU, which some more of them cost less than a wait.
    static bool isWatchingAGpu();

private:
    struct Binding { // of a launch's argument to one of the buffers that change
        std::size_t launch;
        std::size_t argument;
        std::size_t slot;
    };
    struct Output {
        ArrayType type;
        std::size_t slot;
    };

    Arrays watch(const Arrays& arguments);
    void bind(std::vector<Buffer> given, const Arrays& results);
    Arrays repeat(const Arrays& arguments);

    std::shared_ptr<Engine> engine_;
    ArrayFunction function_;
    std::int64_t calls_ = 0;
    bool spoiled_ = false;
    bool ready_ = false;
    std::size_t allocatedBytes_ = 0;
    std::vector<Buffer> allocated_;
    std::vector<Launch> launches_;
    std::vector<Binding> bindings_;
    std::vector<Output> outputs_;
    std::vector<Buffer> slots_; // the arguments, and then the results that are none of those
    std::size_t argumentCount_ = 0;
    std::vector<Output> made_; // those of the latter that each call makes anew
};

} // namespace tessera::array
