#include "gpu/cuda/graphs.h"

#include <algorithm>

namespace tessera::cuda {

std::vector<void*> RawLaunch::pointers()
{
    std::vector<void*> all(values.size());
    std::ranges::transform(values, all.begin(), [](kernel::Word& value) { return &value; });
    return all;
}

CUgraphExec Graphs::find(std::span<RawLaunch> launches)
{
    constexpr std::size_t capacity = 32;
    std::string key;
    for (const RawLaunch& launch : launches) {
        const void* program = launch.program.get();
        key.append(reinterpret_cast<const char*>(&program), sizeof program);
        key.append(reinterpret_cast<const char*>(launch.values.data()),
                   std::span(launch.values).size_bytes());
    }
    const auto found = std::ranges::find(recent_, key, &Entry::key);
    if (found == recent_.end()) {
        Entry& entry = recent_.emplace_front(Entry{std::move(key)});
        for (const RawLaunch& launch : launches)
            entry.programs.push_back(launch.program);
        recent_.resize(
            std::min(recent_.size(), capacity)); // the driver lets a graph that is under way finish
        return nullptr;
    }
    recent_.splice(recent_.begin(), recent_, found);
    if (!found->instance)
        found->instance = instantiate(launches);
    return found->instance.get();
}

std::shared_ptr<CUgraphExec_st> Graphs::instantiate(std::span<RawLaunch> launches) const
{
    constexpr const char* doing = "building a graph";
    CUgraph graph = nullptr;
    context_->call(doing, &Driver::createGraph, &graph, 0);
    const auto owner = own(context_, graph, &Driver::destroyGraph);
    CUgraphNode last = nullptr;
    for (RawLaunch& launch : launches) {
        std::vector<void*> pointers = launch.pointers();
        CUDA_KERNEL_NODE_PARAMS node{};
        node.func = launch.function;
        node.gridDimX = launch.groups;
        node.blockDimX = launch.threads;
        node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
        node.sharedMemBytes = launch.sharedBytes;
        node.kernelParams = pointers.data();
        CUgraphNode before = last;
        context_->call(doing, &Driver::addKernelNode, &last, graph, before ? &before : nullptr,
                       before ? 1 : 0, &node);
    }
    CUgraphExec instance = nullptr;
    context_->call(doing, &Driver::instantiateGraph, &instance, graph, 0);
    return own(context_, instance, &Driver::destroyInstance);
}

} // namespace tessera::cuda
