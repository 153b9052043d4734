// The menus of MainWindow.

#include "ui/shell/main_window.h"

#include "core/base/host.h"
#include "ui/shell/page_kinds.h"
#include "ui/shell/page_stack.h"

#include <QActionGroup>
#include <QApplication>
#include <QKeyEvent>
#include <QMenuBar>
#include <QMessageBox>

namespace tessera::ui {
namespace {

// Does what these keys would do in the widget that has the focus.
void pressInFocus(const QKeySequence& keys)
{
    QWidget* focus = QApplication::focusWidget();
    if (!focus)
        return;
    for (QAction* own : focus->actions())
        if (own->shortcut() == keys)
            return own->trigger();
    QKeyEvent press(QEvent::KeyPress, keys[0].key(), keys[0].keyboardModifiers());
    QApplication::sendEvent(focus, &press);
}

QString shortcutTable(const QMenuBar& bar)
{
    QString rows;
    const auto add = [&](const QString& keys, const QString& effect) {
        rows += "<tr><td><b>" + keys.toHtmlEscaped() + "</b>&nbsp;&nbsp;&nbsp;</td><td>" +
                effect.toHtmlEscaped() + "</td></tr>";
    };
    for (const QAction* title : bar.actions())
        for (const QAction* action : title->menu()->actions())
            if (!action->shortcut().isEmpty() && action->shortcutContext() != Qt::WidgetShortcut &&
                !action->isCheckable() && action->data().isNull())
                add(action->shortcut().toString(QKeySequence::NativeText), action->iconText());
    add("Ctrl+Z, Ctrl+Shift+Z", MainWindow::tr("Undo or redo a change on this page"));
    add("Ctrl+1, Ctrl+2, …", MainWindow::tr("Go to a page"));
    add("F5, F11", MainWindow::tr("Stage, full screen"));
    add("Esc", MainWindow::tr("Cancel the job, or leave the stage"));
    add("+, -, arrows, Home", MainWindow::tr("Zoom, move and reset a plot"));
    add("X, Y; with Shift", MainWindow::tr("Zoom one axis in; out"));
    add("Menu", MainWindow::tr("Copy or export the plot or table in focus"));
    return "<table>" + rows + "</table>";
}

} // namespace

void MainWindow::createMenus()
{
    createFileMenu();
    createEditMenu();
    createViewMenu();

    QMenu* go = menuBar()->addMenu(tr("&Go"));
    const int count = static_cast<int>(pageKinds().size());
    for (int index = 0; index < count; ++index)
        go->addAction(pageKinds()[index].title, Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + index), this,
                      [this, index] { showPage(index); })
            ->setData(index);
    go->addSeparator();
    go->addAction(tr("&Next page"), Qt::CTRL | Qt::Key_PageDown, this,
                  [this, count] { showPage((pages_->shown() + 1) % count); });
    go->addAction(tr("&Previous page"), Qt::CTRL | Qt::Key_PageUp, this,
                  [this, count] { showPage((pages_->shown() + count - 1) % count); });
    createHelpMenu();
}

