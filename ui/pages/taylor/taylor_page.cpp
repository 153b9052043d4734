#include "ui/pages/taylor/taylor_page.h"

#include "core/base/files.h"
#include "ui/common/banner.h"
#include "ui/common/dial_panel.h"
#include "ui/common/dialogs.h"
#include "ui/common/file_extensions.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/number_table.h"
#include "ui/common/plane_chooser.h"
#include "ui/common/script_editor.h"
#include "ui/common/strings.h"
#include "ui/common/table_dialog.h"
#include "ui/pages/taylor/simplex_view.h"
#include "ui/pages/taylor/taylor_controls.h"
#include "ui/pages/taylor/taylor_pictures.h"
#include "ui/pages/taylor/taylor_views.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QSplitter>

namespace tessera::ui {

TaylorPage::TaylorPage(const PageContext& context, const QString& file)
    : devices_(context.devices), model_(context.devices), previous_(taylorExamples().front().inputs),
      controls_(new TaylorControls(context.devices)), views_(new TaylorViews(context.devices)),
      simplexTitle_(heading(tr("Simplex"))),
      plane_(new PlaneChooser("plane", tr("Plane of the drawing"), tr("Axes %1, %2"))),
      putBack_(button("putBack", tr("Reset"), tr("Put back every vertex that was moved"))),
      simplex_(new SimplexView), dials_(new DialPanel(simplex_, [this] { return model_.runner().busy(); })),
      table_(new NumberTable(coefficients_))
{
    createActions();
    auto* exporter = new QPushButton(tr("Export table…"));
    connect(exporter, &QPushButton::clicked, this, &TaylorPage::exportTableWithDialog);
    arrange(controls_, 46, createResults(), {exporter});

    connectControls();
    connectModel();
    TaylorInputs inputs = taylorExamples().front().inputs;
    inputs.file = file.isEmpty() ? inputs.file : file;
    controls_->setInputs(inputs);
    TaylorPage::compute();
}

void TaylorPage::createActions()
{
    addAction(tr("Paste s&implices"), this, &TaylorPage::paste);
    addAction(tr("&Random simplices…"), this, &TaylorPage::generate);
    addAction(tr("Back to the pre&vious simplices"), this, [this] { useSimplices(TaylorInputs(previous_)); });
    addAction(tr("Save si&mplices…"), this, [this] {
        saveSimplices(askWhereToSave(this, tr("Save simplices"), QStringLiteral("simplices"),
                                     {{tr("CSV table"), "csv"}}));
    });
    addAction(tr("Export &table…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this,
              &TaylorPage::exportTableWithDialog);
}

QWidget* TaylorPage::createSimplexPane()
{
    simplexTitle_->setTextFormat(Qt::PlainText);
    simplexTitle_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    putBack_->setEnabled(false);
    auto* top = new QHBoxLayout;
    top->addWidget(simplexTitle_, 1);
    top->addWidget(plane_);
    top->addWidget(putBack_);
    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->addLayout(top);
    column->addWidget(simplex_, 1);
    return pane;
}

QWidget* TaylorPage::createDialPane()
{
    QLabel* title = heading(tr("Sliders"));
    title->setMinimumHeight(putBack_->sizeHint().height());
    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->addWidget(title);
    column->addWidget(dials_, 1);
    return pane;
}

QLayout* TaylorPage::createResults()
{
    table_->setObjectName("coefficients");
    table_->setAccessibleName(tr("Coefficients"));
    const int line = fontMetrics().height();
    auto* lower = new QSplitter;
    lower->addWidget(createSimplexPane());
    lower->addWidget(createDialPane());
    lower->addWidget(table_);
    lower->setStretchFactor(2, 1);
    lower->setSizes({19 * line, 18 * line, 1});
    auto* stack = new QSplitter(Qt::Vertical);
    stack->addWidget(views_);
    stack->addWidget(lower);
    stack->setStretchFactor(0, 1); // so a message does not move what is being dragged
    stack->setSizes({1, 18 * line});
    for (QSplitter* splitter : {lower, stack}) {
        splitter->setChildrenCollapsible(false);
        splitter->setHandleWidth(3 * line / 4);
    }
    auto* column = new QVBoxLayout;
    column->addWidget(&banner());
    column->addLayout(veiled(stack), 1);
    return column;
}

void TaylorPage::connectControls()
{
    connect(controls_, &TaylorControls::edited, this, [this] {
        showDials();
        startAfterPause();
    });
    connect(controls_, &TaylorControls::computeRequested, this, &TaylorPage::compute);
    connect(controls_, &TaylorControls::openRequested, this, &TaylorPage::openWithDialog);
    connect(controls_, &TaylorControls::pasteRequested, this, &TaylorPage::paste);
    connect(controls_, &TaylorControls::randomRequested, this, &TaylorPage::generate);
    connect(controls_, &TaylorControls::exampleChosen, this, &TaylorPage::openInputs);

    connect(dials_, &DialPanel::turned, this, [this](const QString& name, double value) {
        TaylorInputs inputs = controls_->inputs();
        try {
            turnDial(inputs, model_.input()->simplices.shape.dimension, name, value);
            controls_->setInputs(inputs);
        } catch (const InputError&) {
            dials_->stopPlaying(); // the job reports what cannot be read
        }
        adjust();
    });
    connect(simplex_, &SimplexView::moved, this, [this] { moveVertices(simplex_->moves()); });
    connect(simplex_, &SimplexView::picked, this, &TaylorPage::selectSimplex);
    connect(plane_, &QComboBox::currentIndexChanged, this, [this] { simplex_->setPlane(plane_->plane()); });
    connect(putBack_, &QPushButton::clicked, this, [this] {
        simplex_->setSimplices(model_.simplices(), {});
        moveVertices({});
    });

    connect(table_, &NumberTable::refused, this, &TaylorPage::note);
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, &TaylorPage::selectCell);
    connect(views_, &TaylorViews::exportRequested, this, &Page::exportPlotWithDialog);
    connect(views_, &TaylorViews::saveKernelRequested, this, [this] {
        const QString dialect = views_->dialect();
        saveKernel(askWhereToSave(this, tr("Save kernel"), QStringLiteral("kernel"),
                                  {{tr("Source file"), dialect == "cuda"   ? "cu"
                                                       : dialect == "llvm" ? "ll"
                                                                           : "cl"}}));
    });
}

void TaylorPage::connectModel()
{
    connect(&model_, &TaylorModel::inputChanged, this, &TaylorPage::showInput);
    connect(&model_, &TaylorModel::shownChanged, this, &TaylorPage::showTable);
    connect(&model_, &TaylorModel::resultChanged, this, &TaylorPage::showResult);
    connect(&model_.runner(), &JobRunner::failed, this, &TaylorPage::showFailure);
    jobBar().follow(model_.runner());
    jobBar().follow(views_->runner());
    connect(&jobBar(), &JobBar::cancelled, dials_, &DialPanel::stopPlaying);
}

QList<QWidget*> TaylorPage::stageParts()
{
    return {views_, dials_};
}

void TaylorPage::start()
{
    plotStyles().setHolding(false);
    stopPause();
    markUnfinished();
    model_.compute(controls_->inputs());
}

void TaylorPage::compute()
{
    plotStyles().setHolding(false);
    stopPause();
    markUnfinished();
    model_.compute(controls_->inputs(), true);
}

void TaylorPage::adjust()
{
    plotStyles().setHolding(true);
    stopPause();
    markUnfinished();
    model_.adjust(controls_->inputs());
}

void TaylorPage::openInputs(const TaylorInputs& inputs)
{
    emit aboutToReplace();
    if (const TaylorInputs present = controls_->inputs(); model_.hasRead(present))
        previous_ = present;
    restoring_.reset();
    dials_->stopPlaying();
    controls_->setInputs(inputs);
    compute();
}

void TaylorPage::useSimplices(const TaylorInputs& source)
{
    openInputs(controls_->inputs().withSource(source));
}

void TaylorPage::open(const QString& file)
{
    useSimplices({.file = file});
}

void TaylorPage::openWithDialog()
{
    chooseAndOpen(tr("Open simplices"), fileFilter(tr("Simplices"), simplexExtensions()));
}

void TaylorPage::paste()
{
    const QString text = QGuiApplication::clipboard()->text();
    if (text.trimmed().isEmpty())
        return note(tr("The clipboard holds no text. Copy the cells of a table of simplices first."));
    useSimplices({.file = tr("Pasted text"), .table = text});
}

void TaylorPage::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Paste))
        paste();
    else
        Page::keyPressEvent(event);
}

