#include "ui/pages/taylor/taylor_views.h"

#include "ui/common/forms.h"
#include "ui/common/plane_chooser.h"
#include "ui/common/script_editor.h"
#include "ui/common/text_change.h"
#include "ui/common/view_buttons.h"
#include "ui/common/workspace.h"
#include "ui/pages/taylor/taylor_pictures.h"
#include "ui/plots/plot_widget.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QCheckBox>
#include <QJsonObject>
#include <QLineEdit>
#include <QScrollBar>
#include <QStackedWidget>

namespace tessera::ui {
namespace {

QWidget* optionRow(std::initializer_list<QWidget*> widgets)
{
    auto* options = new QWidget;
    auto* row = new QHBoxLayout(options);
    row->setContentsMargins({});
    row->addStretch();
    for (QWidget* widget : widgets)
        row->addWidget(widget);
    return options;
}

// An editor takes too long to lay out more.
QString headOfKernel(const std::string& text)
{
    constexpr qsizetype mostLines = 1500;
    const QString whole = QString::fromStdString(text);
    const qsizetype lines = whole.count('\n');
    return lines <= mostLines
               ? whole
               : whole.section('\n', 0, mostLines - 1) +
                     TaylorViews::tr("\n\n… and %1 more lines, which “Save kernel…” writes too.")
                         .arg(lines - mostLines);
}

} // namespace

QStringList taylorViewNames()
{
    return {"degrees", "heatmap", "batch", "direction", "kernel"};
}

TaylorViews::TaylorViews(DeviceRegistry& devices)
    : devices_(devices), buttons_(new QButtonGroup(this)), options_(new QStackedWidget),
      variables_(new PlaneChooser("variables", tr("Variables of the heat map"), tr("u[%1] and u[%2]"))),
      signs_(named<QCheckBox>("signs", tr("Show the coefficients themselves, and not their logarithms"))),
      histogram_(named<QCheckBox>("histogram")),
      direction_(named<QLineEdit>("along", tr("A vector, such as 1, 0 or cos(1), sin(1)"))),
      distance_(named<QLineEdit>("distance", tr("How far to go to either side of the point"))),
      dialect_(named<QComboBox>("dialect")), panes_(new QStackedWidget), words_(plainLabel("words")),
      plot_(new PlotWidget), errors_(new PlotWidget), exported_(plot_),
      kernel_(named<QPlainTextEdit>("kernelText"))
{
    const QStringList titles{tr("By degree"), tr("Heat map"), tr("Batch"), tr("Direction"), tr("Kernel")};
    QHBoxLayout* top =
        viewButtons(*buttons_, taylorViewNames(), titles, fontMetrics().horizontalAdvance(titles[0]) + 20);
    chooseView(TaylorView::Degrees);
    top->addSpacing(sectionGap);
    top->addWidget(createOptions(), 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(keepBackstage(widgetOf(top)));
    column->addWidget(createPanes(), 1);
    connectOptions();
}

QWidget* TaylorViews::createOptions()
{
    signs_->setText(tr("Signed values"));
    histogram_->setText(tr("Histogram"));
    direction_->setPlaceholderText(tr("The diagonal"));
    distance_->setText(QStringLiteral("1"));
    for (const auto& [title, dialect] :
         {std::pair("CUDA C++", "cuda"), {"OpenCL C", "opencl"}, {"LLVM IR", "llvm"}})
        dialect_->addItem(title, dialect);
    dialect_->setAccessibleName(tr("Dialect"));
    QPushButton* save = button("saveKernel", tr("Save kernel…"));
    connect(save, &QPushButton::clicked, this, &TaylorViews::saveKernelRequested);
    auto* hint = new QLabel(tr("The table's column picks the coefficient"));
    hint->setForegroundRole(QPalette::PlaceholderText);

    options_->addWidget(optionRow({}));
    options_->addWidget(optionRow({variables_, signs_}));
    options_->addWidget(optionRow({hint, histogram_}));
    options_->addWidget(optionRow(
        {labelFor(direction_, tr("Along")), direction_, labelFor(distance_, tr("Distance")), distance_}));
    options_->addWidget(optionRow({dialect_, save}));
    options_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    return options_;
}

QWidget* TaylorViews::createPanes()
{
    words_->setAlignment(Qt::AlignCenter);
    words_->setFrameShape(QFrame::StyledPanel);
    words_->setBackgroundRole(QPalette::Base);
    words_->setAutoFillBackground(true);
    words_->setText(tr("There is no result yet."));
    kernel_->setAccessibleName(tr("Kernel text"));
    kernel_->setFont(codeFont());
    kernel_->setLineWrapMode(QPlainTextEdit::NoWrap);
    kernel_->setReadOnly(true);
    kernel_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    errors_->setObjectName("errors");
    errors_->setSubject("direction/errors");
    errors_->hide();

    auto* plots = new QWidget;
    auto* row = new QHBoxLayout(plots);
    row->setContentsMargins({});
    for (PlotWidget* each : {plot_, errors_}) {
        row->addWidget(each, 1);
        connect(each, &PlotWidget::exportRequested, this, [this, each] {
            exported_ = each;
            emit exportRequested();
            exported_ = plot_;
        });
    }
    for (QWidget* pane : std::initializer_list<QWidget*>{words_, plots, kernel_})
        panes_->addWidget(pane);
    return panes_;
}

void TaylorViews::connectOptions()
{
    const auto anew = [this] { redraw(false); };
    connect(buttons_, &QButtonGroup::idToggled, this, [this](int view, bool chosen) {
        if (!chosen)
            return;
        options_->setCurrentIndex(view);
        drawer_.cancel();
        redraw(false);
    });
    for (QComboBox* box : std::initializer_list<QComboBox*>{variables_, dialect_})
        connect(box, &QComboBox::currentIndexChanged, this, anew);
    connect(variables_, &QComboBox::currentIndexChanged, this, [this] { wantedPlane_ = -1; });
    for (QCheckBox* box : {signs_, histogram_})
        connect(box, &QCheckBox::toggled, this, anew);
    for (QLineEdit* line : {direction_, distance_})
        connect(line, &QLineEdit::textChanged, this, anew);
    connect(&drawer_, &JobRunner::failed, this,
            [this](const Failure& failure) { showObstacle(failure.message); });
}

TaylorView TaylorViews::view() const
{
    return static_cast<TaylorView>(buttons_->checkedId());
}

void TaylorViews::chooseView(TaylorView view)
{
    buttons_->button(static_cast<int>(view))->setChecked(true);
}

QString TaylorViews::dialect() const
{
    return dialect_->currentData().toString();
}

void TaylorViews::display(const SharedResult& result, std::size_t row, std::size_t column)
{
    const bool sameGround =
        result_ && result && result_->source == result->source &&
        result_->job.expansion.formula.text == result->job.expansion.formula.text &&
        result_->job.expansion.gradient == result->job.expansion.gradient &&
        (view() != TaylorView::Batch || (column == column_ && result_->job.group == result->job.group &&
                                         row % result->rowsEach() == row_ % result_->rowsEach()));
    const bool fresh = std::exchange(result_, result) != result;
    row_ = row;
    column_ = column;
    if (result && fresh) {
        const QSignalBlocker quiet(variables_);
        variables_->setDimension(result->source->shape.dimension);
        if (const int plane = std::exchange(wantedPlane_, -1); plane >= 0 && plane < variables_->count())
            variables_->setCurrentIndex(plane);
    }
    redraw(sameGround);
}

void TaylorViews::redraw(bool keepView)
{
    if (!result_)
        return showObstacle(tr("There is no result yet."));
    // A preview is no picture of the batch, and has another kernel.
    if (!result_->holds(row_) ||
        (result_->isPreview() && (view() == TaylorView::Batch || view() == TaylorView::Kernel))) {
        if (drawn_ != view())
            showObstacle(tr("Computing…"));
        return;
    }
    try {
        const std::size_t row = row_ - result_->firstRow;
        if (view() == TaylorView::Degrees)
            showPlot(sizeByDegree(result_, row), keepView);
        else if (view() == TaylorView::HeatMap)
            showPlot(exponentMap(result_, row, variables_->plane(), signs_->isChecked()), keepView);
        else
            drawer_.follow(drawing(keepView));
    } catch (const Error& error) {
        showObstacle(QString::fromStdString(describe(error)));
    }
}

JobRunner::Job TaylorViews::drawing(bool keepView)
{
    using Delivery = JobRunner::Delivery;
    const std::size_t row = row_ - result_->firstRow;
    if (view() == TaylorView::Kernel)
        return
            [this, result = result_, chosen = dialect().toStdString()](const Progress& progress) -> Delivery {
                return [this, text = headOfKernel(kernelText(*result, chosen, devices_, progress))] {
                    showKernel(text);
                };
            };
    if (view() == TaylorView::Batch)
        return [this, result = result_, row, column = column_, keepView,
                counts = histogram_->isChecked()](const Progress& progress) -> Delivery {
            return [this, keepView,
                    plot = counts ? batchHistogram(result, row, column, devices_, progress)
                                  : acrossBatch(result, row, column)] { showPlot(plot, keepView); };
        };
    return [this, result = result_, row, keepView, direction = direction_->text(),
            distance = distance_->text()](const Progress& progress) -> Delivery {
        return
            [this, keepView, plots = alongDirection(result, row, direction, distance, devices_, progress)] {
                errors_->setData(plots.errors, keepView);
                showPlot(plots.curves, keepView);
            };
    };
}

void TaylorViews::showPlot(PlotData plot, bool keepView)
{
    const bool otherForm = (view() == TaylorView::HeatMap && signs_->isChecked()) ||
                           (view() == TaylorView::Batch && histogram_->isChecked());
    plot_->setSubject(taylorViewNames()[static_cast<int>(view())] + (otherForm ? "/other" : ""));
    plot_->setData(std::move(plot), keepView && drawn_ == view());
    errors_->setVisible(view() == TaylorView::Direction);
    panes_->setCurrentWidget(plot_->parentWidget());
    drawn_ = view();
}

// The text keeps its scroll position while a slider changes its tables.
void TaylorViews::showKernel(const QString& text)
{
    const int position = kernel_->verticalScrollBar()->value();
    if (text != kernel_->toPlainText())
        kernel_->setPlainText(text);
    kernel_->verticalScrollBar()->setValue(position);
    panes_->setCurrentWidget(kernel_);
    drawn_ = view();
}

void TaylorViews::showObstacle(const QString& words)
{
    words_->setText(words.left(1).toUpper() + words.mid(1));
    panes_->setCurrentWidget(words_);
    drawn_.reset();
}

Figure TaylorViews::figure() const
{
    if (!drawn_ || view() == TaylorView::Kernel)
        throw InputError("there is no plot to export",
                         drawn_ ? "Choose another view than the kernel." : words_->text().toStdString());
    return exported_->figure();
}

QJsonObject TaylorViews::state() const
{
    return {{"name", taylorViewNames()[buttons_->checkedId()]},
            {"variables", wantedPlane_ >= 0 ? wantedPlane_ : std::max(0, variables_->currentIndex())},
            {"signs", signs_->isChecked()},
            {"histogram", histogram_->isChecked()},
            {"direction", direction_->text()},
            {"distance", distance_->text()},
            {"dialect", dialect()}};
}

void TaylorViews::restore(const QJsonObject& state)
{
    chooseView(storedChoice(state["name"], taylorViewNames(), TaylorView::Degrees));
    const int plane = state["variables"].toInt();
    if (plane >= 0 && plane < variables_->count())
        variables_->setCurrentIndex(plane);
    wantedPlane_ = plane; // the next result may have another dimension
    signs_->setChecked(state["signs"].toBool());
    histogram_->setChecked(state["histogram"].toBool());
    changeText(*direction_, state["direction"].toString());
    changeText(*distance_, state["distance"].toString("1"));
    dialect_->setCurrentIndex(std::max(0, dialect_->findData(state["dialect"].toString())));
}

} // namespace tessera::ui
