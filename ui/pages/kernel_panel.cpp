#include "ui/pages/kernel_panel.h"

#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/script_editor.h"

#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QTreeWidget>

namespace tessera::ui {
namespace {

QStringList cellsOf(const array::Step& step)
{
    QString name = QString::fromStdString(step.name);
    if (!step.method.empty())
        name += " (" + QString::fromStdString(step.method) + ")";
    return {name, QString::number(step.runs), step.kernel ? durationText(step.compile) : QString(),
            durationText(step.compute)};
}

} // namespace

KernelPanel::KernelPanel(DeviceRegistry& devices)
    : devices_(devices), list_(named<QTreeWidget>("steps")), dialects_(named<QComboBox>("dialects")),
      text_(named<QPlainTextEdit>("kernelText"))
{
    list_->setAccessibleName(tr("Kernels and routines"));
    list_->setHeaderLabels({tr("Step"), tr("Runs"), tr("Compile"), tr("Compute")});
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const auto& [title, dialect] :
         {std::pair("CUDA C++", "cuda"), {"OpenCL C", "opencl"}, {"LLVM IR", "llvm"}})
        dialects_->addItem(title, dialect);
    dialects_->setAccessibleName(tr("Dialect"));
    text_->setAccessibleName(tr("Kernel text"));
    text_->setFont(codeFont());
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    text_->setReadOnly(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->addWidget(heading(tr("Kernels")), 0, 0);
    grid->addWidget(dialects_, 0, 1, Qt::AlignRight);
    grid->addWidget(list_, 1, 0);
    grid->addWidget(text_, 1, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);

    connect(list_, &QTreeWidget::currentItemChanged, this, &KernelPanel::showText);
    connect(dialects_, &QComboBox::currentIndexChanged, this, &KernelPanel::showText);
    connect(&writer_, &JobRunner::failed, this, [this](const Failure& failure) { setText(failure.message); });
}

void KernelPanel::setSteps(const std::vector<array::Step>& steps)
{
    steps_ = steps;
    {
        const QSignalBlocker quiet(list_);
        const int row = list_->currentIndex().row();
        list_->clear();
        for (const array::Step& step : steps_) {
            auto* item = new QTreeWidgetItem(list_, cellsOf(step));
            for (int column = 1; column < item->columnCount(); ++column)
                item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
        list_->setCurrentItem(list_->topLevelItem(row >= 0 && row < std::ssize(steps_) ? row : 0));
    }
    showText();
}

void KernelPanel::showEvent(QShowEvent*)
{
    showText();
}

void KernelPanel::showText()
{
    writer_.cancel();
    const int row = list_->indexOfTopLevelItem(list_->currentItem());
    if (!isVisible())
        return;
    if (row < 0)
        return setText(tr("No kernel has run."));
    const array::Step& step = steps_[row];
    if (!step.kernel)
        return setText((step.handedToHost ? tr("The device handed %1 to the host,\nwhere %2 did it.")
                                          : tr("%1 is a routine of %2,\nso it has no kernel text."))
                           .arg(QString::fromStdString(step.name), QString::fromStdString(step.method)));
    const std::string dialect = dialects_->currentData().toString().toStdString();
    writer_.start([this, kernel = step.kernel, dialect](const Progress&) -> JobRunner::Delivery {
        return [this, text = QString::fromStdString(devices_.source(*kernel, dialect))] { setText(text); };
    });
}

// The same text keeps its scroll position while a slider moves.
void KernelPanel::setText(const QString& text)
{
    if (text != text_->toPlainText())
        text_->setPlainText(text);
}

} // namespace tessera::ui
