#include "core/array/runtime/kernel_errand.h"

#include "core/device/handover.h"
#include "core/device/pace.h"

namespace tessera::array {
namespace {

using Kind = kernel::Parameter::Kind;

// Calls visit(position, buffer, isOutput) for each argument that is a buffer.
template <class Visit>
void forEachBuffer(std::span<const kernel::Parameter> parameters, std::span<const Argument> arguments,
                   Visit visit)
{
    for (std::size_t k = 0; const kernel::Parameter& parameter : parameters) {
        if (parameter.kind == Kind::Input || parameter.kind == Kind::Output)
            visit(k, std::get<Buffer>(arguments[k]), parameter.kind == Kind::Output);
        k += parameter.kind != Kind::Table;
    }
}

} // namespace

// Which elements some items write is not known, so the outputs go both ways whole, for each of a few slices.
Demand KernelErrand::demandOf(const kernel::Kernel& kernel, std::span<const Argument> arguments,
                              double operations)
{
    constexpr double copiesOfAnOutput = 8;
    Demand demand{.precision = kernel.uses(Type::F64) ? Type::F64 : Type::F32,
                  .operations = operations,
                  .compiling = secondsToCompile(kernel)};
    forEachBuffer(kernel.parameters, arguments, [&](std::size_t, const Buffer& buffer, bool isOutput) {
        demand.bytes += static_cast<double>(buffer.bytes) * (isOutput ? copiesOfAnOutput : 1);
    });
    return demand;
}

KernelErrand::KernelErrand(std::shared_ptr<Device> gpu, CompiledKernel kernel,
                           std::span<const Argument> arguments)
    : gpu_(std::move(gpu)), kernel_(std::move(kernel)), arguments_(arguments.begin(), arguments.end()),
      queue_(gpu_->createQueue(1))
{
    forEachBuffer(kernel_.parameters, arguments, [&](std::size_t k, const Buffer& own, bool isOutput) {
        const Buffer& copy = arguments_[k].emplace<Buffer>(gpu_->lend(own.bytes));
        if (isOutput)
            outputs_.emplace_back(own, copy);
        else
            queue_->upload(copy, own.memory.get(), own.bytes);
    });
    queue_->wait();
}

Timings KernelErrand::run(std::int64_t first, std::int64_t end, double cost, const Progress& progress)
{
    for (const auto& [own, copy] : outputs_)
        queue_->upload(copy, own.memory.get(), own.bytes);
    const std::int64_t piece =
        kernel_.handwrittenGroup > 0 ? end : itemsInALaunch(gpu_->info(), kernel_, cost);
    for (; first < end; first += piece) {
        queue_->launch(kernel_, first, std::min(end, first + piece), arguments_);
        queue_->wait();
        progress.check();
    }
    fetchAll(*queue_, outputs_);
    return queue_->finish();
}

} // namespace tessera::array
