#include "ui/plots/plot_widget.h"

#include "core/base/error.h"
#include "ui/plots/chart.h"
#include "ui/plots/plot_export.h"
#include "ui/widgets/dialogs.h"

#include <QBoxLayout>
#include <QChartView>
#include <QLabel>
#include <QPushButton>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace tessera::ui {

PlotWidget::PlotWidget(QWidget* parent)
    : QWidget(parent), chart_(new Chart), chartView_(new QChartView(chart_)), readout_(new QLabel),
      reset_(new QPushButton(tr("Reset view")))
{
    chartView_->setRenderHint(QPainter::Antialiasing);
    chartView_->setFrameShape(QFrame::StyledPanel);
    chartView_->setMinimumSize(320, 220);
    chartView_->setInteractive(false);
    chartView_->setAccessibleName(tr("Plot"));
    chartView_->installEventFilter(this);
    canvas()->installEventFilter(this);
    canvas()->setMouseTracking(true);
    setFocusProxy(chartView_);

    readout_->setObjectName("readout");
    readout_->setTextFormat(Qt::PlainText);
    readout_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    reset_->setObjectName("resetView");
    auto* save = new QPushButton(tr("Export plot…"));
    connect(reset_, &QPushButton::clicked, this, &PlotWidget::resetView);
    connect(save, &QPushButton::clicked, this, &PlotWidget::exportWithDialog);

    auto* bar = new QHBoxLayout;
    bar->addWidget(readout_, 1);
    bar->addWidget(reset_);
    bar->addWidget(save);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(chartView_, 1);
    column->addLayout(bar);
    setData({});
}

QWidget* PlotWidget::canvas() const
{
    return chartView_->viewport();
}

void PlotWidget::setData(PlotData plot, bool keepView)
{
    data_ = std::move(plot);
    leftOut_ = data_.leftOut();
    if (keepView && viewChosen_)
        redraw();
    else
        resetView();
    showHint();
}

void PlotWidget::resetView()
{
    view_ = data_.bounds();
    viewChosen_ = false;
    redraw();
}

void PlotWidget::moveView(const QRectF& view)
{
    // Qt Charts ignores a range under 1e-12, and ticks need a few digits to tell apart.
    const auto usable = [](double start, double length) {
        return length > std::max(1e-10, 1e-10 * std::fabs(start)) && std::fabs(start) + length < 1e300;
    };
    if (!usable(view.left(), view.width()) || !usable(view.top(), view.height()))
        return;
    view_ = view;
    viewChosen_ = true;
    redraw();
}

void PlotWidget::redraw()
{
    chart_->applyPalette(palette());
    chart_->display(data_, view_, canvas()->size());
    reset_->setEnabled(viewChosen_);
}

QPointF PlotWidget::positionOf(QPointF value) const
{
    const QRectF area = chart_->plotArea();
    return chartView_->viewportTransform().map(
        chart_->mapToScene(area.left() + (value.x() - view_.left()) / view_.width() * area.width(),
                           area.bottom() - (value.y() - view_.top()) / view_.height() * area.height()));
}

QPointF PlotWidget::valueAt(QPointF position) const
{
    const QRectF pixels(positionOf(view_.topLeft()), positionOf(view_.bottomRight()));
    return {view_.left() + (position.x() - pixels.left()) / pixels.width() * view_.width(),
            view_.top() + (position.y() - pixels.top()) / pixels.height() * view_.height()};
}

void PlotWidget::zoom(double factor, QPointF centre)
{
    moveView({centre + (view_.topLeft() - centre) / factor, view_.size() / factor});
}

bool PlotWidget::handleKey(int key)
{
    constexpr double stride = 0.1;
    switch (key) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(1.25, view_.center()); break;
    case Qt::Key_Minus: zoom(0.8, view_.center()); break;
    case Qt::Key_Left: moveView(view_.translated(-stride * view_.width(), 0)); break;
    case Qt::Key_Right: moveView(view_.translated(stride * view_.width(), 0)); break;
    case Qt::Key_Down: moveView(view_.translated(0, -stride * view_.height())); break;
    case Qt::Key_Up: moveView(view_.translated(0, stride * view_.height())); break;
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
    if (event->type() == QEvent::PaletteChange)
        redraw();
    QWidget::changeEvent(event);
}

void PlotWidget::hover(QPointF position)
{
    constexpr double reach = 12; // pixels
    const QPointF target = valueAt(position);
    const QPointF unit = valueAt(position + QPointF(reach, reach)) - target;
    double nearest = 1;
    const PlotSeries* series = nullptr;
    qsizetype index = 0;
    for (const PlotSeries& candidate : data_.series)
        for (qsizetype k = 0; k < candidate.points.size(); ++k) {
            const QPointF offset = candidate.points[k] - target;
            const QPointF scaled(offset.x() / unit.x(), offset.y() / unit.y());
            if (const double distance = QPointF::dotProduct(scaled, scaled); distance < nearest) {
                nearest = distance;
                series = &candidate;
                index = k;
            }
        }
    if (!series)
        return showHint();
    const QPointF point = series->points[index];
    const QString text = series->describe
                             ? series->describe(index)
                             : QStringLiteral("%1: (%2, %3)")
                                   .arg(series->name, QString::number(point.x()), QString::number(point.y()));
    readout_->setForegroundRole(QPalette::WindowText);
    readout_->setText(text);
    QToolTip::showText(canvas()->mapToGlobal(position.toPoint()), "<nobr>" + text.toHtmlEscaped() + "</nobr>",
                       canvas());
}

void PlotWidget::showHint()
{
    QToolTip::hideText();
    readout_->setForegroundRole(leftOut_ ? QPalette::WindowText : QPalette::PlaceholderText);
    readout_->setText(
        leftOut_ ? tr("%1 left out as %2")
                       .arg(leftOut_ == 1 ? tr("1 point") : tr("%1 points").arg(leftOut_), data_.leftOutAs)
                 : tr("Scroll to zoom, drag to pan, hover for values"));
}

void PlotWidget::exportTo(const QString& path) const
{
    exportPlot(data_, view_, path);
}

void PlotWidget::exportWithDialog()
{
    const QString path = askWhereToSave(this, tr("Export plot"), QStringLiteral("plot"),
                                        {{tr("PNG image"), "png"},
                                         {tr("SVG drawing"), "svg"},
                                         {tr("PDF document"), "pdf"},
                                         {tr("The plot's data"), "csv"}});
    try {
        if (!path.isEmpty())
            exportTo(path);
    } catch (const std::exception& error) {
        showFailure(this, tr("The plot was not exported"), QString::fromStdString(describe(error)));
    }
}

} // namespace tessera::ui
