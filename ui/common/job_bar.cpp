#include "ui/common/job_bar.h"

#include "ui/common/job_runner.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>

namespace tessera::ui {
namespace {

constexpr int steps = 1000;

} // namespace

QString durationText(double seconds)
{
    if (seconds >= 1)
        return QString::number(seconds, 'f', 2) + QStringLiteral(" s");
    const int decimals = seconds < 1e-3 ? 2 : seconds < 0.1 ? 1 : 0;
    return QString::number(1e3 * seconds, 'f', decimals) + QStringLiteral(" ms");
}

JobBar::JobBar(QWidget* parent)
    : QWidget(parent), unfold_(new QToolButton), timings_(new QLabel), progress_(new QProgressBar),
      cancel_(new QPushButton(tr("Cancel")))
{
    unfold_->setObjectName("showTimings");
    unfold_->setToolTip(tr("Show the time of each phase"));
    unfold_->setAccessibleName(tr("Device and time"));
    unfold_->setAutoRaise(true);
    unfold_->setCheckable(true);
    unfold_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    connect(unfold_, &QToolButton::toggled, this, &JobBar::refresh);
    timings_->setObjectName("timings");
    timings_->setTextFormat(Qt::RichText);
    timings_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    timings_->setAccessibleDescription(tr("Time of each phase"));
    progress_->setAccessibleName(tr("Progress"));
    progress_->setObjectName("progress");
    cancel_->setObjectName("cancel");
    cancel_->setShortcut(QKeySequence::Cancel);
    unfold_->setIconSize(QSize(1, 1) * fontMetrics().xHeight());
    setMinimumHeight(cancel_->sizeHint().height());

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(unfold_);
    row->addWidget(timings_, 1);
    row->addWidget(progress_, 1);
    row->addStretch();
    row->addWidget(cancel_);

    patience_.setSingleShot(true);
    patience_.setInterval(120);
    connect(&patience_, &QTimer::timeout, this, &JobBar::refresh);
    connect(cancel_, &QPushButton::clicked, this, &JobBar::cancel);
    refresh();
}

void JobBar::follow(JobRunner& runner)
{
    runners_.push_back(&runner);
    connect(&runner, &JobRunner::busyChanged, this, [this](bool started) {
        if (started) {
            progress_->setRange(0, 0); // reading and compiling have no measure
            patience_.start();
        } else if (!busy()) {
            refresh();
            emit idle();
        }
    });
    connect(&runner, &JobRunner::advanced, this, [this](double fraction) {
        progress_->setRange(0, steps);
        progress_->setValue(static_cast<int>(fraction * steps));
    });
}

bool JobBar::busy() const
{
    return std::any_of(runners_.begin(), runners_.end(),
                       [](const JobRunner* runner) { return runner->busy(); });
}

bool JobBar::working() const
{
    return std::ranges::any_of(runners_, &JobRunner::working);
}

void JobBar::cancel()
{
    for (JobRunner* runner : runners_)
        runner->cancel();
    emit cancelled();
}

void JobBar::refresh()
{
    const bool timed = !busy() && !unfold_->text().isEmpty();
    unfold_->setVisible(timed);
    unfold_->setArrowType(unfold_->isChecked() ? Qt::LeftArrow : Qt::RightArrow);
    timings_->setVisible(timed && unfold_->isChecked());
    progress_->setVisible(busy());
    cancel_->setVisible(busy());
}

void JobBar::showTimes(const DeviceInfo& device, const QList<std::pair<QString, double>>& times)
{
    QStringList items;
    double total = 0;
    for (const auto& [name, seconds] : times) {
        items.append(name + " <b>" + durationText(seconds) + "</b>");
        total += seconds;
    }
    const QString id = QString::fromStdString(device.id).replace("&", "&&");
    unfold_->setText(times.isEmpty() ? QString() : tr("On %1 in %2").arg(id, durationText(total)));
    if (!busy())
        refresh();
    timings_->setText(items.join(QStringLiteral(" &nbsp;·&nbsp; ")));
}

void JobBar::showTimings(const DeviceInfo& device, const Timings& timings)
{
    QList<std::pair<QString, double>> times;
    for (const auto& [name, seconds] : timings.phases())
        times.emplaceBack(QString::fromUtf8(name.data(), std::ssize(name)), seconds);
    showTimes(device, times);
}

} // namespace tessera::ui
