#pragma once

#include "core/base/timings.h"
#include "ui/common/job_runner.h"

namespace tessera::ui {

/// A runner for jobs that come faster than they finish, as from a slider. If the newest always won, none
/// would show, and each would start the same compilation.
class PacedRunner : public JobRunner {
public:
    PacedRunner()
    {
        constexpr double longJob = 0.15; // seconds
        connect(this, &JobRunner::failed, this, [this] { startNext(); });
        connect(this, &JobRunner::advanced, this, [this] {
            if (age_.seconds() > longJob)
                startNext();
        });
        connect(this, &JobRunner::busyChanged, this, [this] { next_ = nullptr; });
    }

    /// Starts at once.
    void restart(Job job)
    {
        next_ = nullptr;
        age_.lap();
        start([this, job = std::move(job)](const Progress& progress) -> Delivery {
            return [this, delivery = job(progress)] {
                delivery();
                startNext();
            };
        });
    }

    /// Starts when the running job ends, or reports progress and proves long. Only the newest job waits.
    void follow(Job job)
    {
        if (busy())
            next_ = std::move(job);
        else
            restart(std::move(job));
    }

    bool behind() const { return next_ != nullptr; }

private:
    void startNext()
    {
        if (next_)
            restart(std::exchange(next_, nullptr));
    }

    Job next_;
    Stopwatch age_;
};

} // namespace tessera::ui
