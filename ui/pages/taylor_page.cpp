#include "ui/pages/taylor_page.h"

#include "ui/models/strings.h"
#include "ui/pages/taylor_controls.h"
#include "ui/plots/plot_widget.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/number_table.h"
#include "ui/widgets/script_editor.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QSplitter>

namespace tessera::ui {

TaylorPage::TaylorPage(const PageContext& context, const QString& file)
    : model_(context.devices), controls_(new TaylorControls(context.devices)), plot_(new PlotWidget),
      table_(new NumberTable(coefficients_))
{
    addAction(tr("Export &table…"), QKeySequence::Save, this, &TaylorPage::exportTableWithDialog);
    auto* exporter = new QPushButton(tr("Export table…"));
    connect(exporter, &QPushButton::clicked, this, &TaylorPage::exportTableWithDialog);
    arrange(controls_, 46, createResults(), {exporter});

    connectModel();
    TaylorInputs inputs = taylorExamples().front().inputs;
    inputs.file = file.isEmpty() ? inputs.file : file;
    controls_->setInputs(inputs);
    TaylorPage::compute();
}

QLayout* TaylorPage::createResults()
{
    table_->setObjectName("coefficients");
    table_->setAccessibleName(tr("Coefficients"));
    connect(table_, &NumberTable::refused, this, &TaylorPage::note);
    connect(plot_, &PlotWidget::exportRequested, this, &Page::exportPlotWithDialog);

    auto* stack = new QSplitter(Qt::Vertical);
    stack->addWidget(plot_);
    stack->addWidget(table_);
    stack->setChildrenCollapsible(false);
    stack->setHandleWidth(10);
    stack->setSizes({600, 400});
    auto* column = new QVBoxLayout;
    column->addWidget(&banner());
    column->addLayout(veiled(stack), 1);
    return column;
}

void TaylorPage::connectModel()
{
    connect(controls_, &TaylorControls::edited, this, &TaylorPage::startAfterPause);
    connect(controls_, &TaylorControls::computeRequested, this, &TaylorPage::compute);
    connect(controls_, &TaylorControls::openRequested, this, &TaylorPage::openWithDialog);
    connect(controls_, &TaylorControls::exampleChosen, this, &TaylorPage::openInputs);

    connect(&model_, &TaylorModel::inputChanged, this,
            [this] { controls_->describeInput(model_.inputFile(), model_.input()->simplices); });
    connect(&model_, &TaylorModel::resultChanged, this, &TaylorPage::showResult);
    connect(&model_.runner(), &JobRunner::failed, this, &TaylorPage::showFailure);
    jobBar().follow(model_.runner());
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this] { showRow(true); });
}

void TaylorPage::start()
{
    stopPause();
    markUnfinished();
    model_.compute(controls_->inputs());
}

void TaylorPage::compute()
{
    stopPause();
    markUnfinished();
    model_.compute(controls_->inputs(), true);
}

Figure TaylorPage::figure() const
{
    return plot_->figure();
}

void TaylorPage::open(const QString& file)
{
    TaylorInputs inputs = controls_->inputs();
    inputs.file = file;
    inputs.table.clear();
    inputs.dimension = 0;
    openInputs(inputs);
}

void TaylorPage::openInputs(const TaylorInputs& inputs)
{
    controls_->setInputs(inputs);
    compute();
}

void TaylorPage::openWithDialog()
{
    const QString file =
        QFileDialog::getOpenFileName(this, tr("Open simplices"), {},
                                     tr("Simplices (*.csv *.tsv *.txt *.json *.npy *.obj *.stl *.ply *.off "
                                        "*.msh *.vtk *.node *.ele *.mesh);;All files (*)"));
    if (!file.isEmpty())
        open(file);
}

void TaylorPage::showResult()
{
    controls_->editor().markError(std::nullopt);
    const taylor::Report& report = result()->report;
    markDone(toStringList(report.warnings), toStringList(model_.input()->notes));
    jobBar().showTimings(report.device, report.timings);

    const int row = table_->currentIndex().row();
    coefficients_.setResult(result());
    if (!table_->currentIndex().isValid())
        table_->setCurrentIndex(coefficients_.index(row >= 0 && row < coefficients_.rowCount() ? row : 0, 0));
    showRow(false);
}

void TaylorPage::showFailure(const Failure& failure)
{
    // The messages name the terminal's options.
    const QString message =
        QString(failure.message).replace("--at", tr("“Point”")).replace("--dim", tr("“Dimension”"));
    controls_->editor().markError(failure.span, message);
    markFailed(message);
}

void TaylorPage::showRow(bool keepView)
{
    const int row = table_->currentIndex().row();
    if (result() && row >= 0 && std::cmp_less(row, result()->table.rows()))
        plot_->setData(sizeByDegree(result(), row), keepView);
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
    if (!result()->job.sum && result()->simplices->shape.dimension <= 3)
        kinds.append({tr("VTK mesh for ParaView"), "vtk"});
    const QString path = askWhereToSave(this, tr("Export table"), QStringLiteral("coefficients"), kinds);
    if (!path.isEmpty())
        exportTable(path);
}

} // namespace tessera::ui
