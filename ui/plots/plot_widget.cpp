#include "ui/plots/plot_widget.h"

#include "ui/common/pinned_plot.h"
#include "ui/common/view_bar.h"
#include "ui/plots/chart_pane.h"
#include "ui/plots/style_panel.h"
#include "ui/plots/surface_view.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QEvent>
#include <QMetaMethod>

namespace tessera::ui {
namespace {

QRectF shareOf(const QRectF& area, const QRectF& cell)
{
    return {area.left() + cell.left() * area.width(), area.top() + cell.top() * area.height(),
            cell.width() * area.width(), cell.height() * area.height()};
}

void widen(ColourScale& scale, const ColourScale& other)
{
    scale.low = std::min(scale.low, other.low);
    scale.high = std::max(scale.high, other.high);
}

bool hasPlainScale(const PlotData& plot)
{
    return plot.raster && !plot.raster->entries && !plot.raster->inColour();
}

// Gives the pinned raster the left half of the panel, in the same look and on a scale that serves both.
PlotData pinnedBeside(PlotData& shown, const PlotData& pinned)
{
    shown.cell.setWidth(shown.cell.width() / 2);
    PlotData old = shown;
    shown.cell.translate(shown.cell.width(), 0);
    old.title = PlotWidget::tr("Pinned: %1").arg(pinned.title);
    old.series = pinned.series;
    old.raster = pinned.raster;
    old.secondSurface.reset();
    old.handle.reset();
    old.frame.reset();
    old.surface &= hasPlainScale(old) && std::min(old.raster->rows(), old.raster->columns()) > 1;
    if (hasPlainScale(shown) && hasPlainScale(old))
        old.raster->scale = shown.raster->scale;
    return old;
}

} // namespace

PlotWidget::PlotWidget(bool openGl)
    : openGl_(openGl), board_(new QWidget), bar_(new ViewBar),
      pin_(bar_->addButton("pinPlot", tr("Pin"), tr("Keep this result, to compare it with the next")))
{
    pin_->setCheckable(true);
    board_->setMinimumSize(280, 180);
    board_->installEventFilter(this);
    connect(pin_, &QAbstractButton::clicked, this, &PlotWidget::pin);
    connect(bar_->addStyleButton(), &QAbstractButton::clicked, this, &PlotWidget::openStylePanel);
    connect(bar_, &ViewBar::resetRequested, this, &PlotWidget::resetView);
    connect(bar_, &ViewBar::exportRequested, this, &PlotWidget::requestExport);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addWidget(board_, 1);
    column->addWidget(bar_);
    setData({});
}

PlotHost* PlotWidget::host() const
{
    for (QWidget* around = parentWidget(); around; around = around->parentWidget())
        if (auto* found = dynamic_cast<PlotHost*>(around))
            return found;
    return nullptr;
}

// Whether they are others than before.
bool PlotWidget::findStyles()
{
    PlotStyles* found = host() ? &host()->plotStyles() : &ownStyles_;
    if (found == styles_)
        return false;
    if (styles_)
        styles_->disconnect(this);
    styles_ = found;
    connect(found, &PlotStyles::changed, this, &PlotWidget::restyle);
    return true;
}

void PlotWidget::setData(PlotData plot, bool keepView)
{
    std::vector<PlotData> one;
    one.push_back(std::move(plot));
    setPanels(std::move(one), keepView);
}

void PlotWidget::setPanels(std::vector<PlotData> plots, bool keepView)
{
    const bool moved = findStyles();
    std::vector<QList<double>> zooms(plots.size());
    panels_.resize(plots.size());
    current_ = std::min(current_, panels_.size() - 1);
    for (std::size_t k = 0; k < plots.size(); ++k) {
        Panel& panel = panels_[k];
        const QString subject = k == 0 ? subject_ : QStringLiteral("%1/%2").arg(subject_).arg(k + 1);
        const bool same = !moved && panel.subject == subject;
        if (panel.pane && (keepView || (same && styles_->holding())))
            zooms[k] = panel.pane->zoom();
        if (!same)
            panel.pinned = pinnedPlot(styles_->pinned(subject));
        if (!same || !styles_->holding() || panel.given.raster.has_value() != plots[k].raster.has_value()) {
            panel.held.reset();
            panel.heldScale.reset();
        }
        panel.subject = subject;
        panel.given = std::move(plots[k]);
    }
    draw();
    for (std::size_t k = 0; k < panels_.size(); ++k) {
        const Panel& panel = panels_[k];
        panel.pane->setZoom(zooms[k].isEmpty() ? styles_->zoomOf(panel.subject, panel.bounds) : zooms[k]);
        if (!zooms[k].isEmpty())
            styles_->setZoom(panel.subject, panel.bounds, panel.pane->zoom());
    }
    showStatus();
}

void PlotWidget::restyle()
{
    std::vector<std::pair<Limits, Limits>> before;
    for (Panel& panel : panels_) {
        panel.pinned = pinnedPlot(styles_->pinned(panel.subject));
        panel.held.reset();
        panel.heldScale.reset();
        before.emplace_back(panel.pane->plotData().xLimits, panel.pane->plotData().yLimits);
    }
    draw();
    for (std::size_t k = 0; k < panels_.size(); ++k) {
        const Panel& panel = panels_[k];
        if (before[k] != std::pair(panel.pane->plotData().xLimits, panel.pane->plotData().yLimits)) {
            panel.pane->setZoom({}); // which would hide the new limits
            styles_->setZoom(panel.subject, panel.bounds, {});
        }
    }
    showStatus();
    emit viewChanged();
}

// Pinned series join the others, paler, so that they too can be named and styled.
PlotData PlotWidget::withPinned(const Panel& panel) const
{
    PlotData plot = panel.given;
    if (hasPlainScale(plot) && hasPlainScale(panel.pinned))
        widen(plot.raster->scale, panel.pinned.raster->scale);
    if (panel.pinned.raster)
        return plot;
    for (PlotSeries series : panel.pinned.series) {
        series.name = series.name.isEmpty() ? tr("Pinned") : tr("%1, pinned").arg(series.name);
        series.label = series.label.isEmpty() ? QString() : tr("%1, pinned").arg(series.label);
        series.opacity *= 0.4;
        plot.series.push_back(std::move(series));
    }
    return plot;
}

// The frame and the colours' range grow to hold each result of a moving slider, and never shrink.
void PlotWidget::holdStill(Panel& panel, PlotData& shown) const
{
    panel.bounds = shown.bounds();
    panel.held = panel.held && !shown.raster ? panel.held->united(panel.bounds) : panel.bounds;
    shown.frame = panel.held;
    if (!hasPlainScale(shown))
        return;
    if (panel.heldScale)
        widen(shown.raster->scale, *panel.heldScale);
    panel.heldScale = shown.raster->scale;
}

void PlotWidget::draw()
{
    for (Panel& panel : panels_)
        panel.pane = panel.pinPane = nullptr;
    for (Panel& panel : panels_) {
        PlotData shown = styles_->styleOf(panel.subject).applied(withPinned(panel));
        holdStill(panel, shown);
        panel.pane = sparePane(shown.surface);
        if (panel.pinned.raster) {
            PlotData old = pinnedBeside(shown, panel.pinned);
            panel.pinPane = sparePane(old.surface);
            panel.pinPane->setData(std::move(old));
        }
        panel.pane->setData(std::move(shown));
    }
    for (PlotPane* pane : panes_)
        pane->setVisible(panelOf(*pane) < panels_.size());
    placePanes();
}

// The first of its kind that no panel uses, so that a panel gets the same one as before.
PlotPane* PlotWidget::sparePane(bool surface)
{
    for (PlotPane* pane : panes_)
        if (panelOf(*pane) == panels_.size() && (qobject_cast<SurfaceView*>(pane) != nullptr) == surface)
            return pane;
    PlotPane* made = surface ? static_cast<PlotPane*>(new SurfaceView(openGl_)) : new ChartPane;
    made->setParent(board_);
    made->setWheelNeedsFocus(wheelNeedsFocus_);
    if (!panes_.empty())
        setTabOrder(panes_.back(), made);
    bar_->followInTabOrder(made);
    connectPane(*made);
    return panes_.emplace_back(made);
}

// Past the last, for a spare pane.
std::size_t PlotWidget::panelOf(const PlotPane& pane) const
{
    const auto uses = [&](const Panel& panel) { return panel.pane == &pane || panel.pinPane == &pane; };
    return std::ranges::find_if(panels_, uses) - panels_.begin();
}

void PlotWidget::connectPane(PlotPane& pane)
{
    connect(&pane, &PlotPane::resetRequested, this, &PlotWidget::resetView);
    connect(&pane, &PlotPane::labelEdited, this,
            [this, &pane](const LabelPlace& label, const QString& text) { rename(pane, label, text); });
    connect(&pane, &PlotPane::focused, this, [this, &pane] {
        current_ = std::min(panelOf(pane), panels_.size() - 1);
        showStatus();
    });
    connect(&pane, &PlotPane::zoomed, this, [this, &pane] {
        const Panel& panel = panels_[panelOf(pane)];
        for (PlotPane* twin : {panel.pane, panel.pinPane})
            if (twin && twin != &pane)
                twin->setZoom(pane.zoom());
        styles_->setZoom(panel.subject, panel.bounds, panel.pane->zoom());
        bar_->setResettable(true);
        emit viewChanged();
    });
    if (const auto* chart = qobject_cast<ChartPane*>(&pane)) {
        connect(chart, &ChartPane::handleMoved, this, &PlotWidget::handleMoved);
        connect(chart, &ChartPane::hovered, this, [this, &pane](const QString& text) {
            text.isEmpty() ? bar_->showHint(pane.hint()) : bar_->showFact(text);
        });
    }
}

void PlotWidget::placePanes()
{
    for (PlotPane* pane : panes_) {
        const QRectF place = shareOf(board_->rect(), pane->plotData().cell);
        pane->setGeometry(QRect(place.topLeft().toPoint(), place.bottomRight().toPoint() - QPoint(1, 1)));
    }
}

void PlotWidget::showStatus()
{
    if (!styles_) // the page is going
        return;
    const Panel& panel = panels_[current_];
    bar_->showHint(panel.pane->hint());
    bar_->setResettable(std::ranges::any_of(panels_, [](const Panel& each) {
        return !each.pane->zoom().isEmpty() || each.held != each.bounds ||
               (each.heldScale && hasPlainScale(each.given) &&
                each.heldScale->high - each.heldScale->low >
                    each.given.raster->scale.high - each.given.raster->scale.low);
    }));
    pin_->setChecked(!styles_->pinned(panel.subject).isEmpty());
    if (stylePanel_ && stylePanel_->isVisible())
        stylePanel_->setPlot(withPinned(panel), styles_->styleOf(panel.subject));
}

void PlotWidget::resetView()
{
    for (PlotPane* pane : panes_)
        pane->setZoom({});
    for (const Panel& panel : panels_)
        styles_->setZoom(panel.subject, panel.bounds, {});
    restyle();
}

void PlotWidget::rename(const PlotPane& pane, const LabelPlace& label, const QString& text)
{
    if (panelOf(pane) == panels_.size())
        return;
    const Panel& panel = panels_[panelOf(pane)];
    const PlotData plot = withPinned(panel);
    PlotStyle style = styles_->styleOf(panel.subject);
    using enum LabelPlace::Kind;
    if (label.kind != Series)
        (label.kind == Title ? style.title : label.kind == X ? style.x.label : style.y.label) = text;
    else if (label.series < plot.series.size())
        style.series[PlotStyle::keyOf(plot, label.series)].name = text;
    styles_->setStyle(QString(panel.subject), style);
}

void PlotWidget::pin(bool on)
{
    const Panel& panel = panels_[current_];
    styles_->setPinned(QString(panel.subject), on ? pinOf(panel.given) : QJsonObject());
}

void PlotWidget::openStylePanel()
{
    if (!stylePanel_) {
        stylePanel_ = new StylePanel(this);
        connect(stylePanel_, &StylePanel::styled, this, [this](const PlotStyle& style) {
            styles_->setStyle(QString(panels_[current_].subject), style);
        });
    }
    stylePanel_->show();
    stylePanel_->raise();
    stylePanel_->activateWindow();
    showStatus();
}

void PlotWidget::requestExport()
{
    if (isSignalConnected(QMetaMethod::fromSignal(&PlotWidget::exportRequested)))
        emit exportRequested();
    else if (host())
        host()->exportFigureWithDialog(this);
}

const PlotData& PlotWidget::shownData() const
{
    return canvas()->plotData();
}

QRectF PlotWidget::view() const
{
    const auto* chart = qobject_cast<ChartPane*>(canvas());
    return chart ? chart->view() : panels_[current_].bounds;
}

QPointF PlotWidget::positionOf(QPointF value) const
{
    const auto* chart = qobject_cast<ChartPane*>(canvas());
    return chart ? chart->placement().positionOf(value) : QPointF();
}

void PlotWidget::setWheelNeedsFocus(bool needs)
{
    wheelNeedsFocus_ = needs;
    for (PlotPane* pane : panes_)
        pane->setWheelNeedsFocus(needs);
}

bool PlotWidget::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        placePanes();
    return false;
}

