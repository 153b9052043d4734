#pragma once

#include "core/device/device.h"

namespace tessera::array {

/// The one queue of an engine whose device has memory of its own. The host runs ahead of it, and waits only
/// for a value, or when so much is queued that a cancellation would be late. The queue keeps the order, so a
/// buffer can serve new work as soon as it is dropped. Safe to use from several threads.
class Backlog {
public:
    Backlog(Device& device, int threads) : device_(device), threads_(threads) {}

    /// Queues work that takes about so long. It gives the step that its time counts for, or Queue::noLabel.
    void submit(double seconds, const std::function<std::size_t(Queue&)>& work);

    /// The same for the kernels of a replay. Those of several replays go to the device together.
    struct Deferred {
        KernelCall call;
        std::size_t step;
        double seconds;
    };
    void defer(std::vector<Deferred> kernels);

    /// Keeps something, such as a kernel or the memory of a copy, until what is queued by now has run.
    void hold(std::shared_ptr<const void> thing, std::size_t bytes = 0);
    std::size_t heldBytes() const;

    /// If queued work has failed, results that are out already may be wrong, so every later call fails too.
    void wait();

    struct Spent {
        Timings timings;
        std::map<std::size_t, double> bySteps;
    };
    /// Waits, and gives the times since the last call.
    Spent takeSpent();

private:
    using Shares = std::vector<std::pair<std::size_t, double>>; // steps, and their parts of a label's time

    Queue& queue();
    void flush();
    void failForGood(const std::function<void()>& work);
    void waitIfFarAhead();

    Device& device_;
    int threads_;
    std::recursive_mutex mutex_; // a routine may need a buffer of its own engine
    std::exception_ptr failure_;
    std::vector<Deferred> deferred_;
    std::vector<Shares> labels_;
    int depth_ = 0; // of calls to submit()
    double secondsAhead_ = 0;
    Spent spent_;

    mutable std::mutex heldMutex_; // a pool calls hold() under its own lock
    std::vector<std::shared_ptr<const void>> held_;
    std::size_t heldBytes_ = 0;

    std::unique_ptr<Queue> queue_; // last, so that it stops before what is held goes
};

} // namespace tessera::array
