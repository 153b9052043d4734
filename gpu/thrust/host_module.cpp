// The thrust module: the cuda back end's sorts and scans, on the host's threads.

#include "core/base/host.h"
#include "core/device/backend.h"
#include "core/device/routine_types.h"
#include "gpu/thrust/algorithms.h"
#include "gpu/thrust/host_library.h"

#include <tbb/task_group.h>

namespace tessera {
namespace {

class HostThrust : public LineRoutines, public ThrustLibrary {
public:
    explicit HostThrust(int threads) : ThrustLibrary(threadCount(threads)) {}
    ~HostThrust() noexcept override = default;

    Method sort(Lines lines, const Buffer& values) override
    {
        return run(lines,
                   [&](const ThrustCall& call) { thrustAlgorithms.sort(call, memoryOf(values, lines)); });
    }

    Method argsort(Lines lines, const Buffer& values, const Buffer& positions) override
    {
        return run(lines, [&](const ThrustCall& call) {
            thrustAlgorithms.argsort(call, memoryOf(values, lines),
                                     memoryOf<std::int64_t>(positions, positionsOf(lines)));
        });
    }

    Method scan(Scan scan, Lines lines, const Buffer& values) override
    {
        return run(lines, [&](const ThrustCall& call) {
            thrustAlgorithms.scan(call, scan == Scan::Product, memoryOf(values, lines));
        });
    }

    void interrupt() override { running_.cancel(); }

private:
    Method run(Lines lines, const std::function<void(const ThrustCall&)>& work)
    {
        std::vector<std::shared_ptr<void>> temporaries;
        const auto allocate = [&](std::size_t bytes) {
            return temporaries.emplace_back(allocateHostMemory(bytes)).get();
        };
        const auto call = [&] { work({partOf(lines.type), lines.count, lines.length, nullptr, allocate}); };
        arena_.execute([&] { running_.run_and_wait(call); });
        return {"Thrust"};
    }

    tbb::task_group running_;
};

std::unique_ptr<LineRoutines> createLineRoutines(int threads)
{
    return std::make_unique<HostThrust>(threads);
}

} // namespace
} // namespace tessera

const tessera::Backend* tesseraBackend()
{
    static constexpr tessera::Backend backend{.createLineRoutines = tessera::createLineRoutines};
    return &backend;
}
