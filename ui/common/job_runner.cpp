#include "ui/common/job_runner.h"

#include "core/base/timings.h"

namespace tessera::ui {

JobRunner::JobRunner()
{
    // A cancelled job may be inside a compiler, and the next one should not wait for it.
    pool_.setMaxThreadCount(3);
    pool_.setStackSize(8 << 20);
}

JobRunner::~JobRunner()
{
    dropJobs();
    pool_.waitForDone();
    const std::scoped_lock lock(mutex_); // orders the workers' ends before the owner's
}

void JobRunner::start(Job job)
{
    {
        const std::scoped_lock lock(mutex_);
        ++newest_;
        waiting_.swap(job);
    }
    pool_.clear();
    pool_.start([this] { takeJob(); });
    setBusy(true);
}

void JobRunner::cancel()
{
    dropJobs();
    setBusy(false);
}

void JobRunner::dropJobs()
{
    const std::scoped_lock lock(mutex_);
    ++newest_;
    waiting_ = nullptr;
}

void JobRunner::takeJob()
{
    std::unique_lock lock(mutex_);
    Job job = std::exchange(waiting_, nullptr);
    const std::uint64_t number = newest_;
    lock.unlock();
    if (job)
        work(std::exchange(job, nullptr), number);
    lock.lock();
}

void JobRunner::setBusy(bool busy)
{
    if (std::exchange(busy_, busy) != busy)
        emit busyChanged(busy);
}

void JobRunner::post(std::uint64_t number, std::function<void()> action)
{
    {
        const std::scoped_lock lock(mutex_);
        posted_.emplace_back(number, std::move(action));
    }
    QMetaObject::invokeMethod(this, "deliver", Qt::QueuedConnection);
}

void JobRunner::deliver()
{
    std::unique_lock lock(mutex_);
    const auto [number, action] = std::move(posted_.front());
    posted_.pop_front();
    lock.unlock();
    if (number == newest_)
        action();
}

void JobRunner::work(const Job& job, std::uint64_t number)
{
    constexpr double secondsBetweenReports = 0.03;
    Stopwatch sinceReport;
    const Progress progress{[&] { return number != newest_; },
                            [&](double fraction) {
                                if (sinceReport.seconds() < secondsBetweenReports)
                                    return;
                                sinceReport.lap();
                                post(number, [this, fraction] { emit advanced(fraction); });
                            }};
    Delivery delivery;
    try {
        delivery = job(progress);
    } catch (const std::exception& error) {
        Failure failure{QString::fromStdString(describe(error))};
        if (const auto* inScript = dynamic_cast<const lang::ScriptError*>(&error))
            failure.span = inScript->span();
        delivery = [this, failure] { emit failed(failure); };
    }
    post(number, [this, number, delivery = std::move(delivery)] {
        delivery();
        if (number == newest_) // else the delivery has started another job
            setBusy(false);
    });
}

} // namespace tessera::ui
