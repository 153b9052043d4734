#pragma once

#include "ui/pages/taylor/taylor_inputs.h"

#include <QFrame>

namespace tessera::ui {

/// One simplex of a batch in a coordinate plane, among the others if they are few. Its vertices are dragged,
/// or chosen with Space and moved with the arrow keys.
class SimplexView : public QFrame {
    Q_OBJECT

public:
    SimplexView();

    /// These three fit the view to the simplex, and signal nothing.
    void setSimplices(std::shared_ptr<const SimplexSet> simplices, const Moves& moves);
    void select(std::size_t index);
    void setPlane(std::pair<int, int> axes);

    /// Keeps the view, unless a vertex would be out of sight.
    void setMoves(const Moves& moves);

    std::size_t selected() const { return selected_; }
    const Moves& moves() const { return moves_; }

    /// Of a vertex of the selected simplex, and of any point, in the widget.
    QPointF vertexPosition(int vertex) const { return place(pointOf(selected_, vertex)); }
    QPointF place(QPointF point) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void moved();
    void picked(std::size_t index);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::span<const double> coordinatesOf(std::size_t index) const;
    QPointF pointOf(std::size_t index, int vertex) const;
    QPolygonF outlineOf(std::size_t index) const;
    std::size_t othersShown() const;
    double scale() const; // pixels to a unit
    QPointF pointAt(QPointF position) const;
    int vertexNear(QPointF position) const;
    void moveVertex(QPointF to, double grain);
    void fit();
    void fitIfOutOfSight(int vertex);
    void paintGrid(QPainter& painter) const;
    void paintSelected(QPainter& painter) const;

    std::shared_ptr<const SimplexSet> simplices_;
    Moves moves_;
    std::size_t selected_ = 0;
    int vertex_ = 0;
    std::optional<QPointF> grip_; // from the pointer to the vertex, while it is dragged
    std::pair<int, int> axes_{0, 1};
    QPointF centre_;
    double reach_ = 1; // from the centre to the nearest edge
};

} // namespace tessera::ui
