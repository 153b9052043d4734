#pragma once

#include <QPainter>
#include <QWidget>

namespace tessera::ui {

/// Fades the widgets that it lies over, and lets the mouse through to them. It starts hidden.
class Veil : public QWidget {
public:
    Veil()
    {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        hide();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QColor tint = palette().color(QPalette::Window);
        tint.setAlpha(160);
        QPainter(this).fillRect(rect(), tint);
    }
};

} // namespace tessera::ui
