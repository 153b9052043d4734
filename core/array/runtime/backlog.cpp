#include "core/array/runtime/backlog.h"

#include <numeric>

namespace tessera::array {

Queue& Backlog::queue()
{
    if (failure_)
        std::rethrow_exception(failure_);
    if (!queue_)
        queue_ = device_.createQueue(threads_);
    return *queue_;
}

void Backlog::failForGood(const std::function<void()>& work)
try {
    work();
} catch (...) {
    failure_ = std::current_exception();
    throw;
}

void Backlog::submit(double seconds, const std::function<std::size_t(Queue&)>& work)
{
    const std::scoped_lock lock(mutex_);
    flush();
    const std::size_t label = labels_.size();
    labels_.emplace_back();
    queue().setLabel(label);
    {
        const std::unique_ptr<int, decltype([](int* depth) { --*depth; })> leaving(&++depth_);
        const std::size_t step = work(queue());
        if (step != Queue::noLabel)
            labels_[label] = {{step, 1}};
    }
    secondsAhead_ += seconds;
    waitIfFarAhead();
}

void Backlog::defer(std::vector<Deferred> kernels)
{
    constexpr std::size_t together = 48;
    const std::scoped_lock lock(mutex_);
    for (Deferred& each : kernels) {
        secondsAhead_ += each.seconds;
        // Their owners would keep the pool from lending them again.
        for (Argument& argument : each.call.arguments)
            if (Buffer* buffer = std::get_if<Buffer>(&argument))
                *buffer = Buffer::borrow(buffer->memory.get(), buffer->bytes);
        deferred_.push_back(std::move(each));
    }
    constexpr double keepsTheCardBusy = 1e-3;
    const double waiting = std::transform_reduce(deferred_.begin(), deferred_.end(), 0.0, std::plus(),
                                                 std::mem_fn(&Deferred::seconds));
    if (deferred_.size() < together && waiting < keepsTheCardBusy)
        return;
    flush();
    waitIfFarAhead();
}

void Backlog::flush()
{
    if (deferred_.empty())
        return;
    const auto calls = std::make_shared<std::vector<KernelCall>>();
    Shares shares;
    double total = 0;
    for (Deferred& each : std::exchange(deferred_, {})) {
        calls->push_back(std::move(each.call));
        total += shares.emplace_back(each.step, each.seconds).second;
    }
    for (auto& share : shares)
        share.second /= total;
    hold(calls);
    failForGood([&] {
        queue().setLabel(labels_.size());
        labels_.push_back(std::move(shares));
        queue().launchAll(*calls);
    });
}

void Backlog::hold(std::shared_ptr<const void> thing, std::size_t bytes)
{
    const std::scoped_lock lock(heldMutex_);
    held_.push_back(std::move(thing));
    heldBytes_ += bytes;
}

std::size_t Backlog::heldBytes() const
{
    const std::scoped_lock lock(heldMutex_);
    return heldBytes_;
}

void Backlog::waitIfFarAhead()
{
    constexpr double mostSeconds = 0.05;
    constexpr std::size_t mostLabels = 512;
    if (secondsAhead_ > mostSeconds || labels_.size() > mostLabels)
        wait();
}

void Backlog::wait()
{
    const std::scoped_lock lock(mutex_);
    flush();
    failForGood([&] { spent_.timings += queue().finish(); });
    secondsAhead_ = 0;
    if (depth_ > 0) // the work around this has more to queue
        return;
    for (const auto& [label, seconds] : queue_->takeLabelled())
        for (const auto& [step, share] : labels_[label])
            spent_.bySteps[step] += share * seconds;
    labels_.clear();
    std::vector<std::shared_ptr<const void>> ending; // goes after the lock
    const std::scoped_lock heldLock(heldMutex_);
    ending.swap(held_);
    heldBytes_ = 0;
}

Backlog::Spent Backlog::takeSpent()
{
    const std::scoped_lock lock(mutex_);
    wait();
    return std::exchange(spent_, {});
}

} // namespace tessera::array
