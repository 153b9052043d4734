#include "core/base/host.h"

#include "core/base/tuning.h"

#include "core/base/text.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <future>
#include <limits>
#include <new>
#include <thread>
#include <vector>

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

// The least limit of this process's control group and those above it, as a container, Slurm or systemd sets.
std::size_t groupMemoryLimit()
{
    std::size_t least = std::numeric_limits<std::size_t>::max();
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool unified = line.starts_with("0::");
        if (!unified && line.find(":memory:") == std::string::npos)
            continue;
        std::string group = line.substr(line.find(':', line.find(':') + 1) + 1) + "/";
        for (std::size_t end = 0; (end = group.rfind('/')) != std::string::npos;) {
            group.resize(end);
            const std::string file = unified ? "/sys/fs/cgroup" + group + "/memory.max"
                                             : "/sys/fs/cgroup/memory" + group + "/memory.limit_in_bytes";
            least = std::min(least, parseCount(lookUp(file.c_str(), "")).value_or(least));
        }
    }
    return least;
}

// A child of fork() has none of its parent's workers, but may have the locks that they held. So once there
// are any, a child keeps to its one thread.
std::atomic<bool> lostWorkers = false;

void noteWorkers()
{
    [[maybe_unused]] static const int registered =
        ::pthread_atfork(nullptr, nullptr, [] { lostWorkers = true; });
}

// Linux can leave a thread that mostly sleeps on the core of the thread that wakes it, where it adds
// nothing. This moves it once, and leaves it free to move again.
void leaveCore(int core)
{
    cpu_set_t allowed;
    if (core < 0 || ::sched_getcpu() != core || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (::sched_setaffinity(0, sizeof others, &others) == 0)
        ::sched_setaffinity(0, sizeof allowed, &allowed);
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
    return lostWorkers ? 1 : tbb::info::default_concurrency();
}

std::size_t availableMemory()
{
    constexpr std::size_t unknown = std::numeric_limits<std::size_t>::max();
    const std::string line = lookUp("/proc/meminfo", "MemAvailable");
    const auto kibibytes = parseCount(line.substr(0, line.find(' ')));
    static const std::size_t groupLimit = groupMemoryLimit();
    return std::min(kibibytes ? *kibibytes * 1024 : unknown, groupLimit);
}

constexpr std::size_t hugePage = 2 << 20;

void preferHugePages(void* memory, std::size_t bytes)
{
    if (std::align(hugePage, hugePage, memory, bytes))
        ::madvise(memory, bytes, MADV_HUGEPAGE);
}

std::shared_ptr<void> allocateHostMemory(std::size_t bytes)
{
    // Touching half a huge page's worth of small pages takes longer than clearing the whole of one.
    if (bytes % hugePage >= hugePage / 2 && bytes < SIZE_MAX - hugePage)
        bytes += hugePage - bytes % hugePage;
    const std::size_t alignment = bytes >= hugePage ? hugePage : 64;
    void* memory = nullptr;
    if (::posix_memalign(&memory, alignment, std::max<std::size_t>(bytes, 1)) != 0)
        throw std::bad_alloc();
    preferHugePages(memory, bytes);
    return {memory, std::free};
}

struct Workers::Arena : tbb::task_arena {
    using tbb::task_arena::task_arena;

    // Gives a thread the tasks that it had in the last run, whose memory it may still hold.
    tbb::affinity_partitioner affinity;

    // Lets a worker that woke on this core run, and so leave it. On a busy machine another program takes
    // the core for a whole turn instead, so this is held to a small share of the time.
    void makeWay()
    {
        const auto start = std::chrono::steady_clock::now();
        if (start < nextYield.load())
            return;
        std::this_thread::yield();
        nextYield = start + 20 * (std::chrono::steady_clock::now() - start);
    }

    std::atomic<std::chrono::steady_clock::time_point> nextYield{};
};

int threadCount(int wanted)
{
    return wanted > 0 ? std::min(wanted, processorCount()) : processorCount();
}

Workers::Workers(int threads) : count_(threadCount(threads)), arena_(std::make_unique<Arena>(count_))
{
    run(count_, [](std::size_t, int) {}); // starts the threads, so that the first real run finds them ready
}

Workers::~Workers()
{
    if (lostWorkers && count_ > 1) [[maybe_unused]]
        const Arena* abandoned = arena_.release();
}

void Workers::run(std::size_t tasks, const std::function<void(std::size_t, int)>& body)
{
    const auto runShare = [&](int worker, int workers) {
        for (std::size_t task = worker; task < tasks; task += workers)
            body(task, worker);
    };
    if (count_ == 1 || tasks <= 1 || lostWorkers)
        return runShare(0, 1);
    noteWorkers();
#ifdef __SANITIZE_THREAD__ // which cannot see how Debian's oneTBB orders its threads
    std::vector<std::future<void>> others;
    for (int worker = 1; worker < count_; ++worker)
        others.push_back(std::async(std::launch::async, runShare, worker, count_));
    runShare(0, count_);
    for (std::future<void>& other : others)
        other.get();
#else
    const std::thread::id caller = std::this_thread::get_id();
    const int callersCore = ::sched_getcpu();
    const auto runTask = [&](std::size_t task) {
        if (std::this_thread::get_id() != caller)
            leaveCore(callersCore);
        else if (task == 0)
            arena_->makeWay();
        // Isolated, so that a body which waits for oneTBB itself takes no second task under the same number.
        tbb::this_task_arena::isolate([&] { body(task, tbb::this_task_arena::current_thread_index()); });
    };
    arena_->execute([&] { tbb::parallel_for(std::size_t{0}, tasks, runTask, arena_->affinity); });
#endif
}

} // namespace tessera
