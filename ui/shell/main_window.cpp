#include "ui/shell/main_window.h"

#include "ui/common/appearance.h"
#include "ui/common/forms.h"
#include "ui/common/notice_bar.h"
#include "ui/common/page_tabs.h"
#include "ui/common/scroller.h"
#include "ui/pages/body/body_page.h"
#include "ui/pages/taylor/taylor_page.h"
#include "ui/shell/page_kinds.h"
#include "ui/shell/page_stack.h"

#include <QAction>
#include <QBoxLayout>
#include <QDropEvent>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QStandardPaths>
#include <QToolButton>

namespace tessera::ui {
namespace {

QStringList droppedFiles(const QDropEvent& event)
{
    QStringList files;
    for (const QUrl& url : event.mimeData()->urls())
        if (url.isLocalFile())
            files.append(url.toLocalFile());
    return files;
}

} // namespace

Storage Storage::ofUser()
{
    return {QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/tessera/window.ini",
            QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tessera/recovery"};
}

MainWindow::MainWindow(const PageContext& context, std::optional<int> first, const QString& file,
                       const Storage& storage)
    : preferences_(storage.settingsFile), pages_(new PageStack(context)), document_(*this, *pages_),
      tabs_(new PageTabs), notice_(new NoticeBar("notice"))
{
    setWindowIcon(QIcon(QStringLiteral(":/icons/tessera.svg")));
    setAcceptDrops(true);
    const QSize wanted = preferences_.windowSize().isValid() ? preferences_.windowSize() : QSize(1280, 760);
    resize(QGuiApplication::platformName() == "offscreen" ? wanted
                                                          : wanted.boundedTo(screen()->availableSize()));
    setWindowState(preferences_.maximised() ? Qt::WindowMaximized : Qt::WindowNoState);

    auto* offer = new NoticeBar("recovery");
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(createTabs());
    column->addWidget(offer);
    column->addWidget(notice_);
    column->addWidget(new Scroller(pages_, Qt::Horizontal | Qt::Vertical), 1);
    createMenus();
    connectParts();
    if (preferences_.theme() != Theme::System)
        setTheme(preferences_.theme());

    if (!file.isEmpty())
        open(file, first);
    if (pages_->count() == 0)
        showPage(first.value_or(0));
    document_.markUnchanged();
    undo_.emplace(*this, *pages_);
    if (!storage.recoveryFolder.isEmpty())
        document_.startRecovery(storage.recoveryFolder, *offer);
}

QWidget* MainWindow::createTabs()
{
    tabs_->setObjectName("pages");
    tabs_->setAccessibleName(tr("Pages"));
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    for (const PageKind& kind : pageKinds())
        tabs_->addTab(kind.title);
    connect(tabs_, &QTabBar::currentChanged, this, [this](int index) { showPage(index); });

    auto* command = named<QToolButton>("copyCommand", tr("The terminal command that computes this page"));
    command->setText(tr("Copy as command"));
    command->setAutoRaise(true);
    connect(command, &QToolButton::clicked, this, [this] { page().copyCommand(); });

    auto* strip = new QWidget;
    strip->setBackgroundRole(QPalette::Base);
    strip->setAutoFillBackground(true);
    auto* row = new QHBoxLayout(strip);
    row->setContentsMargins(0, 0, 12, 0);
    row->addWidget(tabs_, 1);
    row->addWidget(command);
    return strip;
}

void MainWindow::connectParts()
{
    connect(pages_, &PageStack::pageShown, this, [this] {
        const QSignalBlocker quiet(tabs_);
        tabs_->setCurrentIndex(pages_->shown());
        showPageActions();
        page().setStaged(presenting_->isChecked());
    });
    connect(pages_, &PageStack::pageMade, this, [this](Page& made) {
        made.setOutputCheck([this](const QString& path) { document_.checkOutput(path); });
        connect(&made, &Page::fileChosen, this,
                [this](const QString& file) { remember(file, pageKinds()[pages_->shown()].name); });
        if (const auto* body = qobject_cast<const BodyPage*>(&made))
            connect(body, &BodyPage::taylorRequested, this, [this](const TaylorInputs& inputs) {
                static_cast<TaylorPage&>(showPage(pageNamed("taylor"))).openInputs(inputs);
            });
    });
    connect(&document_, &Document::used, this, [this](const QString& file) {
        failure_.clear();
        notice_->hide();
        remember(file, {});
    });
    connect(&document_, &Document::failed, this, [this](const QString& message) {
        failure_ = message;
        notice_->announce(Banner::Tone::Error, message, {{tr("Close")}});
    });
}

Page& MainWindow::page() const
{
    return pages_->page();
}

Page& MainWindow::showPage(int index)
{
    return pages_->showPage(index);
}

void MainWindow::open(const QString& file, std::optional<int> index)
{
    if (looksLikeWorkspace(file)) {
        document_.open(file, index);
        return;
    }
    pages_->showPage(index ? *index : pageFor(file, pages_->shown()), file);
    remember(file, pageKinds()[pages_->shown()].name);
}

void MainWindow::remember(const QString& file, const QString& page)
{
    if (QFileInfo(file).isFile())
        preferences_.addRecent({file, page});
}

void MainWindow::openWithDialog()
{
    const QString file =
        QFileDialog::getOpenFileName(this, tr("Open"), QFileInfo(preferences_.recent().value(0).file).path(),
                                     tr("All files (*);;Workspaces (*.tessera)"));
    if (!file.isEmpty())
        open(file);
}

void MainWindow::setTheme(Theme theme)
{
    themes_[static_cast<int>(theme)]->setChecked(true);
    applyTheme(theme);
}

void MainWindow::setPresenting(bool on)
{
    presenting_->setChecked(on);
    setPresentationMode(on);
    menuBar()->setMaximumHeight(on ? 0 : QWIDGETSIZE_MAX); // a hidden one would lose its shortcuts
    tabs_->parentWidget()->setVisible(!on);
    page().setStaged(on);
}

void MainWindow::presentOnScreen(bool on)
{
    setPresenting(on);
    setWindowState(on ? (stateOffStage_ = windowState()) | Qt::WindowFullScreen : stateOffStage_);
}

void MainWindow::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape && presenting_->isChecked())
        presentOnScreen(false);
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!droppedFiles(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    // Later, since a question would hold up the program that the files come from.
    for (const QString& file : droppedFiles(*event))
        if (looksLikeWorkspace(file))
            QTimer::singleShot(0, this, [this, file] { open(file); });
        else
            open(file);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(document_.close());
    if (event->isAccepted())
        preferences_.setWindow(isMaximized() || isFullScreen() ? normalGeometry().size() : size(),
                               isMaximized());
}

} // namespace tessera::ui
