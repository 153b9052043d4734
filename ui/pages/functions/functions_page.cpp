#include "ui/pages/functions/functions_page.h"

#include "ui/common/banner.h"
#include "ui/common/dial_panel.h"
#include "ui/common/job_bar.h"
#include "ui/common/maths_label.h"
#include "ui/common/script_editor.h"
#include "ui/common/text_change.h"
#include "ui/common/ticks.h"
#include "ui/common/view_buttons.h"
#include "ui/plots/plot_widget.h"

#include <QCheckBox>
#include <QComboBox>
#include <QMenu>

namespace tessera::ui {
namespace {

QString kernelsNeededBy(const FunctionInputs& inputs)
{
    return inputs.text + QString::number(inputs.view >= FunctionView::Surface ? 1 + inputs.chosen : 0);
}

} // namespace

FunctionsPage::FunctionsPage(const PageContext& context, const QString& file)
    : devices_(context.devices), editor_(named<ScriptEditor>("functions")),
      dials_(new DialPanel(editor_, [this] { return runner_.busy(); })),
      series_(named<QCheckBox>("showSeries")),
      lowerOrders_(
          named<QCheckBox>("lowerOrders", tr("Also draw the partial sums before it, for one function"))),
      views_(new QButtonGroup(this)), chosen_(named<QComboBox>("chosen")),
      plot_(new PlotWidget(context.openGl)), polynomials_(named<MathsLabel>("polynomials"))
{
    arrange(createControls(), 50, createResults(), {});
    connectControls();
    setInputs({});
    if (!file.isEmpty())
        FunctionsPage::open(file);
}

QWidget* FunctionsPage::createControls()
{
    QPushButton* examples = button("examples", tr("E&xamples"));
    examples->setMenu(new QMenu(examples));
    for (const FunctionExample& example : functionExamples())
        examples->menu()->addAction(example.name, this, [this, &example] { replaceInputs(example.inputs); });
    examples->setMinimumWidth(examples->sizeHint().width() + sectionGap); // Qt crowds its arrow
    auto* top = new QHBoxLayout;
    top->addWidget(heading(tr("F&unctions"), editor_), 1);
    top->addWidget(examples);

    QFont large = editor_->font();
    large.setPointSizeF(1.2 * QFontInfo(large).pointSizeF());
    editor_->setFont(large);
    editor_->setAccessibleName(tr("Functions"));
    editor_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    editor_->setTabChangesFocus(true);
    editor_->setMaximumHeight(9 * editor_->fontMetrics().lineSpacing());
    QLabel* help = plainLabel("help", QPalette::PlaceholderText);
    help->setText(tr("One on each line, in x, or in x and y. Other letters become sliders."));
    series_->setText(tr("&Taylor series"));
    lowerOrders_->setText(tr("&Lower orders"));
    auto* switches = new QHBoxLayout;
    switches->addWidget(series_);
    switches->addWidget(lowerOrders_, 1);
    dials_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);

    auto* column = new QVBoxLayout;
    column->addLayout(top);
    column->addWidget(editor_);
    column->addWidget(help);
    column->addSpacing(sectionGap);
    column->addWidget(dials_);
    column->addLayout(switches);
    column->addWidget(&banner());
    column->addStretch(1);
    return widgetOf(column);
}

QLayout* FunctionsPage::createResults()
{
    QHBoxLayout* top =
        viewButtons(*views_, functionViewNames(),
                    {tr("Graph"), tr("Error"), tr("Complex plane"), tr("Surface"), tr("Contours")},
                    12 * fontMetrics().averageCharWidth());
    chosen_->setAccessibleName(tr("The function that is shown"));
    chosen_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    chosen_->setMinimumContentsLength(18);
    chosen_->hide();
    top->addStretch();
    top->addWidget(chosen_);
    polynomials_->setAccessibleName(tr("Taylor polynomials"));
    auto* both = new QVBoxLayout;
    both->addWidget(plot_, 1);
    both->addWidget(polynomials_);
    auto* column = new QVBoxLayout;
    column->addLayout(top);
    column->addLayout(veiled(widgetOf(both)), 1);
    return column;
}

