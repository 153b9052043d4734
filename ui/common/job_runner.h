#pragma once

#include "core/base/progress.h"
#include "core/lang/source.h"

#include <QObject>
#include <QThreadPool>

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

namespace tessera::ui {

/// Why a job gave no result.
struct Failure {
    QString message;
    std::optional<lang::Span> span{}; // in the script, if it is to blame
};

/// Runs jobs on worker threads. The newest job wins: older ones are cancelled and never heard of again.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Runs on the runner's own thread, and takes the job's result there.
    using Delivery = std::function<void()>;
    using Job = std::function<Delivery(const Progress&)>;

    JobRunner();

    /// Cancels, and waits for the workers.
    ~JobRunner() override;

    void start(Job job);
    void cancel();
    bool busy() const { return busy_; }

    /// Whether a worker is running, if only a cancelled job.
    bool working() const { return pool_.activeThreadCount() > 0; }

signals:
    /// On becoming idle, this comes after the delivery or the failure.
    void busyChanged(bool busy);
    void advanced(double fraction);
    void failed(const tessera::ui::Failure& failure);

private:
    void dropJobs();
    void takeJob();
    void work(const Job& job, std::uint64_t number);
    Q_INVOKABLE void deliver();
    void post(std::uint64_t number, std::function<void()> action);
    void setBusy(bool busy);

    std::atomic<std::uint64_t> newest_ = 0;
    bool busy_ = false;

    // Qt only wakes the other side. All that crosses threads goes under this lock, which sanitizers can see.
    std::mutex mutex_;
    Job waiting_;
    std::deque<std::pair<std::uint64_t, Delivery>> posted_;
    QThreadPool pool_;
};

} // namespace tessera::ui