void TaylorPage::generate()
{
    if (const std::optional<RandomBatch> batch = controls_->askForRandomBatch())
        useSimplices({.file = tr("Random, from seed %1").arg(batch->seed), .random = *batch});
}

void TaylorPage::moveVertices(const Moves& moves)
{
    TaylorInputs inputs = controls_->inputs();
    if (!model_.hasRead(inputs)) // the drawing is of earlier simplices
        return;
    inputs.moves = moves;
    controls_->setInputs(inputs);
    putBack_->setEnabled(!moves.empty());
    adjust();
}

void TaylorPage::selectCell(const QModelIndex& cell)
{
    if (!cell.isValid())
        return;
    // A smaller table shows its last column or component in place of the chosen one, which is kept.
    const TaylorResult& shown = *model_.shown();
    const auto each = static_cast<int>(shown.rowsEach());
    if (cell.column() != std::min(column_, coefficients_.columnCount() - 1))
        column_ = cell.column();
    if (cell.row() % each != std::min(component_, each - 1))
        component_ = cell.row() % each;

    // The row of a group selects its first simplex, unless one of them is selected.
    const std::size_t item = cell.row() / each;
    const std::vector<std::uint32_t>& groups = shown.report.groupOf;
    if (shown.itemOf(simplex_->selected()) == item)
        selectSimplex(simplex_->selected());
    else
        selectSimplex(groups.empty() ? item : std::ranges::find(groups, item) - groups.begin());
}

