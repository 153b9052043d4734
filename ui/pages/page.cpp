#include "ui/pages/page.h"

#include "core/base/files.h"
#include "ui/plots/plot_export.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/veil.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QSplitter>

namespace tessera::ui {

Page::Page() : banner_(new Banner), jobBar_(new JobBar), veil_(new Veil)
{
    banner_->setObjectName("message");
    pause_.setSingleShot(true);
    pause_.setInterval(250);
    connect(&pause_, &QTimer::timeout, this, [this] { start(); });
    connect(&saver_, &JobRunner::failed, this,
            [this](const Failure& failure) { banner_->announce(Banner::Tone::Error, failure.message); });
    jobBar_->follow(saver_);
    connect(jobBar_, &JobBar::cancelled, this, [this] {
        pause_.stop();
        veil_->setVisible(!failure_.isEmpty());
        note(tr("Cancelled."));
    });
}

void Page::arrange(QWidget* controls, int width, QLayout* results, std::initializer_list<QWidget*> buttons)
{
    auto* foot = new QHBoxLayout;
    foot->addWidget(jobBar_, 1);
    for (QWidget* button : buttons)
        foot->addWidget(button);
    auto* right = new QWidget;
    auto* column = new QVBoxLayout(right);
    column->setContentsMargins({});
    column->addLayout(results, 1);
    column->addLayout(foot);

    auto* halves = new QSplitter;
    halves->addWidget(controls);
    halves->addWidget(right);
    halves->setChildrenCollapsible(false);
    halves->setHandleWidth(14);
    halves->setStretchFactor(1, 1);
    halves->setSizes({width * fontMetrics().averageCharWidth(), 1});
    auto* page = new QHBoxLayout(this);
    page->setContentsMargins(12, 10, 12, 10);
    page->addWidget(halves);
}

QLayout* Page::veiled(QWidget* results)
{
    auto* layers = new QGridLayout;
    layers->addWidget(results, 0, 0);
    layers->addWidget(veil_, 0, 0);
    return layers;
}

bool Page::busy() const
{
    return pause_.isActive() || jobBar_->busy();
}

void Page::startAfterPause()
{
    pause_.start();
}

void Page::stopPause()
{
    pause_.stop();
}

void Page::markUnfinished()
{
    failure_ = tr("The job has not finished.");
}

void Page::markDone(const QStringList& warnings, const QStringList& notes)
{
    failure_.clear();
    veil_->hide();
    banner_->announce(warnings.isEmpty() ? Banner::Tone::Note : Banner::Tone::Warning,
                      (warnings + notes).join(u'\n'));
}

void Page::markFailed(const QString& message)
{
    failure_ = message;
    veil_->show();
    banner_->announce(Banner::Tone::Error, message);
}

void Page::markOutdated()
{
    failure_ = tr("The controls have changed.");
    veil_->show();
}

void Page::note(const QString& message)
{
    banner_->announce(Banner::Tone::Note, message);
}

void Page::save(const QString& path, std::function<QStringList(const Progress&)> write)
{
    if (saver_.busy()) // the newest job would win
        return banner_->announce(
            Banner::Tone::Warning,
            tr("%1 was not saved, since another file is still being written.").arg(path));
    saver_.start([this, path, write = std::move(write)](const Progress& progress) -> JobRunner::Delivery {
        return [this, lines = QStringList{tr("Saved %1.").arg(path)} + write(progress)] {
            note(lines.join(u'\n'));
        };
    });
}

void Page::exportPlot(const QString& path)
{
    try {
        if (extensionOf(path.toStdString()) == ".csv")
            return save(path, [path, write = figure().saveData](const Progress& progress) {
                write(path.toStdString(), progress);
                return QStringList();
            });
        exportFigure(figure(), path);
        note(tr("Saved %1.").arg(path));
    } catch (const std::exception& error) {
        banner_->announce(Banner::Tone::Error, QString::fromStdString(describe(error)));
    }
}

void Page::exportPlotWithDialog()
{
    const QString path = askWhereToSave(this, tr("Export plot"), QStringLiteral("plot"),
                                        {{tr("PNG image"), "png"},
                                         {tr("SVG drawing"), "svg"},
                                         {tr("PDF document"), "pdf"},
                                         {tr("The plot's data"), "csv"}});
    if (!path.isEmpty())
        exportPlot(path);
}

} // namespace tessera::ui
