#include "ui/pages/taylor_page.h"

#include "ui/pages/taylor_controls.h"
#include "ui/plots/plot_widget.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/script_editor.h"
#include "ui/widgets/veil.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QGridLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QSplitter>
#include <QTableView>

namespace tessera::ui {

TaylorPage::TaylorPage(DeviceRegistry& devices, const QString& file, QWidget* parent)
    : QWidget(parent), model_(devices), controls_(new TaylorControls), banner_(new Banner),
      plot_(new PlotWidget), table_(new QTableView), jobBar_(new JobBar), veil_(new Veil)
{
    auto* save = new QPushButton(tr("Export table…"));
    connect(save, &QPushButton::clicked, this, &TaylorPage::exportTableWithDialog);
    auto* foot = new QHBoxLayout;
    foot->addWidget(jobBar_, 1);
    foot->addWidget(save);

    banner_->setObjectName("message");
    auto* right = new QWidget;
    auto* column = new QVBoxLayout(right);
    column->setContentsMargins({});
    column->addWidget(banner_);
    column->addLayout(createResults(), 1);
    column->addLayout(foot);

    auto* halves = new QSplitter;
    halves->addWidget(controls_);
    halves->addWidget(right);
    halves->setChildrenCollapsible(false);
    halves->setHandleWidth(14);
    halves->setStretchFactor(1, 1);
    halves->setSizes({46 * fontMetrics().averageCharWidth(), 1});
    auto* page = new QHBoxLayout(this);
    page->setContentsMargins(12, 10, 12, 10);
    page->addWidget(halves);

    connectModel();
    TaylorInputs inputs = taylorExamples().front().inputs;
    inputs.file = file.isEmpty() ? inputs.file : file;
    controls_->setInputs(inputs);
    compute();
    deviceSearch_.start([this, &devices](const Progress&) -> JobRunner::Delivery {
        return [this, found = devices.list()] { controls_->setDevices(found); };
    });
}

QLayout* TaylorPage::createResults()
{
    table_->setObjectName("coefficients");
    table_->setAccessibleName(tr("Coefficients"));
    table_->setModel(&coefficients_);
    table_->setAlternatingRowColors(true);
    table_->setWordWrap(false);
    table_->setTabKeyNavigation(false);
    table_->setCornerButtonEnabled(false);
    table_->setSelectionMode(QAbstractItemView::ContiguousSelection);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->horizontalHeader()->setDefaultSectionSize(
        fontMetrics().horizontalAdvance(QStringLiteral("-0.0008888888")) + 16);
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    table_->verticalHeader()->setMinimumWidth(5 * fontMetrics().averageCharWidth());
    // To draw a header as selected, Qt would ask about every cell of its row or column.
    for (QHeaderView* header : {table_->horizontalHeader(), table_->verticalHeader()}) {
        header->setHighlightSections(false);
        header->setSectionsClickable(false);
        header->setSelectionModel(new QItemSelectionModel(&coefficients_, header));
    }
    table_->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    QAction* copy = table_->addAction(tr("Copy"), QKeySequence::Copy, this, &TaylorPage::copySelection);
    copy->setShortcutContext(Qt::WidgetShortcut);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* stack = new QSplitter(Qt::Vertical);
    stack->addWidget(plot_);
    stack->addWidget(table_);
    stack->setChildrenCollapsible(false);
    stack->setHandleWidth(10);
    stack->setSizes({600, 400});
    auto* layers = new QGridLayout;
    layers->addWidget(stack, 0, 0);
    layers->addWidget(veil_, 0, 0);
    return layers;
}

void TaylorPage::connectModel()
{
    pause_.setSingleShot(true);
    pause_.setInterval(250);
    connect(&pause_, &QTimer::timeout, this, [this] { start(false); });
    connect(controls_, &TaylorControls::edited, &pause_, qOverload<>(&QTimer::start));
    connect(controls_, &TaylorControls::computeRequested, this, &TaylorPage::compute);
    connect(controls_, &TaylorControls::openRequested, this, &TaylorPage::openWithDialog);
    connect(controls_, &TaylorControls::exampleChosen, this, [this](const TaylorInputs& inputs) {
        controls_->setInputs(inputs);
        compute();
    });

    connect(&model_, &TaylorModel::inputChanged, this,
            [this] { controls_->describeInput(model_.inputFile(), model_.input()->simplices); });
    connect(&model_, &TaylorModel::resultChanged, this, &TaylorPage::showResult);
    connect(&model_.runner(), &JobRunner::failed, this, &TaylorPage::showFailure);
    connect(&saver_, &JobRunner::failed, this,
            [this](const Failure& f) { banner_->announce(Banner::Tone::Error, f.message); });
    jobBar_->follow(model_.runner());
    jobBar_->follow(saver_);
    connect(jobBar_, &JobBar::cancelled, this, [this] {
        veil_->setVisible(!failure_.isEmpty());
        banner_->announce(Banner::Tone::Note, tr("Cancelled."));
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this] { showRow(true); });
}

bool TaylorPage::busy()
{
    return pause_.isActive() || model_.runner().busy() || saver_.busy();
}

void TaylorPage::start(bool reread)
{
    pause_.stop();
    failure_ = tr("The job has not finished.");
    model_.compute(controls_->inputs(), reread);
}

void TaylorPage::compute()
{
    start(true);
}

void TaylorPage::open(const QString& file)
{
    TaylorInputs inputs = controls_->inputs();
    inputs.file = file;
    inputs.dimension = 0;
    controls_->setInputs(inputs);
    compute();
}

void TaylorPage::openWithDialog()
{
    const QString file = QFileDialog::getOpenFileName(
        this, tr("Open simplices"), {}, tr("Simplices (*.csv *.tsv *.txt *.json *.npy);;All files (*)"));
    if (!file.isEmpty())
        open(file);
}

void TaylorPage::showResult()
{
    failure_.clear();
    controls_->editor().markError(std::nullopt);
    veil_->setVisible(false);
    const taylor::Report& report = result()->report;
    QStringList lines;
    for (const auto* messages : {&report.warnings, &model_.input()->notes})
        for (const std::string& message : *messages)
            lines.append(QString::fromStdString(message));
    banner_->announce(report.warnings.empty() ? Banner::Tone::Note : Banner::Tone::Warning,
                      lines.join(u'\n'));
    jobBar_->showTimings(report.device, report.timings);

    const int row = table_->currentIndex().row();
    coefficients_.setResult(result());
    if (!table_->currentIndex().isValid())
        table_->setCurrentIndex(coefficients_.index(row >= 0 && row < coefficients_.rowCount() ? row : 0, 0));
    showRow(false);
}

void TaylorPage::showFailure(const Failure& failure)
{
    failure_ = failure.message;
    controls_->editor().markError(failure.span);
    // The messages name the terminal's options.
    banner_->announce(
        Banner::Tone::Error,
        QString(failure.message).replace("--at", tr("“Point”")).replace("--dim", tr("“Dimension”")));
    veil_->setVisible(true);
}

void TaylorPage::showRow(bool keepView)
{
    const int row = table_->currentIndex().row();
    if (result() && row >= 0 && std::cmp_less(row, result()->table.rows()))
        plot_->setData(sizeByDegree(result(), row), keepView);
}

void TaylorPage::copySelection()
{
    constexpr qint64 mostCells = 1'000'000;
    const QItemSelectionRange range = table_->selectionModel()->selection().value(0);
    if (!range.isValid())
        return;
    if (static_cast<qint64>(range.width()) * range.height() > mostCells)
        return banner_->announce(Banner::Tone::Note,
                                 tr("That is too much for the clipboard. Export the table instead."));
    QString text;
    for (int row = range.top(); row <= range.bottom(); ++row)
        for (int column = range.left(); column <= range.right(); ++column)
            text += coefficients_.index(row, column).data(CoefficientTable::exactRole).toString() +
                    (column < range.right() ? u'\t' : u'\n');
    QApplication::clipboard()->setText(text);
}

void TaylorPage::exportTable(const QString& path)
{
    if (!result())
        return;
    saver_.start([this, path, saved = result()](const Progress& progress) -> JobRunner::Delivery {
        saveTable(*saved, path.toStdString(), progress);
        return [this, path] { banner_->announce(Banner::Tone::Note, tr("Saved %1.").arg(path)); };
    });
}

void TaylorPage::exportTableWithDialog()
{
    if (!result())
        return;
    const QString path = askWhereToSave(this, tr("Export table"), QStringLiteral("coefficients"),
                                        {{tr("CSV table"), "csv"}, {tr("NumPy array"), "npy"}});
    if (!path.isEmpty())
        exportTable(path);
}

} // namespace tessera::ui
