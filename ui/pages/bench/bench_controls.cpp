#include "ui/pages/bench/bench_controls.h"

#include "core/base/limits.h"
#include "ui/common/choosers.h"
#include "ui/common/forms.h"
#include "ui/common/text_change.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>

namespace tessera::ui {

BenchControls::BenchControls(DeviceRegistry& devices)
    : benchmark_(named<QComboBox>("benchmark")),
      sizes_(named<QLineEdit>("sizes", tr("Such as 1000, 1e4, 2.5e5. Return runs them"))),
      device_(new DeviceChooser(devices)), precision_(new PrecisionChooser),
      threads_(named<QSpinBox>("threads", tr("For cpu and for Thrust. The baseline has one")))
{
    benchmark_->addItems(offeredBenchmarks());
    benchmark_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    sizes_->setPlaceholderText(tr("Those of tessera bench"));
    device_->setItemText(0, tr("All, and Thrust"));
    threads_->setRange(0, limits::threads);
    threads_->setSpecialValueText(tr("All cores"));
    QPushButton* run = button("run", tr("&Run"), tr("Run this benchmark (Ctrl+Return)"));
    QPushButton* runAll = button("runAll", tr("Run a&ll"), tr("Run each benchmark at its own sizes"));

    auto* form = new QFormLayout(this);
    form->setContentsMargins({});
    form->addRow(heading(tr("Measure")));
    for (const auto& [label, field] :
         std::initializer_list<std::pair<QString, QWidget*>>{{tr("&Benchmark"), benchmark_},
                                                             {tr("&Sizes"), sizes_},
                                                             {tr("&Devices"), device_},
                                                             {tr("Precisio&n"), precision_},
                                                             {tr("&Threads"), threads_}}) {
        form->addRow(label, field);
        field->setAccessibleName(QString(label).remove(u'&'));
    }
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(run);
    buttons->addWidget(runAll);
    form->addRow(buttons);
    QLabel* baseline = plainLabel("aboutBaseline", QPalette::PlaceholderText);
    baseline->setText(tr("The baseline is the same job as a plain C++ loop on one core, or for refactor a "
                         "loop of KLU's calls. "
                         "Every answer is checked against it."));
    form->addRow(baseline);

    connect(benchmark_, &QComboBox::currentIndexChanged, this, [this] {
        showSizes();
        emit benchmarkChosen();
    });
    connect(sizes_, &QLineEdit::textEdited, this,
            [this](const QString& text) { typedSizes_[benchmark_->currentText()] = text; });
    connect(sizes_, &QLineEdit::returnPressed, this, &BenchControls::runRequested);
    for (QComboBox* box : std::initializer_list<QComboBox*>{device_, precision_})
        connect(box, &QComboBox::currentIndexChanged, this, &BenchControls::edited);
    connect(threads_, &QSpinBox::valueChanged, this, &BenchControls::edited);
    connect(run, &QPushButton::clicked, this, &BenchControls::runRequested);
    connect(runAll, &QPushButton::clicked, this, &BenchControls::runAllRequested);
    setInputs({});
}

BenchInputs BenchControls::inputs() const
{
    return {benchmark_->currentText(), typedSizes_, device_->device(), precision_->precision(),
            threads_->value()};
}

void BenchControls::setInputs(const BenchInputs& inputs)
{
    const QSignalBlocker quiet(this);
    typedSizes_ = inputs.sizes;
    offer(inputs.benchmark);
    benchmark_->setCurrentText(inputs.benchmark);
    device_->setDevice(inputs.device);
    precision_->setCurrentIndex(inputs.precision == Type::F64 ? 0 : 1);
    threads_->setValue(inputs.threads);
    showSizes();
}

void BenchControls::offer(const QString& benchmark)
{
    if (benchmark_->findText(benchmark) < 0)
        benchmark_->addItem(benchmark);
}

void BenchControls::showSizes()
{
    changeText(*sizes_, inputs().sizesOf(benchmark_->currentText()));
}

} // namespace tessera::ui
