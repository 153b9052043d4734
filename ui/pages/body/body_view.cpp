#include "ui/pages/body/body_view.h"

#include "ui/pages/body/body_backdrop.h"
#include "ui/pages/body/body_overlay.h"

#include <QOffscreenSurface>
#include <QPainter>
#include <QWheelEvent>

namespace tessera::ui {

BodyView::BodyView(bool tryOpenGl) : tryOpenGl_(tryOpenGl)
{
    setFrameShape(StyledPanel);
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
    setMinimumSize(300, 240);
    setAccessibleName(tr("Body"));
    painting_.setMaxThreadCount(1);
    painting_.setExpiryTimeout(-1); // an OpenGL context stays with its thread
    stillness_.setSingleShot(true);
    stillness_.setInterval(180);
    connect(&stillness_, &QTimer::timeout, this, &BodyView::redraw);
}

BodyView::~BodyView()
{
    abandoned_ = true;
    painting_.start([this] { renderer_.reset(); });
    painting_.waitForDone();
}

void BodyView::present(SharedBody result, const BodyDisplay& display, std::optional<std::uint32_t> picked)
{
    constexpr double secondsForSmoothness = 0.025;
    if ((display.orbit != display_.orbit || display.cut != display_.cut) &&
        secondsForStill_ > secondsForSmoothness)
        stillness_.start();
    result_ = std::move(result);
    display_ = display;
    picked_ = picked;
    redraw();
    update();
}

bool BodyView::busy() const
{
    return drawing_ || stillness_.isActive() || picker_.busy();
}

QRectF BodyView::area() const
{
    return result_ ? bodyArea(rect(), *result_, font()) : QRectF(rect());
}

Orbit BodyView::orbit() const
{
    return display_.orbit.value_or(result_ ? result_->loaded->scene.home : Orbit());
}

QPointF BodyView::positionOf(const mesh::Vector& point) const
{
    return orbit().projection(area()).map(result_->loaded->scene.place(point)).toPointF();
}

// One picture is under way at a time. A quick one is finished even if outdated, so that something shows.
void BodyView::redraw()
{
    if (!result_ || area().isEmpty())
        return;
    const BodyFrame frame{
        result_, display_, BodyInks(palette()), area().size(), devicePixelRatioF(), stillness_.isActive()};
    if (drawing_) {
        if (frame != *drawing_ && !drawing_->moving && frame.scene().coarse)
            abandoned_ = true;
        return;
    }
    if (frame == shown_)
        return;
    if (tryOpenGl_ && !surface_) {
        surface_ = std::make_unique<QOffscreenSurface>();
        surface_->create();
    }
    drawing_ = frame;
    abandoned_ = false;
    painting_.start([this, frame] { draw(frame); });
}

// On the painting thread.
void BodyView::draw(const BodyFrame& frame)
{
    const Stopwatch watch;
    const Progress progress{[this] { return abandoned_.load(); }, {}};
    QImage picture;
    bool openGl = false;
    try {
        if (surface_ && !renderer_)
            renderer_.emplace(*surface_);
        if (renderer_)
            picture = renderer_->render(frame, progress);
        openGl = !picture.isNull();
        if (!openGl)
            picture = rasterise(frame, progress);
        paintBackdrop(picture, frame, progress);
        paintStrokes(picture, frame, progress);
    } catch (const std::exception&) { // abandoned, or out of memory: the marks alone are then shown
        picture = {};
    }
    const auto deliver = [this, frame, picture, openGl, seconds = watch.seconds()] {
        drawing_.reset();
        if (!frame.moving)
            secondsForStill_ = picture.isNull() ? INFINITY : seconds;
        if (!picture.isNull() || !abandoned_) {
            shown_ = frame;
            picture_ = picture;
            usesOpenGl_ = openGl;
            update();
            emit pictureChanged();
        }
        redraw();
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
}

void BodyView::setTitle(const std::optional<QString>& title)
{
    title_ = title;
    update();
}

Figure BodyView::figure() const
{
    if (!result_)
        throw InputError("there is no body to export");
    QPalette paper = palette();
    paper.setColor(QPalette::Base, Qt::white);
    paper.setColor(QPalette::Text, Qt::black);
    return {result_->loaded->name,
            [result = result_, display = display_, picked = picked_, title = title_, inks = BodyInks(paper),
             font = font()](QPainter& painter, const QRectF& whole) {
                painter.setFont(font);
                const BodyFrame frame{result, display, inks, bodyArea(whole, *result, font).size(),
                                      std::clamp(painter.transform().m11(), 2.0, 6.0)};
                QImage picture = rasterise(frame, {});
                paintBackdrop(picture, frame, {});
                paintStrokes(picture, frame, {});
                paintBody(painter, whole, frame, picture, picked, title);
            },
            [result = result_](const std::filesystem::path& path, const Progress& progress) {
                AtomicFile file(path);
                writeSimplices(*result, 0, result->loaded->mesh().size(), file, progress);
                file.commit();
            }};
}

bool BodyView::event(QEvent* event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::Resize || type == QEvent::PaletteChange || type == QEvent::FontChange ||
        type == QEvent::ScreenChangeInternal)
        redraw();
    return QFrame::event(event);
}

void BodyView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    drawFrame(&painter);
    if (shown_)
        paintBody(painter, rect(), *shown_, picture_,
                  shown_->result->loaded == result_->loaded ? picked_ : std::nullopt, title_);
}