void MainWindow::createFileMenu()
{
    QMenu* menu = fileMenu_ = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&New workspace"), QKeySequence::New, &document_, &Document::reset);
    menu->addAction(tr("&Open…"), QKeySequence::Open, this, &MainWindow::openWithDialog);
    menu->addAction(tr("Open on t&his page…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this,
                    [this] { page().openWithDialog(); });
    QMenu* recent = menu->addMenu(tr("Open rec&ent"));
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(*recent); });
    menu->addSeparator();
    menu->addAction(tr("Save &workspace"), QKeySequence::Save, &document_, &Document::save);
    menu->addAction(tr("Save workspace &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, &document_,
                    &Document::saveWithDialog);
    menu->addSeparator();
    menu->addAction(tr("&Compute"), Qt::CTRL | Qt::Key_Return, this, [this] { page().compute(); });
    menu->addSeparator();
    afterPageActions_ = menu->addAction(tr("Export &plot…"), Qt::CTRL | Qt::Key_E, this,
                                        [this] { page().exportPlotWithDialog(); });
    menu->addAction(tr("E&xport animation…"), this, [this] { page().exportAnimationWithDialog(); });
    menu->addSeparator();
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::showPageActions()
{
    for (const QPointer<QAction>& action : std::exchange(pageActions_, {}))
        if (action)
            fileMenu_->removeAction(action);
    for (QAction* action : page().actions()) {
        fileMenu_->insertAction(afterPageActions_, action);
        pageActions_.append(action);
    }
}

void MainWindow::fillRecentMenu(QMenu& menu)
{
    menu.clear();
    const QList<Preferences::Recent> list = preferences_.recent();
    for (const Preferences::Recent& entry : list) {
        QString text = fontMetrics().elidedText(entry.file.simplified(), Qt::ElideMiddle,
                                                70 * fontMetrics().averageCharWidth());
        menu.addAction(text.replace("&", "&&"), this,
                       [this, entry] { open(entry.file, findPage(entry.page)); });
    }
    menu.addSeparator();
    menu.addAction(tr("&Clear the list"), this, [this] { preferences_.clearRecent(); })
        ->setEnabled(!list.isEmpty());
}

void MainWindow::createEditMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    // These entries only name their keys, which go straight to UndoInput or to the widget.
    QAction* undo = menu->addAction(tr("&Undo"), QKeySequence::Undo, this, [this] { undo_->undo(); });
    QAction* redo =
        menu->addAction(tr("&Redo"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z, this, [this] { undo_->redo(); });
    undo->setShortcutContext(Qt::WidgetShortcut);
    redo->setShortcutContext(Qt::WidgetShortcut);
    connect(menu, &QMenu::aboutToShow, this, [this, undo, redo] { undo_->enable(*undo, *redo); });
    connect(menu, &QMenu::aboutToHide, this, [undo, redo] { // nothing says when a page changes
        undo->setEnabled(true);
        redo->setEnabled(true);
    });
    const auto forward = [&](const QString& text, const QKeySequence& keys) {
        menu->addAction(text, keys, this, [keys] { pressInFocus(keys); })
            ->setShortcutContext(Qt::WidgetShortcut);
    };
    menu->addSeparator();
    forward(tr("Cu&t"), QKeySequence::Cut);
    forward(tr("&Copy"), QKeySequence::Copy);
    forward(tr("&Paste"), QKeySequence::Paste);
    forward(tr("Select &all"), QKeySequence::SelectAll);
    menu->addSeparator();
    menu->addAction(tr("Copy p&lot"), Qt::CTRL | Qt::SHIFT | Qt::Key_C, this, [this] { page().copyPlot(); });
    menu->addAction(tr("Copy as co&mmand"), Qt::CTRL | Qt::SHIFT | Qt::Key_K, this,
                    [this] { page().copyCommand(); });
}

void MainWindow::createViewMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    auto* group = new QActionGroup(this);
    for (const QString& title : {tr("&System theme"), tr("&Light theme"), tr("&Dark theme")}) {
        themes_.append(menu->addAction(title, this, [this, theme = static_cast<Theme>(themes_.size())] {
            setTheme(theme);
            preferences_.setTheme(theme);
        }));
        group->addAction(themes_.last())->setCheckable(true);
    }
    themes_.first()->setChecked(true);
    menu->addSeparator();
    presenting_ = menu->addAction(tr("Sta&ge"), Qt::Key_F5, this, &MainWindow::presentOnScreen);
    presenting_->setCheckable(true);
    QAction* whole = menu->addAction(tr("&Full screen"), Qt::Key_F11, this,
                                     [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
    whole->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, whole, [this, whole] { whole->setChecked(isFullScreen()); });
}

void MainWindow::createHelpMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    menu->addAction(tr("&Keyboard shortcuts"), QKeySequence::HelpContents, this, [this] {
        QMessageBox::about(this, tr("Keyboard shortcuts"), shortcutTable(*menuBar()));
    });
    menu->addAction(tr("&About Tessera"), this, [this] {
        QMessageBox::about(this, tr("About Tessera"),
                           tr("Tessera %1\nA workbench for batched numerics.")
                               .arg(QString::fromStdString(std::string(version()))));
    });
}

} // namespace tessera::ui
