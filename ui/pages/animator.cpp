#include "ui/pages/animator.h"

#include "ui/plots/export_dialog.h"
#include "ui/plots/movie.h"

namespace tessera::ui {

Animator::Animator(Page& page, Sweep sweep, std::function<Figure()> shown)
    : page_(page), sweep_(std::move(sweep)), shown_(std::move(shown))
{
    poll_.setInterval(2);
    connect(&poll_, &QTimer::timeout, this, &Animator::serve);
}

void Animator::start(const QString& path, int frames, const FigureFormat& format)
{
    poll_.start();
    runner_.start([this, path, frames, format](const Progress& progress) -> JobRunner::Delivery {
        const QSize pixels = moviePixels(format);
        const double firstPass = sweep_.picture ? 0 : 0.3; // its share of the progress
        const auto frame = [&](int index) {
            for (int k = 0; index == 0 && !sweep_.picture && k < frames; ++k) {
                progress.report(firstPass * k / frames);
                fetch(k / (frames - 1.0), progress);
            }
            progress.report(std::lerp(firstPass, 1.0, 1.0 * index / frames));
            const double share = index / (frames - 1.0);
            return sweep_.picture ? sweep_.picture(share, pixels, {progress.cancelled, {}})
                                  : imageOf(fetch(share, progress), format, pixels);
        };
        writeMovie(path, frames, frame, progress);
        return [] {};
    });
}

Figure Animator::fetch(double share, const Progress& progress)
{
    std::future<Figure> answer;
    {
        const std::scoped_lock lock(mutex_);
        answer = order_.emplace(Order{share}).answer.get_future();
    }
    while (answer.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        progress.check();
    return answer.get();
}

void Animator::serve()
{
    const std::scoped_lock lock(mutex_);
    if (!order_ || page_.busy() || !runner_.busy())
        return;
    if (!std::exchange(order_->begun, true)) {
        sweep_.go(order_->share);
        if (!page_.busy() && !page_.failure().isEmpty()) // it does not follow its controls by itself
            page_.compute();
        return;
    }
    try {
        if (!page_.failure().isEmpty())
            throw Error(tr("there is no picture at %1% of the way along %2")
                            .arg(qRound(100 * order_->share))
                            .arg(QString::fromStdString(quote(sweep_.name.toStdString())))
                            .toStdString(),
                        page_.failure().toStdString());
        order_->answer.set_value(shown_());
    } catch (const std::exception&) {
        order_->answer.set_exception(std::current_exception());
    }
    order_.reset();
}

} // namespace tessera::ui