void FunctionsPage::connectControls()
{
    jobBar().follow(runner_);
    connect(&jobBar(), &JobBar::cancelled, dials_, &DialPanel::stopPlaying);
    connect(&runner_, &JobRunner::failed, this, [this](const Failure& failure) {
        editor_->markError(failure.span, failure.message);
        markFailed(failure.message);
    });
    connect(editor_, &ScriptEditor::edited, this, [this] {
        inputs_.text = editor_->toPlainText();
        startAfterPause();
    });
    connect(dials_, &DialPanel::turned, this, [this](const QString& name, double value) {
        inputs_.turn(name, value);
        if (name == "point" && plot_->canvas()->zoom().isEmpty() &&
            (value < home_.left() || value > home_.right()))
            return start(); // which finds the point again
        adjust();
    });
    for (const auto& [box, flag] :
         {std::pair(series_, &inputs_.series), {lowerOrders_, &inputs_.lowerOrders}})
        connect(box, &QCheckBox::clicked, this, [this, chosen = flag](bool on) {
            *chosen = on;
            adjust();
        });
    connect(views_, &QButtonGroup::idClicked, this, &FunctionsPage::chooseView);
    connect(chosen_, &QComboBox::activated, this, [this](int index) {
        inputs_.chosen = index;
        start();
    });
    connect(plot_, &PlotWidget::handleMoved, this, &FunctionsPage::movePoint);
    connect(plot_, &PlotWidget::exportRequested, this, &Page::exportPlotWithDialog);
    connect(plot_, &PlotWidget::viewChanged, this, [this] {
        if (shown_ && shown_->view != FunctionView::Surface)
            request(false);
    });
}

QList<QWidget*> FunctionsPage::stageParts()
{
    return {plot_->parentWidget(), dials_};
}

void FunctionsPage::setInputs(const FunctionInputs& inputs)
{
    changeText(*editor_, inputs.text);
    inputs_ = inputs;
    dials_->stopPlaying();
    series_->setChecked(inputs.series);
    lowerOrders_->setChecked(inputs.lowerOrders);
    views_->button(static_cast<int>(inputs.view))->setChecked(true);
    showDials();
    FunctionsPage::start();
}

void FunctionsPage::replaceInputs(const FunctionInputs& inputs)
{
    emit aboutToReplace();
    plotStyles().clearStyles();
    setInputs(inputs);
}

void FunctionsPage::open(const QString& file)
{
    try {
        replaceInputs({.text = readScript(file).trimmed()});
    } catch (const Error& error) {
        runner_.cancel();
        markFailed(QString::fromStdString(describe(error)));
    }
}

void FunctionsPage::openWithDialog()
{
    chooseAndOpen(tr("Open functions"), tr("Text (*.txt);;All files (*)"));
}

void FunctionsPage::chooseView(int view)
{
    FunctionInputs inputs = inputs_;
    inputs.view = static_cast<FunctionView>(view);
    setInputs(inputs);
}

// The functions are sampled where the user looks.
FunctionWindow FunctionsPage::windowWanted() const
{
    const PlotStyle style = plot_->plotStyle();
    const PlotData& drawn = plot_->shownData();
    if (drawn.surface || plot_->canvas()->zoom().isEmpty())
        return {style.x.limits, style.y.limits, drawn.logX};
    const QRectF view = plot_->view();
    const auto shown = [](double at, bool logs) { return logs ? std::pow(10, at) : at; };
    return {{shown(view.left(), drawn.logX), shown(view.right(), drawn.logX)},
            {shown(view.top(), drawn.logY), shown(view.bottom(), drawn.logY)},
            drawn.logX};
}

void FunctionsPage::start()
{
    stopPause();
    plotStyles().setHolding(false);
    home_ = {};
    request(true);
}

void FunctionsPage::adjust()
{
    plotStyles().setHolding(true);
    request(false);
}

