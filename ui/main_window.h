#pragma once

#include "ui/pages/page.h"

#include <QMainWindow>

class QStackedWidget;
class QTabBar;

namespace tessera::ui {

/// A tab for each of pageKinds(). A page is made when it is first shown, and then keeps its state.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Opens on the page at a position in pageKinds(), with a file or else an example.
    explicit MainWindow(const PageContext& context, int first = 0, const QString& file = {});

    /// The one in sight.
    Page& page() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void createTabs();
    void createMenus();
    void fillFileMenu();
    void showPage(int index, const QString& file = {});

    PageContext context_;
    std::vector<Page*> pages_;
    QTabBar* tabs_;
    QStackedWidget* stack_;
    QMenu* fileMenu_ = nullptr;
};

} // namespace tessera::ui
