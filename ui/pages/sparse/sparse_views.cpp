#include "ui/pages/sparse/sparse_views.h"

#include "core/base/files.h"
#include "ui/common/forms.h"
#include "ui/common/view_bar.h"
#include "ui/common/view_buttons.h"
#include "ui/pages/sparse/factor_numbers.h"
#include "ui/pages/sparse/phase_chart.h"
#include "ui/pages/sparse/sparse_plots.h"
#include "ui/plots/plot_widget.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QStackedWidget>

namespace tessera::ui {
namespace {

// What a view is made from.
std::shared_ptr<const void> resultBehind(SparseView view, const SparseModel::Results& results)
{
    switch (view) {
    case SparseView::Matrix: return results.matrix;
    case SparseView::Orderings: return results.orderings;
    case SparseView::Times: return results.comparison;
    case SparseView::Run: return results.run;
    case SparseView::Solution:
    case SparseView::Residual: return results.system;
    default: return results.factors;
    }
}

} // namespace

SparseViews::SparseViews()
    : buttons_(new QButtonGroup(this)), stack_(new QStackedWidget), words_(plainLabel("words")),
      plot_(new PlotWidget), naturalPlot_(new PlotWidget), chosenPlot_(new PlotWidget),
      timePlot_(new PlotWidget), errorPlot_(new PlotWidget), numbers_(new FactorNumbers),
      phases_(new PhaseChart)
{
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(keepBackstage(widgetOf(createButtons())));
    column->addWidget(createPanes(), 1);
}

QLayout* SparseViews::createButtons()
{
    const QStringList titles{tr("A"),        tr("P A Q"),   tr("L + U"), tr("Orderings"), tr("Solution"),
                             tr("Residual"), tr("Numbers"), tr("Times"), tr("Refactor")};
    QHBoxLayout* row = viewButtons(*buttons_, sparseViewNames(), titles,
                                   fontMetrics().horizontalAdvance(tr("Numbers")) + 20);
    row->addStretch();
    connect(buttons_, &QButtonGroup::idClicked, this,
            [this](int view) { emit chosen(static_cast<SparseView>(view)); });
    return row;
}

QWidget* SparseViews::createPanes()
{
    words_->setAlignment(Qt::AlignCenter);
    words_->setMargin(24);
    words_->setFrameShape(QFrame::StyledPanel);
    words_->setBackgroundRole(QPalette::Base);
    words_->setAutoFillBackground(true);
    naturalPlot_->setSubject("orderings/natural");
    chosenPlot_->setSubject("orderings/chosen");
    timePlot_->setSubject("refactor/times");
    errorPlot_->setSubject("refactor/errors");
    for (PlotWidget* one : {plot_, naturalPlot_, chosenPlot_, timePlot_, errorPlot_})
        connect(one, &PlotWidget::exportRequested, this, &SparseViews::exportRequested);
    timePlot_->findChild<QWidget*>("exportPlot")->hide(); // the one below exports both

    auto* run = new QWidget;
    auto* both = new QVBoxLayout(run);
    both->setContentsMargins({});
    both->addWidget(timePlot_, 1);
    both->addWidget(errorPlot_, 1);

    auto* orderings = new QWidget;
    auto* pair = new QHBoxLayout(orderings);
    pair->setContentsMargins({});
    pair->addWidget(naturalPlot_, 1);
    pair->addWidget(chosenPlot_, 1);

    stack_->addWidget(words_);
    stack_->addWidget(plot_);
    stack_->addWidget(orderings);
    stack_->addWidget(run);
    stack_->addWidget(
        withExportBar(numbers_, tr("(L U)[i, j] = A[p[i], q[j]], the form that cusolverRf takes")));
    stack_->addWidget(withExportBar(
        phases_,
        tr("A batch uses all cores. Its Analyse includes compiling, and its Refactor solving and checking")));
    return stack_;
}

QWidget* SparseViews::withExportBar(QWidget* pane, const QString& hint)
{
    auto* bar = new ViewBar;
    bar->showHint(hint);
    bar->findChild<QWidget*>("resetView")->hide();
    connect(bar, &ViewBar::exportRequested, this, &SparseViews::exportRequested);
    auto* whole = new QWidget;
    auto* column = new QVBoxLayout(whole);
    column->setContentsMargins({});
    column->addWidget(pane, 1);
    column->addWidget(bar);
    return whole;
}

QString SparseViews::obstacle() const
{
    if (results_.system && showsFactors(view_) && !results_.system->a.isSquare())
        return tr("Only a square matrix has LU factors. This one was solved by QR.");
    if (!resultBehind(view_, results_))
        return results_.whyUnsolved.isEmpty() ? tr("There is no result yet.")
                                              : tr("The system was not solved. Choose A to see the matrix.");
    if (view_ == SparseView::Numbers && results_.system->a.rows() > FactorNumbers::largestOrder)
        return tr("Numbers are shown up to order %1. Hover over L + U to read single ones, or export the "
                  "factors.")
            .arg(FactorNumbers::largestOrder);
    return {};
}

void SparseViews::display(const SparseModel::Results& results, SparseView view)
{
    const std::shared_ptr<const void> result = resultBehind(view, results);
    const bool unchanged = result && view == view_ && result == displayed_.lock();
    results_ = results;
    view_ = view;
    displayed_ = result;
    buttons_->button(static_cast<int>(view))->setChecked(true);
    if (unchanged)
        return;
    words_->setText(obstacle());
    if (!words_->text().isEmpty())
        return stack_->setCurrentWidget(words_);
    switch (view) {
    case SparseView::Matrix: return showPlot(results.matrix->picture);
    case SparseView::Permuted: return showPlot(results.factors->permutedPicture);
    case SparseView::Factors: return showPlot(results.factors->factorsPicture);
    case SparseView::Orderings:
        naturalPlot_->setData(results.orderings->natural);
        chosenPlot_->setData(results.orderings->chosen);
        return stack_->setCurrentWidget(chosenPlot_->parentWidget());
    case SparseView::Solution: return showPlot(results.system->solutionPlot);
    case SparseView::Residual: return showPlot(results.system->residualPlot);
    case SparseView::Numbers:
        numbers_->setNumbers(results.factors->factors, results.system->solution.x);
        return stack_->setCurrentWidget(numbers_->parentWidget());
    case SparseView::Times:
        phases_->setComparison(*results.comparison);
        return stack_->setCurrentWidget(phases_->parentWidget());
    case SparseView::Run:
        timePlot_->setData(results.run->timePlot);
        errorPlot_->setData(results.run->errorPlot);
        return stack_->setCurrentWidget(timePlot_->parentWidget());
    }
}

// A zoom carries over between pictures of one size, so that fill can be compared with P A Q.
void SparseViews::showPlot(const PlotData& next)
{
    const std::optional<Raster>& before = plot_->plotData().raster;
    plot_->setSubject(sparseViewNames()[static_cast<int>(view_)]);
    plot_->setData(next, before && next.raster && before->extent() == next.raster->extent());
    stack_->setCurrentWidget(plot_);
}

PlotWidget& SparseViews::plot() const
{
    if (view_ == SparseView::Orderings)
        return *chosenPlot_;
    return view_ == SparseView::Run ? *timePlot_ : *plot_;
}

Figure SparseViews::figureOfOrderings() const
{
    return {tr("Two orderings of %1").arg(results_.matrix->name),
            [left = naturalPlot_->figure(), right = chosenPlot_->figure()](QPainter& painter,
                                                                           const QRectF& area) {
                const double half = area.width() / 2;
                left.paint(painter, area.adjusted(0, 0, -half, 0));
                right.paint(painter, area.adjusted(half, 0, 0, 0));
            },
            [orderings = results_.orderings](const std::filesystem::path& path, const Progress& progress) {
                saveAsCsv(*orderings, path, progress);
            }};
}

Figure SparseViews::figure() const
{
    if (const QString reason = obstacle(); !reason.isEmpty())
        throw InputError("there is no plot to export", reason.toStdString());
    if (view_ == SparseView::Numbers)
        return numbers_->figure();
    if (view_ == SparseView::Times)
        return phases_->figure();
    if (view_ == SparseView::Orderings)
        return figureOfOrderings();
    if (view_ != SparseView::Run)
        return plot_->figure();
    return {
        tr("Refactorisation"),
        [upper = timePlot_->figure(), lower = errorPlot_->figure()](QPainter& painter, const QRectF& area) {
            const double half = area.height() / 2;
            upper.paint(painter, area.adjusted(0, 0, 0, -half));
            lower.paint(painter, area.adjusted(0, half, 0, 0));
        },
        [run = results_.run](const std::filesystem::path& path, const Progress&) {
            writeFile(path, csvOf(*run));
        }};
}

} // namespace tessera::ui
