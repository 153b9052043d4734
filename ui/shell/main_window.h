#pragma once

#include "ui/common/preferences.h"
#include "ui/pages/page.h"
#include "ui/shell/document.h"
#include "ui/shell/undo_input.h"

#include <QMainWindow>
#include <QPointer>

class QTabBar;

namespace tessera::ui {

/// Where a window keeps what outlasts it. Without these, it reads and leaves nothing.
struct Storage {
    QString settingsFile{};
    QString recoveryFolder{};

    static Storage ofUser();
};

/// A tab for each of pageKinds(), the menus, and the workspace.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Opens on a file, which may be a workspace, or else on an example. `first` is a position in
    /// pageKinds(); without it, the file chooses.
    explicit MainWindow(const PageContext& context, std::optional<int> first = {}, const QString& file = {},
                        const Storage& storage = {});

    /// The one in sight.
    Page& page() const;
    Page& showPage(int index);

    /// A workspace, or an input on the given page, or else on the one that its content calls for.
    void open(const QString& file, std::optional<int> index = {});

    Document& document() { return document_; }

    /// Why the last workspace was not opened or saved; empty if it was.
    QString failure() const { return failure_; }

    /// For this window only; a choice in the menu is remembered too.
    void setTheme(Theme theme);

    /// The stage: large type, and of each page only the plot and its sliders.
    void setPresenting(bool on);

    /// The same on the whole screen, as F5 does.
    void presentOnScreen(bool on);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* createTabs();
    void connectParts();
    void remember(const QString& file, const QString& page);
    void openWithDialog();

    // In window_menus.cpp.
    void createMenus();
    void createFileMenu();
    void createEditMenu();
    void createViewMenu();
    void createHelpMenu();
    void showPageActions();
    void fillRecentMenu(QMenu& menu);

    Preferences preferences_;
    PageStack* pages_;
    Document document_;
    std::optional<UndoInput> undo_; // once there is a page
    QString failure_;
    QTabBar* tabs_;
    Qt::WindowStates stateOffStage_;
    NoticeBar* notice_;
    QMenu* fileMenu_ = nullptr;
    QAction* afterPageActions_ = nullptr;
    QList<QPointer<QAction>> pageActions_;
    QList<QAction*> themes_;
    QAction* presenting_ = nullptr;
};

} // namespace tessera::ui
