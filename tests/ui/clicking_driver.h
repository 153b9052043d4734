#pragma once

#include "tests/ui/workspace_driver.h"

#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>

namespace tessera::test {

/// Reaches pages, examples and lessons as a user does.
class ClickingDriver : public WorkspaceDriver {
protected:
    QJsonObject state() const { return window_->page().wholeState(QDir::root(), false); }

    bool clickTab(QTabBar* bar, int tab) const
    {
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
        return settle();
    }

    bool clickPage(const QString& name) const
    {
        return clickTab(window_->findChild<QTabBar*>("pages"), ui::pageNamed(name));
    }

    bool clickRow(const char* name, int row) const
    {
        auto* list = find<QListWidget>(name);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualItemRect(list->item(row)).center());
        return settle();
    }

    /// The first entry that starts with the text.
    bool clickEntry(QMenu& menu, const QString& text) const
    {
        for (QAction* entry : menu.actions())
            if (entry->text().startsWith(text)) {
                QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(entry).center());
                return settle();
            }
        menu.close();
        return false;
    }

    bool clickExample(const QString& name) const
    {
        QMenu* menu = find<QPushButton>("examples")->menu();
        menu->popup(find("examples")->mapToGlobal(QPoint()));
        return clickEntry(*menu, name);
    }
};

} // namespace tessera::test
