#pragma once

#include "ui/common/job_runner.h"

namespace tessera::ui {

/// Runs jobs that time the machine, and that hand over their results one by one. Such jobs would spoil each
/// other's times, so each waits until any other in the process has ended, even a cancelled one.
class MeasuringRunner : public QObject {
public:
    /// Runs an action on the runner's thread, unless the job has been cancelled by then.
    using Post = std::function<void(JobRunner::Delivery)>;
    using Job = std::function<JobRunner::Delivery(const Progress&, const Post&)>;

    void start(Job job);
    JobRunner& runner() { return runner_; }
    bool busy() const { return runner_.busy(); }

private:
    std::uint64_t newest_ = 0;
    JobRunner runner_;
};

} // namespace tessera::ui
