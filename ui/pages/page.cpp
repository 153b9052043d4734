#include "ui/pages/page.h"

#include "ui/common/banner.h"
#include "ui/common/dialogs.h"
#include "ui/common/job_bar.h"
#include "ui/common/scroller.h"
#include "ui/common/veil.h"
#include "ui/pages/stage.h"

#include <QBoxLayout>
#include <QEvent>
#include <QFileDialog>
#include <QGridLayout>
#include <QSplitter>
#include <QToolTip>

namespace tessera::ui {

Page::Page() : banner_(new Banner), jobBar_(new JobBar), stage_(new Stage)
{
    banner_->setObjectName("message");
    pause_.setSingleShot(true);
    pause_.setInterval(250);
    connect(&pause_, &QTimer::timeout, this, [this] { start(); });
    connect(&saver_, &JobRunner::failed, this,
            [this](const Failure& failure) { banner_->announce(Banner::Tone::Error, failure.message); });
    jobBar_->follow(saver_);
    connect(jobBar_, &JobBar::idle, this, &Page::computed);
    connect(jobBar_, &JobBar::cancelled, this, [this] {
        pause_.stop();
        setVeiled(!failure_.isEmpty());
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

    halves_ = new QSplitter;
    halves_->addWidget(new Scroller(controls, Qt::Vertical));
    halves_->addWidget(right);
    halves_->setChildrenCollapsible(false);
    halves_->setHandleWidth(14);
    halves_->setStretchFactor(1, 1);
    setControlsWidth(width);
    auto* page = new QHBoxLayout(this);
    page->setContentsMargins(12, 10, 12, 10);
    page->addWidget(halves_);
    page->addWidget(stage_);
}

void Page::setControlsWidth(int width)
{
    controlsWidth_ = width;
    shareWidth();
}

void Page::setStaged(bool on)
{
    if (std::exchange(staged_, on) == on)
        return;
    (on ? static_cast<QWidget*>(halves_) : stage_)->hide();
    on ? stage_->borrow(stageParts()) : stage_->giveBack();
    (on ? static_cast<QWidget*>(stage_) : halves_)->show();
    if (!on) {
        layout()->activate();
        shareWidth();
    }
}

QJsonObject Page::wholeState(const QDir& folder, bool withZooms) const
{
    QJsonObject all = state(folder);
    styles_.addTo(all, withZooms);
    if (format_)
        all["figure"] = format_->toJson();
    return all;
}

void Page::restoreWhole(const QJsonObject& state, const QDir& folder)
{
    format_ = FigureFormat::fromJson(state["figure"]);
    styles_.restore(state);
    restore(state, folder);
}

void Page::shareWidth()
{
    const int wanted = controlsWidth_ * fontMetrics().averageCharWidth();
    halves_->setSizes({wanted, isVisible() ? halves_->width() - halves_->handleWidth() - wanted : 1});
}

void Page::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::FontChange && halves_)
        shareWidth();
    QWidget::changeEvent(event);
}

QLayout* Page::veiled(QWidget* results)
{
    auto* layers = new QGridLayout;
    layers->addWidget(results, 0, 0);
    layers->addWidget(veil_ = new Veil, 0, 0);
    return layers;
}

void Page::setVeiled(bool on)
{
    if (veil_)
        veil_->setVisible(on);
}

bool Page::busy() const
{
    return pause_.isActive() || jobBar_->busy();
}

bool Page::computing() const
{
    return jobBar_->busy();
}

void Page::startAfterPause()
{
    styles_.setHolding(false);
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
    setVeiled(false);
    banner_->announce(warnings.isEmpty() ? Banner::Tone::Note : Banner::Tone::Warning,
                      (warnings + notes).join(u'\n'));
    stage_->banner().announce(Banner::Tone::Warning, warnings.join(u'\n'));
}

void Page::markFailed(const QString& message)
{
    failure_ = message;
    setVeiled(true);
    banner_->announce(Banner::Tone::Error, message);
    stage_->banner().announce(Banner::Tone::Error, message);
}

void Page::markOutdated()
{
    failure_ = tr("The controls have changed.");
    setVeiled(true);
}

void Page::note(const QString& message)
{
    banner_->announce(Banner::Tone::Note, message);
}

// Unlike a note, it moves nothing and hides no warning.
void Page::confirm(const QString& message)
{
    constexpr int milliseconds = 2000;
    const QPoint corner(width() - fontMetrics().horizontalAdvance(message) - 24, -12);
    QToolTip::showText(mapToGlobal(corner), "<nobr>" + message.toHtmlEscaped() + "</nobr>", this, {},
                       milliseconds);
}

void Page::chooseAndOpen(const QString& title, const QString& filter)
{
    const QString file =
        QFileDialog::getOpenFileName(this, title, {}, filter, nullptr, QFileDialog::HideNameFilterDetails);
    const QString input = inputIn(file);
    if (input.isEmpty())
        return;
    open(input);
    emit fileChosen(file);
}

QString Page::inputIn(const QString& file)
{
    return askWhichArray(this, file);
}

} // namespace tessera::ui
