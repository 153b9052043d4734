#include "ui/pages/arrays/arrays_page.h"

#include "core/io/array/array_text.h"
#include "ui/common/banner.h"
#include "ui/common/choosers.h"
#include "ui/common/command_line.h"
#include "ui/common/dialogs.h"
#include "ui/common/file_content.h"
#include "ui/common/file_extensions.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/script_editor.h"
#include "ui/common/script_panel.h"
#include "ui/common/slider_panel.h"
#include "ui/common/strings.h"
#include "ui/common/text_change.h"
#include "ui/common/workspace.h"
#include "ui/pages/arrays/data_panel.h"
#include "ui/pages/arrays/result_view.h"
#include "ui/pages/kernel_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QJsonArray>
#include <QMenu>
#include <QSplitter>

namespace tessera::ui {

ArraysPage::ArraysPage(const PageContext& context, const QString& file)
    : model_(context.devices), device_(new DeviceChooser(context.devices)), precision_(new PrecisionChooser),
      live_(named<QCheckBox>("live", tr("Compute whenever something changes"))),
      result_(new ResultView(context.openGl)), kernels_(new KernelPanel(context.devices)),
      showKernels_(button("showKernels", tr("&Kernels"), tr("Show what the script became")))
{
    addAction(tr("Export &result…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this,
              &ArraysPage::exportResultWithDialog);
    QPushButton* exporter = button("exportResult", tr("Export result…"));
    connect(exporter, &QPushButton::clicked, this, &ArraysPage::exportResultWithDialog);
    showKernels_->setCheckable(true);
    kernels_->hide();
    connect(showKernels_, &QPushButton::toggled, kernels_, &QWidget::setVisible);
    arrange(createControls(), 78, createResults(), {showKernels_, exporter});

    connectControls();
    connectModels();
    if (file.isEmpty())
        openExample(arrayExamples().front());
    else
        ArraysPage::open(file);
}

QWidget* ArraysPage::createControls()
{
    QPushButton* examples = button("examples", tr("E&xamples"));
    examples->setMenu(new QMenu(examples));
    for (const ArrayExample& example : arrayExamples())
        examples->menu()->addAction(example.name, this, [this, &example] { openExample(example); });
    examples->setMinimumWidth(examples->sizeHint().width() + sectionGap); // Qt crowds its arrow
    scriptPanel().addButton(examples);

    live_->setText(tr("L&ive"));
    live_->setChecked(true);
    QPushButton* run = button("compute", tr("&Compute"), tr("Ctrl+Return"));
    connect(run, &QPushButton::clicked, this, &Page::compute);
    auto* action = new QHBoxLayout;
    action->addWidget(live_);
    action->addSpacing(sectionGap);
    action->addWidget(run, 1);

    auto* choosers = new QHBoxLayout;
    choosers->addWidget(labelFor(device_, tr("&Device")));
    choosers->addWidget(device_, 1);
    choosers->addSpacing(sectionGap);
    choosers->addWidget(labelFor(precision_, tr("Precisio&n")));
    choosers->addWidget(precision_);

    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins({});
    column->addWidget(&scriptPanel(), 1);
    column->addSpacing(sectionGap);
    column->addWidget(new DataPanel(files_));
    column->addSpacing(sectionGap);
    column->addLayout(choosers);
    column->addLayout(action);
    return controls;
}

QLayout* ArraysPage::createResults()
{
    auto* stack = new QSplitter(Qt::Vertical);
    stack->addWidget(result_);
    stack->addWidget(kernels_);
    stack->setChildrenCollapsible(false);
    stack->setHandleWidth(10);
    stack->setStretchFactor(0, 1);
    stack->setSizes({1, 10 * fontMetrics().height()});
    return veiled(stack);
}

void ArraysPage::connectControls()
{
    connect(&scriptPanel(), &ScriptPanel::edited, this, [this] {
        plotStyles().setHolding(false);
        noteChange();
    });
    connect(device_, &QComboBox::currentIndexChanged, this, &ArraysPage::noteChange);
    connect(precision_, &QComboBox::currentIndexChanged, this, &ArraysPage::noteChange);
    connect(&files_, &ArrayFiles::edited, this, &ArraysPage::noteChange);
    connect(live_, &QCheckBox::toggled, this, [this](bool on) {
        if (on && !failure().isEmpty())
            start();
    });

    throttle_.setSingleShot(true);
    throttle_.setInterval(15);
    connect(&throttle_, &QTimer::timeout, this, &ArraysPage::followSlider);
    connect(&jobBar(), &JobBar::cancelled, &throttle_, &QTimer::stop);
    connect(&scriptPanel(), &ScriptPanel::sliderMoved, this, [this] {
        plotStyles().setHolding(true);
        if (!live_->isChecked())
            noteChange();
        else if (!throttle_.isActive())
            throttle_.start();
    });

    connect(result_, &ResultView::settingsChanged, this,
            [this] { model_.setViewSettings(result_->settings()); });
    connect(result_, &ResultView::exportRequested, this, &Page::exportPlotWithDialog);
    connect(result_, &ResultView::refused, this, &ArraysPage::note);
}

void ArraysPage::connectModels()
{
    for (JobRunner* runner : {&model_.runner(), &model_.presenter(), &files_.runner()}) {
        jobBar().follow(*runner);
        connect(runner, &JobRunner::failed, this, [this](Failure failure) {
            failure.message = (files_.problems() << failure.message).join(u'\n');
            showFailure(failure);
        });
    }
    connect(&model_, &ArraysModel::outcomeChanged, this, &ArraysPage::showOutcome);
    connect(&model_, &ArraysModel::presentationChanged, this, &ArraysPage::showPresentation);
    connect(&files_.runner(), &JobRunner::busyChanged, this,
            [this](bool reading) { showLoaded_ &= reading; });
    connect(&files_, &ArrayFiles::failed, this, [this](const Failure& failure) {
        showFailure({(files_.problems() << failure.message).join(u'\n')});
        offerArrayChoices(banner(), failure.message, files_,
                          [this, show = showLoaded_] { showLoaded_ = show; });
    });
    connect(&files_, &ArrayFiles::loaded, this, &ArraysPage::useLoaded);
    connect(&files_, &ArrayFiles::edited, this, &ArraysPage::offerNames);
    connect(&files_, &ArrayFiles::restored, this, [this] {
        offerNames();
        followRestored();
    });
    connect(&files_, &ArrayFiles::refused, this,
            [this](const QString& reason) { banner().announce(Banner::Tone::Warning, reason); });
}

bool ArraysPage::busy() const
{
    return Page::busy() || throttle_.isActive() || kernels_->busy();
}

QList<QWidget*> ArraysPage::stageParts()
{
    return {result_, &scriptPanel().sliders()};
}

void ArraysPage::compute()
{
    plotStyles().setHolding(plotStyles().holding() && !live_->isChecked());
    start();
}

void ArraysPage::start()
{
    stopPause();
    markUnfinished();
    throttle_.stop();
    sinceStart_.lap();
    answered_ = false;
    model_.compute({.source = {scriptPanel().script().toStdString(), "script"},
                    .inputs = files_.arrays(),
                    .parameters = scriptPanel().sliderValues(),
                    .device = device_->device().toStdString(),
                    .precision = precision_->precision()});
}

void ArraysPage::noteChange()
{
    if (live_->isChecked())
        return startAfterPause();
    answered_ = false;
    model_.runner().cancel();
    markOutdated();
}

// A moving slider would see no result if each of its steps cancelled the one before.
void ArraysPage::followSlider()
{
    constexpr double patience = 0.5; // seconds
    if ((model_.runner().busy() || model_.presenter().busy()) && sinceStart_.seconds() < patience)
        throttle_.start();
    else
        start();
}

void ArraysPage::openExample(const ArrayExample& example)
{
    loadScript(example.file);
    given_ = scriptPanel().script();
    result_->chooseView(example.view);
    ArraysPage::start();
}

void ArraysPage::open(const QString& file)
{
    if (!looksLikeScript(file)) {
        showLoaded_ = true;
        answered_ = false;
        stopPause();
        markUnfinished();
        files_.load({file});
    } else if (loadScript(file)) {
        ArraysPage::start();
    } else {
        return;
    }
    result_->chooseView(std::nullopt);
}

void ArraysPage::openWithDialog()
{
    chooseAndOpen(tr("Open a script or an array"),
                  fileFilter(tr("Scripts and arrays"), QStringList{".tsr"} + arrayExtensions()));
}

QJsonObject ArraysPage::state(const QDir& folder) const
{
    QJsonArray inputs;
    for (const auto& [name, file] : files_.sources()) {
        QJsonObject input{{"name", name}, {"file", pathToStore(folder, file)}};
        if (const TableReading reading = files_.readingOf(file); !reading.isEmpty())
            input["reading"] = reading.toJson();
        inputs.append(input);
    }
    QJsonObject all = scriptState();
    all["inputs"] = inputs;
    all["device"] = device_->device();
    all["precision"] = precision_->precisionName();
    all["live"] = live_->isChecked();
    all["kernels"] = showKernels_->isChecked();
    all["view"] = result_->state();
    return all;
}

void ArraysPage::restore(const QJsonObject& state, const QDir& folder)
{
    const auto computedFrom = [this] {
        return std::tuple(scriptState(), device_->device(), precision_->precision());
    };
    const auto before = computedFrom();
    restoreScript(state);
    device_->setDevice(state["device"].toString());
    precision_->setPrecisionName(state["precision"].toString());
    live_->setChecked(state["live"].toBool(true));
    showKernels_->setChecked(state["kernels"].toBool());
    if (state["view"] != result_->state())
        result_->restore(state["view"].toObject());
    ArrayFiles::Sources sources;
    bool reread = false;
    for (const QJsonValue input : state["inputs"].toArray())
        if (const QString file = storedPath(folder, input["file"]); !file.isEmpty()) {
            sources.emplaceBack(input["name"].toString(), file);
            reread |= files_.setReading(file, TableReading::fromJson(input["reading"]));
        }
    if (reread || sources != files_.sources() || files_.runner().busy()) {
        stopPause();
        model_.runner().cancel();
        answered_ = showLoaded_ = false;
        markUnfinished();
        files_.restore(sources);
    } else if (computedFrom() != before) {
        followRestored();
    }
}

// A workspace opens on its result even if Live is off, but Undo is an edit like any other.
void ArraysPage::followRestored()
{
    if (live_->isChecked() || !model_.outcome())
        start();
    else
        noteChange();
}

QStringList ArraysPage::command() const
{
    return files_.evalWordsFor(scriptPanel().script(), scriptPanel().sliderValues()) +
           deviceWords(device_->device(), precision_->precision());
}

void ArraysPage::useLoaded(const QString& name, const QStringList& notes)
{
    offerNames();
    plotStyles().setHolding(false);
    notes_ = notes;
    if (showLoaded_) {
        const QString script = scriptPanel().script();
        if (script == given_)
            scriptPanel().editor().setPlainText(given_ = name);
        else if (script.trimmed().section('\n', -1) != name)
            changeText(scriptPanel().editor(), script + "\n" + name);
    }
    if (showLoaded_ || live_->isChecked())
        start();
    else
        noteChange();
}

void ArraysPage::offerNames()
{
    QStringList names;
    for (const auto& entry : files_.arrays())
        names.append(QString::fromStdString(entry.first));
    scriptPanel().setKnownNames(names);
}

void ArraysPage::showOutcome()
{
    const array::Outcome& outcome = *model_.outcome();
    answered_ = true;
    scriptPanel().showSuccess(outcome.sliders);
    kernels_->setSteps(outcome.steps);
    const Timings& times = outcome.timings;
    jobBar().showTimes(outcome.device, {{tr("compile"), times.compile},
                                        {tr("upload"), times.upload},
                                        {tr("compute"), times.compute},
                                        {tr("download"), times.download}});
}

void ArraysPage::showPresentation()
{
    result_->setPresentation(model_.presentation());
    if (!answered_)
        return;
    const array::Outcome& outcome = *model_.outcome();
    markDone(files_.problems() + toStringList(outcome.warnings),
             std::exchange(notes_, {}) + toStringList(outcome.notes));
}

void ArraysPage::chooseView(int view)
{
    result_->chooseView(static_cast<View>(view));
}

Figure ArraysPage::figure() const
{
    return result_->figure();
}

void ArraysPage::exportResult(const QString& path)
{
    if (model_.outcome())
        save(path, [path, outcome = model_.outcome()](const Progress& progress) {
            if (outcome->parts.empty())
                return toStringList(io::writeArray(path.toStdString(), outcome->value, progress));
            io::writeParts(path.toStdString(), outcome->parts, progress);
            return QStringList();
        });
}

void ArraysPage::exportResultWithDialog()
{
    if (!model_.outcome())
        return;
    QList<FileKind> kinds{{tr("NumPy array"), "npy"}, {tr("CSV table"), "csv"}, {tr("PNG image"), "png"}};
    if (!model_.outcome()->parts.empty()) // which only JSON holds
        kinds.clear();
    kinds.append({tr("JSON"), "json"});
    const QString path = askWhereToSave(this, tr("Export result"), QStringLiteral("result"), kinds);
    if (!path.isEmpty())
        exportResult(path);
}

} // namespace tessera::ui
