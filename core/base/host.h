#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tessera {

/// Tessera's version, such as "0.1.0".
std::string_view version();

std::string processorName();

/// How many threads the process may run at once.
int processorCount();

/// The threads that a job gets when it asks for `wanted`; 0 means one for each core.
int threadCount(int wanted);

/// Bytes that can still be allocated without swapping, within the process's control group.
std::size_t availableMemory();

/// Uninitialised memory, aligned for any vector instruction and on huge pages where that pays.
std::shared_ptr<void> allocateHostMemory(std::size_t bytes);

/// A job's own set of worker threads.
class Workers {
public:
    explicit Workers(int threads = 0);
    ~Workers();

    int count() const { return count_; }

    /// Calls body(task, worker) for each task below `tasks`. No two running calls share a worker.
    void run(std::size_t tasks, const std::function<void(std::size_t task, int worker)>& body);

private:
    struct Arena;
    int count_;
    std::unique_ptr<Arena> arena_;
};

} // namespace tessera