// New functions first get a series of just the order that is shown, which is quick to compile.
void FunctionsPage::request(bool atOnce)
{
    markUnfinished();
    const FunctionRequest wanted{inputs_, windowWanted(), home_, compiled_ == kernelsNeededBy(inputs_)};
    const auto job = [this, wanted](const Progress& progress) -> JobRunner::Delivery {
        const Stopwatch watch;
        const auto result = std::make_shared<FunctionPlot>(plotFunctions(wanted, devices_, progress));
        return [this, wanted, result, seconds = watch.seconds()] {
            showResult(wanted, std::move(*result), seconds);
        };
    };
    atOnce ? runner_.restart(job) : runner_.follow(job);
}

// To a round number that is as fine as a few pixels.
void FunctionsPage::movePoint(QPointF place)
{
    const QRectF view = plot_->view();
    const double step = tickStep(view.left(), view.right(), 500);
    const auto rounded = [&](double x) {
        return plot_->shownData().logX
                   ? QString::number(x, 'g', 3).toDouble()
                   : QString::number(std::round(x / step) * step + 0.0, 'g', 14).toDouble();
    };
    inputs_.point = {rounded(place.x()),
                     shown_->view == FunctionView::Contours ? rounded(place.y()) : inputs_.point.y()};
    showDials();
    adjust();
}

void FunctionsPage::showDials()
{
    dials_->setDials(inputs_.dials(shown_ ? shown_->letters : std::vector<std::string>(),
                                   shown_ && shown_->view >= FunctionView::Surface),
                     false);
}

void FunctionsPage::showResult(const FunctionRequest& answered, FunctionPlot result, double seconds)
{
    const bool sameView = shown_ && shown_->view == result.view;
    const bool sameDials = shown_ && shown_->letters == result.letters &&
                           (shown_->view >= FunctionView::Surface) == (result.view >= FunctionView::Surface);
    plot_->setSubject(functionViewNames()[static_cast<int>(result.view)]);
    plot_->setData(std::move(result.plot), sameView && result.home.left() == shown_->home.left());
    shown_ = std::move(result);
    home_ = answered.thorough ? shown_->home : QRectF();
    compiled_ = kernelsNeededBy(answered.inputs);
    if (!sameDials)
        showDials();

    QList<MathsLabel::Line> lines;
    for (qsizetype k = 0; k < shown_->polynomials.size(); ++k)
        if (!shown_->polynomials[k].isEmpty())
            lines.append(
                {shown_->polynomials[k], shown_->names.size() == 1 || shown_->view >= FunctionView::Complex
                                             ? 1U
                                             : static_cast<std::size_t>(k)});
    polynomials_->setLines(lines);
    polynomials_->setVisible(!lines.isEmpty());
    for (int view = 0; view < static_cast<int>(FunctionView::Surface); ++view)
        views_->button(view)->setEnabled(!shown_->twoVariables);
    if (!runner_.behind())
        views_->button(static_cast<int>(shown_->view))->setChecked(true);
    chosen_->clear();
    chosen_->addItems(shown_->names);
    chosen_->setCurrentIndex(std::min(inputs_.chosen, chosen_->count() - 1));
    chosen_->setVisible(shown_->view >= FunctionView::Complex && chosen_->count() > 1);
    editor_->markError(std::nullopt);
    jobBar().showTimes({"cpu", {}}, {{tr("sampling and expanding"), seconds}});
    markDone();
    emit plotted();
    if (!answered.thorough || answered.window != windowWanted())
        request(false);
    else if (runner_.behind())
        markUnfinished();
}

Figure FunctionsPage::figure() const
{
    if (!shown_)
        throw InputError("there is no plot to export", "Type a function.");
    return plot_->figure();
}

QJsonObject FunctionsPage::state(const QDir&) const
{
    return inputs_.toJson();
}

void FunctionsPage::restore(const QJsonObject& state, const QDir&)
{
    if (const FunctionInputs inputs = FunctionInputs::fromJson(state); inputs.toJson() != inputs_.toJson())
        setInputs(inputs);
}

} // namespace tessera::ui
