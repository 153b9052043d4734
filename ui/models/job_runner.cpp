#include "ui/models/job_runner.h"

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
    ++newest_;
    pool_.clear();
    pool_.waitForDone();
}

void JobRunner::start(Job job)
{
    const std::uint64_t number = ++newest_;
    pool_.clear();
    pool_.start([this, job = std::move(job), number] { work(job, number); });
    setBusy(true);
}

void JobRunner::cancel()
{
    ++newest_;
    pool_.clear();
    setBusy(false);
}

void JobRunner::setBusy(bool busy)
{
    if (std::exchange(busy_, busy) != busy)
        emit busyChanged(busy);
}

void JobRunner::post(std::uint64_t number, std::function<void()> action)
{
    const auto ifCurrent = [this, number, action = std::move(action)] {
        if (number == newest_)
            action();
    };
    QMetaObject::invokeMethod(this, ifCurrent, Qt::QueuedConnection);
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
