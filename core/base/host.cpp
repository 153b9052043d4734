#include "core/base/host.h"

#include "core/base/text.h"

#include <sys/mman.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <new>

namespace tessera {
namespace {

// The text after the colon in the first line of `file` that starts with `key`.
std::string lookUp(const char* file, std::string_view key)
{
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);)
        if (line.starts_with(key))
            return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
    return {};
}

} // namespace

std::string_view version()
{
    return TESSERA_VERSION;
}

std::string processorName()
{
    const std::string name = lookUp("/proc/cpuinfo", "model name");
    return name.empty() ? "CPU" : name;
}

int processorCount()
{
    return tbb::info::default_concurrency();
}

std::size_t availableMemory()
{
    constexpr std::size_t unknown = std::numeric_limits<std::size_t>::max();
    const std::string line = lookUp("/proc/meminfo", "MemAvailable");
    const auto kibibytes = parseCount(line.substr(0, line.find(' ')));
    const auto groupLimit = parseCount(lookUp("/sys/fs/cgroup/memory.max", ""));
    return std::min(kibibytes ? *kibibytes * 1024 : unknown, groupLimit.value_or(unknown));
}

std::shared_ptr<void> allocateHostMemory(std::size_t bytes)
{
    constexpr std::size_t hugePage = 2 << 20;
    const std::size_t alignment = bytes >= hugePage ? hugePage : 64;
    void* memory = nullptr;
    if (::posix_memalign(&memory, alignment, std::max<std::size_t>(bytes, 1)) != 0)
        throw std::bad_alloc();
    if (alignment == hugePage)
        ::madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
}

struct Workers::Arena : tbb::task_arena {
    using tbb::task_arena::task_arena;
};

Workers::Workers(int threads) : count_(threads > 0 ? std::min(threads, processorCount()) : processorCount())
{
}

Workers::~Workers() = default;

void Workers::run(std::size_t tasks, const std::function<void(std::size_t, int)>& body)
{
    std::atomic<std::size_t> next = 0;
    const auto drain = [&](int worker) {
        for (std::size_t task = next++; task < tasks; task = next++)
            body(task, worker);
    };
    const int needed = static_cast<int>(std::min<std::size_t>(count_, tasks));
    if (needed <= 1)
        return drain(0);
    if (!arena_)
        arena_ = std::make_unique<Arena>(count_);
    arena_->execute([&] { tbb::parallel_for(0, needed, drain, tbb::simple_partitioner()); });
}

} // namespace tessera
