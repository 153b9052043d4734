#pragma once

#include <QPainter>
#include <QTabBar>

namespace tessera::ui {

/// Flat tabs, with a line under the chosen one. A style sheet would cut its parent off from theme changes.
class PageTabs : public QTabBar {
protected:
    QSize tabSizeHint(int index) const override
    {
        return {fontMetrics().horizontalAdvance(tabText(index)) + 36, fontMetrics().height() + 15};
    }

    QSize minimumTabSizeHint(int index) const override { return tabSizeHint(index); }

    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        for (int index = 0; index < count(); ++index) {
            const QRect tab = tabRect(index);
            painter.setPen(palette().color(QPalette::Text));
            painter.drawText(tab, Qt::AlignCenter, tabText(index));
            if (index != currentIndex())
                continue;
            painter.fillRect(tab.adjusted(0, tab.height() - 3, 0, 0), palette().highlight());
            if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
                painter.setPen(palette().color(QPalette::Highlight));
                painter.drawRect(tab.adjusted(0, 0, -1, -1));
            }
        }
    }
};

} // namespace tessera::ui
