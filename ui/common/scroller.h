#pragma once

#include <QScrollArea>

namespace tessera::ui {

/// Gives a widget all of its room, and scrolls only if that is less than the widget's minimum. A resizable
/// QScrollArea would scroll below the preferred height, as soon as a label wraps.
class Scroller : public QScrollArea {
public:
    /// It scrolls in the given directions, and in another is as large as the widget must be.
    Scroller(QWidget* contents, Qt::Orientations directions);

    QSize sizeHint() const override { return minimumSizeHint(); }
    QSize minimumSizeHint() const override;

protected:
    bool viewportEvent(QEvent* event) override;

private:
    void fitContents();

    Qt::Orientations directions_;
};

} // namespace tessera::ui