// As a focus proxy would, which in Qt 6.4 takes the bar's buttons out of the tab order.
void PlotWidget::focusInEvent(QFocusEvent*)
{
    canvas()->setFocus();
}

void PlotWidget::showEvent(QShowEvent*)
{
    if (findStyles())
        restyle();
}

void PlotWidget::hideEvent(QHideEvent*)
{
    if (stylePanel_)
        stylePanel_->hide();
}

Figure PlotWidget::figure() const
{
    std::vector<std::pair<QRectF, Figure::Paint>> portraits;
    std::vector<PlotData> tables;
    for (const Panel& panel : panels_) {
        for (const PlotPane* pane : {panel.pinPane, panel.pane})
            if (pane)
                portraits.emplace_back(pane->plotData().cell, pane->portrait());
        tables.push_back(styles_->styleOf(panel.subject).named(withPinned(panel)));
    }
    return {tables.front().title,
            [portraits](QPainter& painter, const QRectF& area) {
                for (const auto& [cell, paint] : portraits)
                    paint(painter, shareOf(area, cell));
            },
            [tables](const std::filesystem::path& path, const Progress& progress) {
                tables.size() == 1 ? tables[0].saveAsCsv(path, progress)
                                   : savePanelsAsCsv(tables, path, progress);
            }};
}

} // namespace tessera::ui
