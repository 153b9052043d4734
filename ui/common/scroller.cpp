#include "ui/common/scroller.h"

#include <QEvent>
#include <QLayout>
#include <QScrollBar>

namespace tessera::ui {

Scroller::Scroller(QWidget* contents, Qt::Orientations directions) : directions_(directions)
{
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    if (!directions.testFlag(Qt::Horizontal))
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setWidget(contents);
}

QSize Scroller::minimumSizeHint() const
{
    QSize least = QScrollArea::minimumSizeHint();
    if (!directions_.testFlag(Qt::Horizontal))
        least.setWidth(std::max(widget()->minimumSizeHint().width(), widget()->minimumWidth()) +
                       verticalScrollBar()->sizeHint().width());
    return least;
}

bool Scroller::viewportEvent(QEvent* event)
{
    if (widget() && event->type() == QEvent::LayoutRequest)
        updateGeometry();
    if (widget() && (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest))
        fitContents();
    return QScrollArea::viewportEvent(event);
}

void Scroller::fitContents()
{
    const QSize least = widget()->minimumSizeHint();
    const QLayout* inner = widget()->layout();
    const auto within = [&](QSize room) {
        const QSize size = room.expandedTo(least);
        return inner && inner->hasHeightForWidth()
                   ? size.expandedTo({0, inner->minimumHeightForWidth(size.width())})
                   : size;
    };
    const QSize whole = maximumViewportSize();
    QSize room = whole;
    if (within(whole).width() > whole.width() && directions_.testFlag(Qt::Horizontal))
        room.rheight() -= horizontalScrollBar()->sizeHint().height();
    if (within(room).height() > room.height())
        room.rwidth() -= verticalScrollBar()->sizeHint().width();
    widget()->resize(within(room));
}

} // namespace tessera::ui
