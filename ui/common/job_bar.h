#pragma once

#include "core/device/device.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;
class QToolButton;

namespace tessera::ui {

class JobRunner;

/// Such as "1.5 ms".
QString durationText(double seconds);

/// Progress and a Cancel button while a job runs, and afterwards the device and the time, which unfold
/// into the time of each phase.
class JobBar : public QWidget {
    Q_OBJECT

public:
    explicit JobBar(QWidget* parent = nullptr);

    /// The runner must outlive the bar's use.
    void follow(JobRunner& runner);

    bool busy() const;

    /// Whether a worker is running, if only a cancelled job.
    bool working() const;

    /// What the button does.
    void cancel();

    /// What is shown between jobs: a name for each time, in seconds.
    void showTimes(const DeviceInfo& device, const QList<std::pair<QString, double>>& times);
    void showTimings(const DeviceInfo& device, const Timings& timings);

signals:
    void cancelled();

    /// The last of its runners has ceased to be busy.
    void idle();

private:
    void refresh();

    std::vector<JobRunner*> runners_;
    QToolButton* unfold_;
    QLabel* timings_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    QTimer patience_; // a short job shows no progress
};

} // namespace tessera::ui