void BodyView::turn(QPointF degrees)
{
    Orbit turned = orbit();
    turned.yaw = static_cast<float>(std::remainder(turned.yaw + degrees.x(), 360));
    turned.pitch = static_cast<float>(std::clamp(turned.pitch + degrees.y(), -90.0, 90.0));
    emit orbitChosen(turned);
}

void BodyView::pan(QPointF pixels)
{
    Orbit moved = orbit();
    moved.pan += 2 * pixels / std::min(area().width(), area().height());
    emit orbitChosen(moved);
}

void BodyView::zoom(double factor, QPointF about)
{
    Orbit zoomed = orbit();
    const double before = zoomed.zoom;
    zoomed.zoom = static_cast<float>(std::clamp(before * factor, 0.2, 500.0));
    const QPointF fixed = 2 * (about - area().center()) / std::min(area().width(), area().height());
    zoomed.pan = fixed + (zoomed.pan - fixed) * (zoomed.zoom / before);
    emit orbitChosen(zoomed);
}

void BodyView::pick(QPointF position, bool twice)
{
    if (!result_)
        return;
    picker_.start([this, loaded = result_->loaded, from = orbit(), cut = display_.cut, within = area(),
                   position, twice](const Progress&) -> JobRunner::Delivery {
        return [this, loaded, twice, simplex = loaded->scene.pick(from, cut, within, position)] {
            if (loaded == result_->loaded)
                emit simplexChosen(simplex, twice);
        };
    });
}

void BodyView::mousePressEvent(QMouseEvent* event)
{
    pressedAt_ = dragFrom_ = event->position();
    dragged_ = false;
}

void BodyView::mouseMoveEvent(QMouseEvent* event)
{
    constexpr double degreesPerPixel = 0.5;
    dragged_ |= (event->position() - pressedAt_).manhattanLength() > 3;
    if (!dragged_)
        return;
    const QPointF step = event->position() - std::exchange(dragFrom_, event->position());
    if (event->buttons() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier))
        turn(step * degreesPerPixel);
    else
        pan(step);
}

void BodyView::mouseReleaseEvent(QMouseEvent* event)
{
    if (!dragged_ && event->button() == Qt::LeftButton)
        pick(event->position(), false);
}

void BodyView::mouseDoubleClickEvent(QMouseEvent* event)
{
    mousePressEvent(event);
    dragged_ = true; // so that letting go is no click
    if (event->button() == Qt::LeftButton)
        pick(event->position(), true);
}

void BodyView::wheelEvent(QWheelEvent* event)
{
    zoom(std::pow(1.25, event->angleDelta().y() / 120.0), event->position());
}

void BodyView::keyPressEvent(QKeyEvent* event)
{
    const auto step = [&](QPointF direction) {
        if (event->modifiers().testFlag(Qt::ShiftModifier))
            pan(30 * direction);
        else
            turn(10 * direction);
    };
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(1.25, area().center());
    case Qt::Key_Minus: return zoom(0.8, area().center());
    case Qt::Key_Left: return step({-1, 0});
    case Qt::Key_Right: return step({1, 0});
    case Qt::Key_Up: return step({0, -1});
    case Qt::Key_Down: return step({0, 1});
    case Qt::Key_Space: return pick(area().center(), false);
    case Qt::Key_Home: emit orbitChosen(std::nullopt); return;
    default: return QFrame::keyPressEvent(event);
    }
}

} // namespace tessera::ui
