#include "core/sparse/batch_launcher.h"

#include "core/base/host.h"
#include "core/device/pace.h"

#include <algorithm>

namespace tessera::sparse {
namespace {

constexpr std::int64_t membersInACpuStep = 16;
constexpr std::int64_t membersInAGpuGroup = 128;

} // namespace

BatchLauncher::BatchLauncher(std::shared_ptr<Device> device, const BatchPlan& plan, BatchForm form,
                             int threads)
    : device_(std::move(device)), form_(form), multiplyAdds_(plan.multiplyAdds),
      compiled_(device_->compile(buildBatchKernel(plan, form, device_->info().budget.warp)))
{
    const DeviceInfo& info = device_->info();
    const std::size_t room = (info.memory > 0 ? info.memory : availableMemory()) / 2;
    const std::size_t needed = compiled_.scratchBytes * (compiled_.team > 1 ? 1
                                                         : info.gpu         ? membersInAGpuGroup
                                                                            : membersInACpuStep);
    if (needed > room)
        return;
    threads_ = static_cast<int>(std::min<std::size_t>(threadCount(threads), room / needed));
    queue_ = device_->createQueue(threads_);
}

// Enough to fill the device, and few enough to keep its memory bounded and to answer a cancellation.
std::int64_t BatchLauncher::membersInALaunch(std::size_t memberBytes) const
{
    constexpr double multiplyAddsInALaunch = 1e8;
    constexpr std::size_t bytesInALaunch = 256 << 20;
    const DeviceInfo& info = device_->info();
    const std::size_t room = info.memory > 0 ? std::min(info.memory / 8, 8 * bytesInALaunch) : bytesInALaunch;
    const auto affordable = static_cast<std::int64_t>(std::max<std::size_t>(1, room / memberBytes));
    if (info.gpu)
        return std::min(affordable,
                        itemsInALaunch(info, compiled_, operationsForAMultiplyAdd * multiplyAdds_));
    const auto steps = static_cast<std::int64_t>(multiplyAddsInALaunch / (info.interpreted ? 100 : 1) /
                                                 (multiplyAdds_ * membersInACpuStep));
    const std::int64_t timely = (steps + 1) * membersInACpuStep * threads_;
    return info.sharesHostMemory ? timely : std::min(timely, affordable);
}

void BatchLauncher::run(const Arguments& arguments, std::size_t& next, std::size_t end, Timings& timings,
                        const Progress& progress)
{
    const auto members = static_cast<std::size_t>(arguments.x.shape()[0]);
    const bool shared = device_->info().sharesHostMemory;
    const std::size_t launch = std::min<std::size_t>(
        end - next,
        membersInALaunch((arguments.values.bytes() + 2 * arguments.x.bytes() + arguments.reports.bytes()) /
                         members));
    // Each of the kernel's arguments, and the bytes of a member's row in it, if it has those.
    const auto byRows = [&](const HostArray& array, bool own = true) {
        return std::pair<const HostArray&, std::size_t>(array, own ? array.bytes() / members : 0);
    };
    const std::array arrays{byRows(arguments.values), byRows(arguments.b, form_.ownRightHandSides),
                            byRows(arguments.x), byRows(arguments.reports)};
    constexpr std::size_t inputs = 2;
    const auto bytesOf = [&](std::size_t k, std::size_t count) {
        return arrays[k].second > 0 ? arrays[k].second * count : arrays[k].first.bytes();
    };
    const auto start = [&](std::size_t k) {
        return static_cast<std::byte*>(arrays[k].first.memory().get()) + next * arrays[k].second;
    };
    std::vector<Argument> buffers(arrays.size());
    for (std::size_t k = 0; k < buffers.size() && !shared; ++k)
        buffers[k] = device_->lend(bytesOf(k, launch));

    for (const std::size_t first = next; next < end;) {
        const std::size_t count = std::min(launch, end - next);
        try {
            for (std::size_t k = 0; k < buffers.size(); ++k) {
                if (shared)
                    buffers[k] = Buffer::borrow(start(k), bytesOf(k, count));
                else if (k < inputs && (arrays[k].second > 0 || next == first))
                    queue_->upload(std::get<Buffer>(buffers[k]), start(k), bytesOf(k, count));
            }
            queue_->launch(compiled_, static_cast<std::int64_t>(count), buffers);
            for (std::size_t k = inputs; k < buffers.size() && !shared; ++k)
                queue_->download(start(k), std::get<Buffer>(buffers[k]), bytesOf(k, count));
            const Timings spent = queue_->finish();
            timings += {.upload = spent.upload, .download = spent.download};
        } catch (...) {
            queue_.reset(); // which waits for the work that still uses these buffers
            throw;
        }
        next += count;
        progress.report(static_cast<double>(next) / static_cast<double>(members));
    }
}

} // namespace tessera::sparse
