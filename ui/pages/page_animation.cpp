// How a Page's sliders become animations.

#include "ui/pages/page.h"

#include "ui/common/dial_panel.h"
#include "ui/pages/animator.h"
#include "ui/plots/movie.h"

#include <QEventLoop>
#include <QPointer>
#include <QProgressDialog>
#include <QSlider>

namespace tessera::ui {

std::vector<Sweep> sweepsIn(const QWidget& widget)
{
    constexpr int usualFrames = 51;
    std::vector<Sweep> all;
    for (QSlider* found : widget.findChildren<QSlider*>()) {
        const int notches = found->maximum() - found->minimum();
        if (!found->isEnabled() || notches < 1 || !found->objectName().startsWith("slider "))
            continue;
        all.push_back({found->objectName().section(u' ', 1), found->accessibleName(),
                       std::min(notches + 1, usualFrames), [slider = QPointer(found)](double share) {
                           if (!slider)
                               return;
                           const int notch = qRound(std::lerp(slider->minimum(), slider->maximum(), share));
                           if (notch == slider->value()) // the value may have been typed, and lie beside it
                               emit slider->valueChanged(notch);
                           slider->setValue(notch);
                       }});
    }
    return all;
}

std::vector<Sweep> Page::sweeps() const
{
    return sweepsIn(*this);
}

void Page::exportAnimation(const QString& path, const QString& slider, int frames, const FigureFormat& format)
{
    QStringList names;
    const std::vector<Sweep> all = sweeps();
    for (const Sweep& sweep : all) {
        if (sweep.name == slider || (sweep.label.compare(slider, Qt::CaseInsensitive) == 0 &&
                                     std::ranges::count(all, slider, &Sweep::name) == 0))
            return animate(sweep, nullptr, path, frames > 0 ? frames : sweep.frames, format, nullptr);
        names.append(sweep.name);
    }
    throw InputError("the page has no slider " + quote(slider.toStdString()),
                     names.isEmpty() ? "It has none at all."
                                     : "It has: " + names.join(", ").toStdString() + ".");
}

void Page::animate(const Sweep& sweep, const FigureSource* source, const QString& path, int frames,
                   const FigureFormat& format, QProgressDialog* progress)
{
    checkMovieExtension(path);
    for (DialPanel* dials : findChildren<DialPanel*>())
        dials->stopPlaying();
    const QJsonObject before = wholeState(QDir::root(), false);
    std::optional<QString> problem;
    bool cancelled = false;
    {
        QEventLoop wait;
        Animator animator(*this, sweep, [this, source] { return source ? source->figure() : figure(); });
        JobRunner& runner = animator.runner();
        connect(&runner, &JobRunner::failed, &wait,
                [&](const Failure& failure) { problem = failure.message; });
        connect(&runner, &JobRunner::busyChanged, &wait, [&](bool busy) {
            if (!busy)
                wait.quit();
        });
        if (progress) {
            connect(&runner, &JobRunner::advanced, progress, [progress](double done) {
                progress->setValue(static_cast<int>(done * progress->maximum()));
            });
            connect(progress, &QProgressDialog::canceled, &wait, [&] {
                cancelled = true;
                runner.cancel();
            });
        }
        animator.start(path, frames, format);
        wait.exec();
    }
    restoreWhole(before, QDir::root());
    if (cancelled)
        throw Cancelled();
    if (problem)
        throw Error(problem->chopped(problem->endsWith(u'.') ? 1 : 0).toStdString());
}

} // namespace tessera::ui
