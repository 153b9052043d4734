#pragma once

#include "ui/common/job_runner.h"
#include "ui/pages/body/body_renderer.h"
#include "ui/plots/figure.h"

#include <QFrame>
#include <QTimer>

namespace tessera::ui {

/// A body to orbit, pan, zoom and pick from. Pictures are drawn on a thread of its own, and coarsely while
/// a large body moves, so that the window never waits for one.
class BodyView : public QFrame, public FigureSource {
    Q_OBJECT

public:
    /// Without OpenGL, or if that fails, the same picture is drawn in memory.
    explicit BodyView(bool tryOpenGl);
    ~BodyView() override;

    void present(SharedBody result, const BodyDisplay& display, std::optional<std::uint32_t> picked);

    /// Whether a finer picture or a pick is on its way.
    bool busy() const;
    bool usesOpenGl() const { return usesOpenGl_; }

    /// Where a point of the body's own coordinates is shown.
    QPointF positionOf(const mesh::Vector& point) const;

    /// Throws tessera::Error if there is no body.
    Figure figure() const override;

    /// In place of the body's name.
    void setTitle(const std::optional<QString>& title);

signals:
    /// Empty for the body's own view.
    void orbitChosen(std::optional<tessera::ui::Orbit> orbit);
    void simplexChosen(std::optional<std::uint32_t> simplex, bool twice);
    void pictureChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF area() const;
    Orbit orbit() const;
    void redraw();
    void draw(const BodyFrame& frame);
    void turn(QPointF degrees);
    void pan(QPointF pixels);
    void zoom(double factor, QPointF about);
    void pick(QPointF position, bool twice);

    bool tryOpenGl_;
    bool usesOpenGl_ = false;
    SharedBody result_;
    BodyDisplay display_;
    std::optional<std::uint32_t> picked_;
    std::optional<QString> title_;
    std::optional<BodyFrame> shown_;
    std::optional<BodyFrame> drawing_;
    QImage picture_;
    double secondsForStill_ = 0;
    QTimer stillness_; // runs for a moment after each movement
    QPointF pressedAt_;
    QPointF dragFrom_;
    bool dragged_ = false;
    JobRunner picker_;

    std::unique_ptr<QOffscreenSurface> surface_;
    std::optional<BodyRenderer> renderer_; // belongs to the painting thread
    std::atomic<bool> abandoned_ = false;
    QThreadPool painting_;
};

} // namespace tessera::ui
