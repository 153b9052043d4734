#include "ui/main_window.h"

#include "core/base/host.h"
#include "ui/pages/body_page.h"
#include "ui/pages/page_kinds.h"
#include "ui/pages/taylor_page.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QTabBar>

namespace tessera::ui {
namespace {

QString droppedFile(const QDropEvent& event)
{
    return event.mimeData()->urls().value(0).toLocalFile();
}

} // namespace

MainWindow::MainWindow(const PageContext& context, int first, const QString& file)
    : context_(context), pages_(pageKinds().size()), tabs_(new QTabBar), stack_(new QStackedWidget)
{
    setWindowTitle(tr("Tessera"));
    setWindowIcon(QIcon(QStringLiteral(":/icons/tessera.svg")));
    setAcceptDrops(true);
    const QSize wanted(1280, 760);
    resize(QGuiApplication::platformName() == "offscreen" ? wanted
                                                          : wanted.boundedTo(screen()->availableSize()));
    createTabs();
    createMenus();
    showPage(first, file);
}

void MainWindow::createTabs()
{
    tabs_->setObjectName("pages");
    tabs_->setAccessibleName(tr("Pages"));
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setStyleSheet(QStringLiteral(
        "QTabBar { background: palette(base); }"
        "QTabBar::tab { padding: 7px 18px 5px; border: none; border-bottom: 3px solid transparent; }"
        "QTabBar::tab:hover { border-color: palette(mid); }"
        "QTabBar::tab:selected { border-color: palette(highlight); }"));
    for (const PageKind& kind : pageKinds())
        tabs_->addTab(kind.title);
    connect(tabs_, &QTabBar::currentChanged, this, [this](int index) { showPage(index); });

    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(tabs_);
    column->addWidget(stack_, 1);
}

void MainWindow::createMenus()
{
    fileMenu_ = menuBar()->addMenu(tr("&File"));
    QMenu* go = menuBar()->addMenu(tr("&Go"));
    for (int index = 0; index < tabs_->count(); ++index)
        go->addAction(tabs_->tabText(index), Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + index), this,
                      [this, index] { showPage(index); });
    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Tessera"), this, [this] {
        QMessageBox::about(this, tr("About Tessera"),
                           tr("Tessera %1\nA workbench for batched numerics.")
                               .arg(QString::fromStdString(std::string(version()))));
    });
}

void MainWindow::fillFileMenu()
{
    fileMenu_->clear();
    fileMenu_->addAction(tr("&Open…"), QKeySequence::Open, &page(), &Page::openWithDialog);
    fileMenu_->addAction(tr("&Compute"), Qt::CTRL | Qt::Key_Return, &page(), &Page::compute);
    fileMenu_->addSeparator();
    fileMenu_->addActions(page().actions());
    fileMenu_->addAction(tr("Export &plot…"), Qt::CTRL | Qt::Key_E, &page(), &Page::exportPlotWithDialog);
    fileMenu_->addSeparator();
    fileMenu_->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::showPage(int index, const QString& file)
{
    Page*& shown = pages_[index];
    if (!shown) {
        shown = pageKinds()[index].create(context_, file);
        stack_->addWidget(shown);
        if (const auto* body = qobject_cast<BodyPage*>(shown))
            connect(body, &BodyPage::taylorRequested, this, [this](const TaylorInputs& inputs) {
                showPage(pageNamed("taylor"));
                static_cast<TaylorPage&>(page()).openInputs(inputs);
            });
    } else if (!file.isEmpty()) {
        shown->open(file);
    }
    stack_->setCurrentWidget(shown);
    const QSignalBlocker quiet(tabs_);
    tabs_->setCurrentIndex(index);
    fillFileMenu();
}

Page& MainWindow::page() const
{
    return *pages_[tabs_->currentIndex()];
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!droppedFile(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    const QString file = droppedFile(*event);
    showPage(pageFor(file, tabs_->currentIndex()), file);
}

} // namespace tessera::ui
