#include "ui/plots/plot_widget.h"

#include "ui/common/view_bar.h"
#include "ui/plots/chart.h"
#include "ui/plots/plot_export.h"

#include <QBoxLayout>
#include <QChartView>
#include <QMetaMethod>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace tessera::ui {

PlotWidget::PlotWidget(QWidget* parent)
    : QWidget(parent), chart_(new Chart), chartView_(new QChartView(chart_)), bar_(new ViewBar)
{
    chartView_->setRenderHint(QPainter::Antialiasing);
    chartView_->setFrameShape(QFrame::StyledPanel);
    chartView_->setMinimumSize(320, 200);
    chartView_->setInteractive(false);
    chartView_->setContextMenuPolicy(Qt::NoContextMenu); // leaves the menu to the page
    chartView_->setAcceptDrops(false);
    canvas()->setAcceptDrops(false);
    chartView_->installEventFilter(this);
    canvas()->installEventFilter(this);
    canvas()->setMouseTracking(true);
    setFocusProxy(chartView_);

    connect(bar_, &ViewBar::resetRequested, this, &PlotWidget::resetView);
    connect(bar_, &ViewBar::exportRequested, this, &PlotWidget::requestExport);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(chartView_, 1);
    column->addWidget(bar_);
    setData({});
}

QWidget* PlotWidget::canvas() const
{
    return chartView_->viewport();
}

void PlotWidget::setData(PlotData plot, bool keepView)
{
    data_ = std::move(plot);
    whole_ = data_.bounds();
    leftOut_ = data_.leftOut();
    if (keepView && viewChosen_)
        redraw();
    else
        resetView();
    showHint();
}

void PlotWidget::resetView()
{
    view_ = whole_;
    viewChosen_ = false;
    redraw();
}

void PlotWidget::moveView(const QRectF& view)
{
    // Ticks need a few digits to tell apart.
    const auto usable = [](double start, double length, double whole) {
        return length > std::max({1e-10 * whole, 1e-14 * std::fabs(start), 1e-300}) &&
               std::fabs(start) + length < 1e300;
    };
    if (!usable(view.left(), view.width(), whole_.width()) ||
        !usable(view.top(), view.height(), whole_.height()))
        return;
    view_ = view;
    viewChosen_ = true;
    redraw();
}

void PlotWidget::redraw()
{
    chart_->applyPalette(palette());
    chart_->applyFont(font());
    chart_->display(data_, view_, chartView_->size(), devicePixelRatioF());
    chartView_->setAccessibleName(data_.title.isEmpty() ? tr("Plot") : tr("Plot: %1").arg(data_.title));
    bar_->setResettable(viewChosen_);
}

void PlotWidget::requestExport()
{
    if (isSignalConnected(QMetaMethod::fromSignal(&PlotWidget::exportRequested)))
        return emit exportRequested();
    for (QWidget* around = parentWidget(); around; around = around->parentWidget())
        if (auto* exporter = dynamic_cast<FigureExporter*>(around))
            return exporter->exportFigureWithDialog(this);
}

QPointF PlotWidget::positionOf(QPointF value) const
{
    const QRectF area = chart_->plotArea();
    const double rise = (value.y() - view_.top()) / view_.height() * area.height();
    return chartView_->viewportTransform().map(
        chart_->mapToScene(area.left() + (value.x() - view_.left()) / view_.width() * area.width(),
                           data_.yRunsDown() ? area.top() + rise : area.bottom() - rise));
}

QPointF PlotWidget::valueAt(QPointF position) const
{
    const QRectF pixels(positionOf(view_.topLeft()), positionOf(view_.bottomRight()));
    return {view_.left() + (position.x() - pixels.left()) / pixels.width() * view_.width(),
            view_.top() + (position.y() - pixels.top()) / pixels.height() * view_.height()};
}

void PlotWidget::zoom(double factor, QPointF centre)
{
    const double scale = 1 / factor; // Qt asserts on a tiny divisor
    moveView({centre + (view_.topLeft() - centre) * scale, view_.size() * scale});
}

