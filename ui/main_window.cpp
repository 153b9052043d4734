#include "ui/main_window.h"

#include "core/base/host.h"
#include "ui/pages/taylor_page.h"
#include "ui/plots/plot_widget.h"

#include <QDropEvent>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>

namespace tessera::ui {
namespace {

QString droppedFile(const QDropEvent& event)
{
    return event.mimeData()->urls().value(0).toLocalFile();
}

} // namespace

MainWindow::MainWindow(DeviceRegistry& devices, const QString& file) : taylor_(new TaylorPage(devices, file))
{
    setWindowTitle(tr("Tessera"));
    setWindowIcon(QIcon(QStringLiteral(":/icons/tessera.svg")));
    setCentralWidget(taylor_);
    setAcceptDrops(true);
    const QSize wanted(1280, 720);
    resize(QGuiApplication::platformName() == "offscreen" ? wanted
                                                          : wanted.boundedTo(screen()->availableSize()));

    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&Open…"), QKeySequence::Open, taylor_, &TaylorPage::openWithDialog);
    menu->addAction(tr("&Compute"), Qt::CTRL | Qt::Key_Return, taylor_, &TaylorPage::compute);
    menu->addSeparator();
    menu->addAction(tr("Export &table…"), QKeySequence::Save, taylor_, &TaylorPage::exportTableWithDialog);
    menu->addAction(tr("Export &plot…"), Qt::CTRL | Qt::Key_E, &taylor_->plot(),
                    &PlotWidget::exportWithDialog);
    menu->addSeparator();
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Tessera"), this, [this] {
        QMessageBox::about(this, tr("About Tessera"),
                           tr("Tessera %1\nA workbench for batched numerics.")
                               .arg(QString::fromStdString(std::string(version()))));
    });
}

QStringList MainWindow::pageNames()
{
    return {QStringLiteral("taylor")};
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!droppedFile(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    taylor_->open(droppedFile(*event));
}

} // namespace tessera::ui
