#include "core/bench/bandwidth.h"

#include "core/base/host.h"
#include "core/bench/benchmark.h"
#include "core/device/facts.h"
#include "core/kernel/builder.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::bench {
namespace {

kernel::Kernel copyingKernel()
{
    kernel::Builder builder;
    const kernel::BufferId from = builder.input("source", Type::I64);
    const kernel::BufferId to = builder.output("target", Type::I64);
    const kernel::Value column = builder.grid().column;
    builder.store(to, column, builder.load(from, column));
    return std::move(builder).finish();
}

// More than the caches hold, and a small part of the memory.
std::size_t bytesToCopy(const DeviceInfo& device)
{
    const std::size_t wanted = device.gpu ? 256 << 20 : device.interpreted ? 1 << 20 : 64 << 20;
    return std::min({wanted, availableMemory() / 16, device.memory ? device.memory / 16 : wanted}) / 64 * 64;
}

// Sends numbers to the device, copies them there, and fetches the copy.
class RoundTrip {
public:
    RoundTrip(Device& device, std::size_t bytes, int threads, const Progress& progress)
        : device_(device), progress_(progress), bytes_(bytes), copy_(device.compile(copyingKernel())),
          source_(device.allocate(bytes)), target_(device.allocate(bytes)), threads_(threads)
    {
    }

    /// Each call sends other numbers, so that none passes on what an earlier one left.
    Result through(const std::shared_ptr<void>& memory)
    {
        const std::span words(static_cast<std::uint64_t*>(memory.get()), bytes_ / sizeof(std::uint64_t));
        const std::uint64_t step = 0x9E3779B97F4A7C15 + 2 * ++trips_;
        const std::vector<Argument> arguments{source_, target_, std::int64_t{std::ssize(words)}};
        const std::unique_ptr<Queue> queue = device_.createQueue(threads_);
        Result times;
        measure(times, [&] {
            progress_.check();
            for (std::size_t k = 0; k < words.size(); ++k)
                words[k] = k * step;
            queue->upload(source_, words.data(), bytes_);
            queue->wait();
            progress_.check();
            std::ranges::fill(words, 1);
            queue->launch(copy_, std::ssize(words), arguments);
            queue->wait();
            progress_.check();
            queue->download(words.data(), target_, bytes_);
            const Timings spent = queue->finish();
            for (std::size_t k = 0; k < words.size(); ++k)
                if (words[k] != k * step)
                    throw DeviceError(device_.info().id + " gave back other bytes than it was sent",
                                      "Run 'tessera check'.");
            return spent;
        });
        return times;
    }

private:
    Device& device_;
    const Progress& progress_;
    std::size_t bytes_;
    CompiledKernel copy_;
    Buffer source_;
    Buffer target_;
    int threads_;
    std::uint64_t trips_ = 0;
};

} // namespace

Bandwidth measureBandwidth(Device& device, int threads, const Progress& progress)
{
    progress.check();
    Bandwidth result{bytesToCopy(device.info())};
    const auto rate = [&](double seconds) { return result.bytes / std::max(seconds, 1e-9); };
    RoundTrip trip(device, result.bytes, threads, progress);
    const Result plain = trip.through(allocateHostMemory(result.bytes));
    result.onDevice = 2 * rate(plain.median);
    if (!device.info().sharesHostMemory) {
        result.upload = rate(plain.upload);
        result.download = rate(plain.download);
    }
    if (device.info().gpu) {
        const Result pinned = trip.through(device.allocateStaging(result.bytes));
        result.pinnedUpload = rate(pinned.upload);
        result.pinnedDownload = rate(pinned.download);
    }
    return result;
}

std::string rateText(std::optional<double> bytesPerSecond)
{
    return bytesPerSecond ? fmt::format("{:.{}f} GB/s", 1e-9 * *bytesPerSecond, *bytesPerSecond < 1e9 ? 3 : 1)
                          : notAvailable;
}

} // namespace tessera::bench