bool PlotWidget::handleKey(int key)
{
    constexpr double stride = 0.1;
    const double up = (data_.yRunsDown() ? -stride : stride) * view_.height();
    switch (key) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(1.25, view_.center()); break;
    case Qt::Key_Minus: zoom(0.8, view_.center()); break;
    case Qt::Key_Left: moveView(view_.translated(-stride * view_.width(), 0)); break;
    case Qt::Key_Right: moveView(view_.translated(stride * view_.width(), 0)); break;
    case Qt::Key_Down: moveView(view_.translated(0, -up)); break;
    case Qt::Key_Up: moveView(view_.translated(0, up)); break;
    case Qt::Key_Home: resetView(); break;
    default: return false;
    }
    return true;
}

bool PlotWidget::handleMouse(const QMouseEvent& event)
{
    const QPointF from = std::exchange(dragFrom_, event.position());
    const bool dragging = event.buttons().testFlag(Qt::LeftButton);
    canvas()->setCursor(dragging ? Qt::ClosedHandCursor : Qt::ArrowCursor);
    if (event.type() == QEvent::MouseButtonDblClick)
        resetView();
    else if (event.type() == QEvent::MouseMove && dragging)
        moveView(view_.translated(valueAt(from) - valueAt(event.position())));
    else if (event.type() == QEvent::MouseMove)
        hover(event.position());
    return true;
}

bool PlotWidget::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == chartView_ && (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut))
        chart_->setBackgroundPen(chartView_->hasFocus() ? QPen(palette().highlight(), 2) : QPen(Qt::NoPen));
    if (watched == chartView_)
        return event->type() == QEvent::KeyPress && handleKey(static_cast<QKeyEvent*>(event)->key());
    switch (event->type()) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseMove: return handleMouse(*static_cast<QMouseEvent*>(event));
    case QEvent::Wheel: {
        const auto& wheel = *static_cast<QWheelEvent*>(event);
        zoom(std::pow(1.25, wheel.angleDelta().y() / 120.0), valueAt(wheel.position()));
        return true;
    }
    case QEvent::Leave: showHint(); return false;
    case QEvent::Resize: redraw(); return false;
    default: return false;
    }
}

void PlotWidget::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        redraw();
    QWidget::changeEvent(event);
}

QString PlotWidget::describeNear(QPointF position) const
{
    constexpr double reach = 12; // pixels
    const QPointF target = valueAt(position);
    const QPointF unit = valueAt(position + QPointF(reach, reach)) - target;
    if (data_.raster)
        return view_.contains(target) ? data_.raster->describe(target, QSizeF(unit.x(), unit.y()) / 3)
                                      : QString();
    double nearest = 1;
    const PlotSeries* series = nullptr;
    qsizetype index = 0;
    for (const PlotSeries& candidate : data_.series) {
        // A bar answers anywhere above or below its top.
        const QPointF weights = candidate.style == PlotSeries::Style::Bars
                                    ? QPointF(2 / candidate.barWidth, 0)
                                    : QPointF(1 / unit.x(), 1 / unit.y());
        for (qsizetype k = 0; k < candidate.points.size(); ++k) {
            const QPointF offset = candidate.points[k] - target;
            const QPointF scaled(offset.x() * weights.x(), offset.y() * weights.y());
            if (const double distance = QPointF::dotProduct(scaled, scaled); distance < nearest) {
                nearest = distance;
                series = &candidate;
                index = k;
            }
        }
    }
    if (!series)
        return {};
    if (series->describe)
        return series->describe(index);
    constexpr int digits = 9;
    const QPointF point = series->points[index];
    return (series->name.isEmpty() ? QString() : series->name + ": ") +
           QStringLiteral("(%1, %2)").arg(point.x(), 0, 'g', digits).arg(point.y(), 0, 'g', digits);
}

void PlotWidget::hover(QPointF position)
{
    const QString text = describeNear(position);
    if (text.isEmpty())
        return showHint();
    bar_->showFact(text);
    QToolTip::showText(canvas()->mapToGlobal(position.toPoint()), "<nobr>" + text.toHtmlEscaped() + "</nobr>",
                       canvas());
}

void PlotWidget::showHint()
{
    QToolTip::hideText();
    if (leftOut_ == 0)
        return bar_->showHint(tr("Scroll to zoom, drag to pan, hover for values"));
    bar_->showFact(tr("%1 left out as %2")
                       .arg(leftOut_ == 1 ? tr("1 point") : tr("%1 points").arg(leftOut_), data_.leftOutAs));
}

Figure PlotWidget::figure() const
{
    return figureOf(data_, view_);
}

} // namespace tessera::ui
