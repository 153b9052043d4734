#pragma once

#include "ui/common/plot_style.h"
#include "ui/pages/fractal/fractal.h"
#include "ui/plots/figure.h"

#include <QWidget>

namespace tessera::ui {

/// A window on the complex plane. Dragging or the arrow keys pan, the wheel or + and - zoom, and Home
/// resets. Until a new frame comes, the old ones move and stretch.
class FractalView : public QWidget, public FigureSource {
    Q_OBJECT

public:
    FractalView(QPointF centre, double span);

    Viewport viewport() const { return {centre_, span_, size() * devicePixelRatioF()}; }
    double magnification() const { return home_.span / span_; }
    const Viewport& home() const { return home_; }
    bool atHome() const;
    void moveTo(QPointF centre, double span);
    void resetView() { moveTo(home_.centre, home_.span); }

    /// Positions are in the widget's coordinates.
    QPointF pointAt(QPointF position) const;
    QPointF positionOf(QPointF point) const;

    void setFrame(const std::shared_ptr<const FractalFrame>& frame);
    void setColourMap(const ColourMap& map);

    /// The frame with axes. Its figure takes the title and the labels of a style. Both throw InputError if
    /// there is no frame.
    PlotData plot() const;
    Figure figure() const override;
    void setPlotStyle(const PlotStyle& style) { style_ = style; }

    /// A view with a marker lets the user move it: by a click, by dragging it, or by Shift and the arrows.
    void setMarker(QPointF point);

    /// A warning along the top edge; empty for none.
    void setNotice(const QString& notice);
    QString notice() const { return notice_; }

signals:
    void viewChanged();
    void picked(QPointF point);
    void hovered(QPointF point);
    void unhovered();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Layer {
        std::shared_ptr<const FractalFrame> frame;
        QImage picture;
    };
    enum class Gesture { None, Click, Pan, Pick };

    void zoom(double factor, QPointF position);
    bool onMarker(QPointF position) const;
    double sampleSize(const Layer& layer) const;
    void paintLayer(QPainter& painter, const Layer& layer) const;

    Viewport home_;
    QPointF centre_;
    double span_;
    const ColourMap* map_ = &colourMaps().front();
    Layer latest_;
    Layer sharp_; // the last full frame of the same subject
    std::optional<QPointF> marker_;
    PlotStyle style_;
    QString notice_;
    Gesture gesture_ = Gesture::None;
    QPointF pressedAt_;
};

} // namespace tessera::ui
