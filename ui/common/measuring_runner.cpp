#include "ui/common/measuring_runner.h"

#include <QThread>

#include <mutex>

namespace tessera::ui {

void MeasuringRunner::start(Job job)
{
    const Post post = [this, number = ++newest_](JobRunner::Delivery action) {
        const auto ifCurrent = [this, number, action = std::move(action)] {
            if (number == newest_ && runner_.busy())
                action();
        };
        QMetaObject::invokeMethod(this, ifCurrent, Qt::QueuedConnection);
    };
    runner_.start([post, job = std::move(job)](const Progress& progress) {
        static std::mutex machine;
        std::unique_lock turn(machine, std::defer_lock);
        while (!turn.try_lock()) {
            progress.check();
            QThread::msleep(10);
        }
        return job(progress, post);
    });
}

} // namespace tessera::ui