void TaylorPage::selectSimplex(std::size_t index)
{
    simplex_->select(index);
    index = simplex_->selected();
    simplexTitle_->setText(
        tr("Simplex %1").arg(QString::fromStdString(model_.input()->simplices.label(index))));
    model_.setFocus(index);
    showViews();
}

void TaylorPage::showInput()
{
    const SimplexSet& simplices = model_.input()->simplices;
    const Moves moves = controls_->inputs().moves;
    controls_->describeInput(model_.inputFile(), simplices);
    putBack_->setEnabled(!moves.empty());
    simplex_->setSimplices(model_.simplices(), moves);
    plane_->setDimension(simplices.shape.dimension);
    simplex_->setPlane(plane_->plane());
    if (const std::optional<QJsonObject> state = std::exchange(restoring_, std::nullopt))
        restoreSelection(*state);
    else
        selectSimplex(simplex_->selected());
    showDials();
}

void TaylorPage::restoreSelection(const QJsonObject& state)
{
    plane_->setCurrentIndex(std::max(0, std::min(state["plane"].toInt(), plane_->count() - 1)));
    column_ = std::max(0, state["column"].toInt());
    component_ = std::max(0, state["view"]["component"].toInt());
    selectSimplex(std::max(0, state["simplex"].toInt()));
}

void TaylorPage::showDials()
{
    try {
        if (model_.input())
            dials_->setDials(dialsOf(controls_->inputs(), model_.input()->simplices.shape.dimension));
    } catch (const InputError&) {
        dials_->stopPlaying(); // something is half typed
    }
}

void TaylorPage::showTable()
{
    coefficients_.setResult(model_.shown());
    if (model_.shown() && model_.shown()->isPreview()) {
        // While a slider moves, a note that came and went would make the plot jump.
        const bool adjusted =
            result() && result()->source == model_.shown()->source &&
            result()->job.expansion.formula.text == model_.shown()->job.expansion.formula.text;
        markDone({}, adjusted ? notesOnResult() : QStringList());
        markUnfinished();
    }
    showViews();
}

// While the table is still that of earlier simplices, its cell stays where it is.
void TaylorPage::showViews()
{
    const SharedResult& shown = model_.shown();
    if (!shown)
        return views_->display(shown, 0, 0);
    if (shown->source == model_.simplices()) {
        const std::size_t each = shown->rowsEach();
        const std::size_t row =
            shown->itemOf(simplex_->selected()) * each + std::min<std::size_t>(component_, each - 1);
        const QModelIndex cell = coefficients_.index(static_cast<int>(std::min<std::size_t>(row, INT_MAX)),
                                                     std::min(column_, coefficients_.columnCount() - 1));
        if (cell.isValid() && cell != table_->currentIndex())
            return table_->setCurrentIndex(cell); // which comes back here
    }
    views_->display(shown, std::max(0, table_->currentIndex().row()),
                    std::max(0, table_->currentIndex().column()));
}

QStringList TaylorPage::notesOnResult() const
{
    QStringList notes = toStringList(model_.input()->notes) + toStringList(result()->report.notes);
    if (result()->report.redone > 0)
        notes.last() += tr(" The table marks them with *.");
    return notes;
}

void TaylorPage::showResult()
{
    controls_->editor().markError(std::nullopt);
    const taylor::Report& report = result()->report;
    markDone(toStringList(report.warnings), notesOnResult());
    if (model_.runner().behind())
        markUnfinished();
    jobBar().showTimings(report.device, report.timings);
}

