#pragma once

#include "core/device/device.h"
#include "gpu/cuda/driver.h"

namespace tessera::cuda {

/// A launch as the driver takes it.
struct RawLaunch {
    std::shared_ptr<Program> program; // which owns the function
    CUfunction function;
    unsigned groups;
    unsigned threads;
    unsigned sharedBytes;
    std::vector<kernel::Word> values;

    std::vector<void*> pointers();
};

/// Series of launches that have come more than once, as CUDA graphs. A graph saves most of a launch's cost on
/// the host, and the gaps between launches on the card.
class Graphs {
public:
    explicit Graphs(SharedContext context) : context_(std::move(context)) {}

    /// Null the first time that it sees this series, with these very arguments.
    CUgraphExec find(std::span<RawLaunch> launches);

private:
    struct Entry {
        std::string key;
        std::vector<std::shared_ptr<Program>> programs{};
        std::shared_ptr<CUgraphExec_st> instance{};
    };

    std::shared_ptr<CUgraphExec_st> instantiate(std::span<RawLaunch> launches) const;

    SharedContext context_;
    std::list<Entry> recent_; // the latest first
};

} // namespace tessera::cuda
