#include "ui/pages/sparse/sparse_page.h"

#include "core/io/matrix/matrices.h"
#include "ui/common/banner.h"
#include "ui/common/dialogs.h"
#include "ui/common/file_extensions.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/strings.h"
#include "ui/common/table_dialog.h"
#include "ui/pages/sparse/sparse_controls.h"
#include "ui/pages/sparse/sparse_views.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>

namespace tessera::ui {
namespace {

QPushButton* buttonFor(QAction* action, const char* name)
{
    QPushButton* made = button(name, action->text().remove(u'&'));
    QObject::connect(made, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, made, &QWidget::setEnabled);
    return made;
}

QStringList factorFilesIn(const QDir& folder)
{
    QStringList files;
    for (const char* name : {"L.mtx", "U.mtx", "p.npy", "q.npy", "p.csv", "q.csv"})
        files.append(folder.filePath(name));
    return files;
}

} // namespace

SparsePage::SparsePage(const PageContext& context, const QString& file)
    : devices_(context.devices), model_(context.devices), controls_(new SparseControls(context.devices)),
      views_(new SparseViews),
      solutionExport_(addAction(tr("Export &solution…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this,
                                &SparsePage::exportSolutionWithDialog)),
      factorsExport_(addAction(tr("Export &factors…"), this, &SparsePage::exportFactorsWithDialog))
{
    addAction(tr("Export &matrix…"), this, &SparsePage::exportMatrixWithDialog);
    auto* column = new QVBoxLayout;
    column->addWidget(&banner());
    column->addLayout(veiled(views_), 1);
    arrange(controls_, 46, column,
            {buttonFor(solutionExport_, "exportSolution"), buttonFor(factorsExport_, "exportFactors")});

    connect(controls_, &SparseControls::edited, this, &SparsePage::startAfterPause);
    connect(controls_, &SparseControls::chosen, this, &SparsePage::start);
    connect(controls_, &SparseControls::aboutToReplace, this, &Page::aboutToReplace);
    connect(controls_, &SparseControls::computeRequested, this, &SparsePage::compute);
    connect(controls_, &SparseControls::openRequested, this, &SparsePage::openWithDialog);
    connect(views_, &SparseViews::chosen, this,
            [this](SparseView view) { chooseView(static_cast<int>(view)); });
    connect(views_, &SparseViews::exportRequested, this, &Page::exportPlotWithDialog);
    connect(&model_, &SparseModel::resultsChanged, this, &SparsePage::showResults);
    connect(&model_.runner(), &JobRunner::failed, this, [this](const Failure& failure) {
        markFailed(failure.message);
        offerMatrixChoices(failure.message);
    });
    jobBar().follow(model_.runner());

    if (file.isEmpty())
        SparsePage::start();
    else
        SparsePage::open(file);
}

void SparsePage::start()
{
    stopPause();
    model_.setInputs(controls_->inputs());
    showResults();
}

void SparsePage::compute()
{
    stopPause();
    model_.setInputs(controls_->inputs(), true);
    showResults();
}

void SparsePage::setInputs(const SparseInputs& inputs)
{
    controls_->setInputs(inputs);
    start();
}

void SparsePage::chooseView(int view)
{
    SparseInputs inputs = controls_->inputs();
    inputs.view = static_cast<SparseView>(view);
    setInputs(inputs);
}

void SparsePage::open(const QString& file)
{
    SparseInputs inputs = controls_->inputs();
    inputs.matrix.kind = MatrixSource::Kind::File;
    inputs.matrix.file = file;
    inputs.matrix.reading = {};
    inputs.view = SparseView::Matrix;
    controls_->setInputs(inputs);
    SparsePage::compute();
}

void SparsePage::openWithDialog()
{
    chooseAndOpen(tr("Open a matrix"), fileFilter(tr("Matrices"), matrixExtensions() << ".[rcpi][ushzr]a"));
}

QJsonObject SparsePage::state(const QDir& folder) const
{
    return sparseState(controls_->inputs(), folder);
}

void SparsePage::restore(const QJsonObject& state, const QDir& folder)
{
    setInputs(storedSparseInputs(state, folder));
}

QStringList SparsePage::command() const
{
    const SparseInputs inputs = controls_->inputs();
    const bool current = model_.matrixIsCurrent() && model_.inputs().matrix == inputs.matrix;
    return solveWords(inputs, current ? &model_.results().matrix->a : nullptr);
}

QList<QWidget*> SparsePage::stageParts()
{
    return {views_};
}

Figure SparsePage::figure() const
{
    return views_->figure();
}

void SparsePage::showResults()
{
    const SparseModel::Results& results = model_.results();
    views_->display(results, model_.inputs().view);
    controls_->showFacts(results);
    solutionExport_->setEnabled(results.system != nullptr);
    factorsExport_->setEnabled(results.system && results.system->a.isSquare());
    if (results.system) {
        const sparse::Phases& phases = results.system->phases;
        jobBar().showTimes({results.system->solution.device, {}},
                           {{tr("read"), results.matrix->secondsReading},
                            {tr("analyse"), phases.analyse},
                            {tr("factor"), phases.factor + phases.refactor},
                            {tr("solve"), phases.solve},
                            {tr("check"), phases.check}});
    } else if (results.matrix) {
        jobBar().showTimes({"cpu", {}}, {{tr("read"), results.matrix->secondsReading}});
    }
    showState();
}

void SparsePage::showState()
{
    const SparseModel::Results& results = model_.results();
    const SparseView view = model_.inputs().view;
    if (!model_.finished()) {
        if (model_.matrixIsCurrent() && !results.system && results.whyUnsolved.isEmpty())
            markDone({}, results.matrix->notes); // the picture need not wait for the solver
        return markUnfinished();
    }
    if (!results.system) {
        if (view == SparseView::Matrix) { // the picture is right all the same
            markDone();
            banner().announce(Banner::Tone::Error,
                              (QStringList{results.whyUnsolved} + results.matrix->notes).join(u'\n'));
        } else {
            markFailed(results.whyUnsolved);
        }
        return offerRightHandSideChoices();
    }
    QStringList warnings = toStringList(results.system->solution.warnings);
    QStringList notes = results.matrix->notes + results.system->notes;
    if (view == SparseView::Orderings && results.orderings)
        notes += results.orderings->notes;
    if (view == SparseView::Times)
        warnings += results.comparison->warnings;
    if (view == SparseView::Run) {
        warnings += results.run->warnings;
        if (const RunSettings& run = model_.inputs().run;
            run.kind == RunSettings::Kind::Files && run.files.isEmpty())
            notes.append(tr("Choose the files to refactor, at the left."));
    }
    markDone(warnings, notes);
}

void SparsePage::offerMatrixChoices(const QString& message)
{
    offerTableChoices(
        banner(), message, {model_.inputs().matrix.reading},
        [source = model_.inputs().matrix](const TableChoice& choice, const Progress& progress) {
            MatrixSource settled = source;
            settled.reading = choice.reading;
            return previewOf(matrixFrom(settled, progress).matrix);
        },
        [this](const TableChoice& choice) {
            emit aboutToReplace();
            SparseInputs inputs = controls_->inputs();
            inputs.matrix.reading = choice.reading;
            setInputs(inputs);
        });
}

void SparsePage::offerRightHandSideChoices()
{
    offerTableChoices(
        banner(), model_.results().whyUnsolved, {model_.inputs().rightHandSideReading},
        [file = model_.inputs().rightHandSide.toStdString()](const TableChoice& choice,
                                                             const Progress& progress) {
            return previewOf(io::readRightHandSide(file, progress, choice.reading.options()).array);
        },
        [this](const TableChoice& choice) {
            emit aboutToReplace();
            SparseInputs inputs = controls_->inputs();
            inputs.rightHandSideReading = choice.reading;
            setInputs(inputs);
        });
}

void SparsePage::exportSolution(const QString& path)
{
    if (const auto& system = model_.results().system)
        save(path, [path, x = system->solution.x](const Progress& progress) {
            io::writeDense(path.toStdString(), x, progress);
            return QStringList();
        });
}

void SparsePage::exportFactors(const QString& folder)
{
    for (const QString& file : factorFilesIn(folder))
        if (!mayWrite(file))
            return;
    if (const SparseModel::Results& results = model_.results();
        results.system && results.system->a.isSquare())
        save(folder, [folder, results, &devices = devices_](const Progress& progress) {
            io::writeFactors(folder.toStdString(),
                             results.factors ? results.factors->factors
                                             : factorsOf(*results.system, devices, progress),
                             progress);
            return QStringList{tr("It holds L, U, p and q, with (L U)[i, j] = A[p[i], q[j]].")};
        });
}

void SparsePage::exportMatrixWithDialog()
{
    const auto shown = model_.results().matrix;
    if (!shown)
        return;
    const QString path = askWhereToSave(this, tr("Export matrix"), QStringLiteral("matrix"),
                                        {{tr("Matrix Market"), "mtx"}, {tr("CSV of triplets"), "csv"}});
    if (!path.isEmpty())
        save(path, [path, shown](const Progress& progress) {
            io::writeMatrix(path.toStdString(), shown->a, progress);
            return QStringList();
        });
}

void SparsePage::exportSolutionWithDialog()
{
    const QString path =
        askWhereToSave(this, tr("Export solution"), QStringLiteral("solution"),
                       {{tr("CSV table"), "csv"}, {tr("NumPy array"), "npy"}, {tr("Matrix Market"), "mtx"}});
    if (!path.isEmpty())
        exportSolution(path);
}

void SparsePage::exportFactorsWithDialog()
{
    const QString folder = QFileDialog::getExistingDirectory(this, tr("Export L, U, p and q into a folder"));
    if (!folder.isEmpty() && askToReplace(this, factorFilesIn(folder)))
        exportFactors(folder);
}

} // namespace tessera::ui