void TaylorPage::showFailure(const Failure& failure)
{
    // The messages name the terminal's options.
    const QString message =
        QString(failure.message).replace("`at`", tr("“Point”")).replace("`dim`", tr("“Dimension”"));
    controls_->editor().markError(failure.span, message);
    markFailed(message);
    const TaylorInputs inputs = controls_->inputs();
    const auto readAs = [inputs](const TableChoice& choice) {
        TaylorInputs settled = inputs;
        settled.reading = choice.reading;
        settled.dimension = choice.dimension;
        return settled;
    };
    offerTableChoices(
        banner(), failure.message, {inputs.reading, inputs.dimension},
        [readAs](const TableChoice& choice, const Progress& progress) {
            return previewOf(loadSimplices(readAs(choice), progress).simplices);
        },
        [this, readAs](const TableChoice& choice) { useSimplices(readAs(choice)); });
}

void TaylorPage::chooseView(int view)
{
    views_->chooseView(static_cast<TaylorView>(view));
}

PlotWidget& TaylorPage::plot() const
{
    return views_->plot();
}

Figure TaylorPage::figure() const
{
    return views_->figure();
}

QJsonObject TaylorPage::state(const QDir& folder) const
{
    QJsonObject state = toJson(controls_->inputs(), folder);
    QJsonObject view = views_->state();
    if (const int component = restoring_ ? restoring_->value("view")["component"].toInt() : component_;
        component > 0)
        view["component"] = component;
    state["view"] = view;
    state["simplex"] =
        restoring_ ? restoring_->value("simplex").toInt() : static_cast<int>(simplex_->selected());
    state["column"] = restoring_ ? restoring_->value("column").toInt() : column_;
    state["plane"] = restoring_ ? restoring_->value("plane").toInt() : std::max(0, plane_->currentIndex());
    return state;
}

void TaylorPage::restore(const QJsonObject& state, const QDir& folder)
{
    const TaylorInputs inputs = taylorInputsFrom(state, folder);
    const TaylorInputs before = controls_->inputs();
    dials_->stopPlaying();
    controls_->setDevice(inputs.device, inputs.precision);
    controls_->setInputs(inputs);
    views_->restore(state["view"].toObject());
    if (!model_.hasRead(inputs) || !inputs.sameSource(before)) {
        restoring_ = state;
        return compute();
    }
    restoring_.reset();
    putBack_->setEnabled(!inputs.moves.empty());
    simplex_->setMoves(inputs.moves);
    restoreSelection(state);
    showDials();
    if (inputs != before)
        start();
}

QStringList TaylorPage::command() const
{
    const TaylorInputs inputs = controls_->inputs();
    if (!model_.hasRead(inputs))
        throw InputError("the simplices have not been read", "Wait for them, or open others.");
    QStringList words = taylorCommand(inputs, model_.input()->simplices);
    if (views_->view() == TaylorView::Kernel)
        words << "--emit" << views_->dialect();
    return words;
}

void TaylorPage::saveSimplices(const QString& path)
{
    if (path.isEmpty() || !model_.input())
        return;
    save(path, [path, simplices = model_.simplices(), moves = simplex_->moves()](const Progress& progress) {
        saveSimplexTable(*simplices, moves, path.toStdString(), progress);
        return QStringList();
    });
}

void TaylorPage::saveKernel(const QString& path)
{
    if (path.isEmpty() || !result())
        return;
    save(path, [path, &devices = devices_, saved = result(),
                dialect = views_->dialect()](const Progress& progress) {
        writeFile(path.toStdString(), kernelText(*saved, dialect.toStdString(), devices, progress));
        return QStringList();
    });
}

void TaylorPage::exportTable(const QString& path)
{
    if (!result())
        return;
    save(path, [path, saved = result()](const Progress& progress) {
        saveTable(*saved, path.toStdString(), progress);
        return QStringList();
    });
}

void TaylorPage::exportTableWithDialog()
{
    if (!result())
        return;
    QList<FileKind> kinds{{tr("CSV table"), "csv"}, {tr("NumPy array"), "npy"}};
    if (!result()->addsRows() && result()->rowsEach() == 1 && result()->simplices->shape.dimension <= 3)
        kinds.append({tr("VTK mesh for ParaView"), "vtk"});
    const QString path = askWhereToSave(this, tr("Export table"), QStringLiteral("coefficients"), kinds);
    if (!path.isEmpty())
        exportTable(path);
}

} // namespace tessera::ui
