// How a Page's plots, tables and command leave it.

#include "ui/pages/page.h"

#include "ui/common/banner.h"
#include "ui/common/command_line.h"
#include "ui/common/dialogs.h"
#include "ui/common/number_table.h"
#include "ui/common/table_csv.h"
#include "ui/plots/export_dialog.h"
#include "ui/plots/movie.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QHeaderView>
#include <QMenu>
#include <QMessageBox>
#include <QProgressDialog>
#include <QTreeView>

namespace tessera::ui {
namespace {

// The widget itself, or the nearest of its kind around it.
template <class Kind>
Kind* enclosing(QWidget* widget)
{
    while (widget && !dynamic_cast<Kind*>(widget))
        widget = widget->parentWidget();
    return dynamic_cast<Kind*>(widget);
}

QAbstractItemView* tableAround(QWidget* widget)
{
    if (auto* table = enclosing<QTableView>(widget))
        return table;
    return enclosing<QTreeView>(widget);
}

TableParts partsShownBy(const QAbstractItemView& view)
{
    const auto* table = qobject_cast<const QTableView*>(&view);
    const auto* tree = qobject_cast<const QTreeView*>(&view);
    return {.columnNames = table ? !table->horizontalHeader()->isHidden() : tree && !tree->isHeaderHidden(),
            .rowNames = table && !table->verticalHeader()->isHidden(),
            .role = qobject_cast<const NumberTable*>(&view) ? Qt::ToolTipRole : Qt::DisplayRole};
}

} // namespace

bool Page::attempt(const std::function<void()>& action)
{
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        banner_->announce(Banner::Tone::Error, QString::fromStdString(describe(error)));
        return false;
    }
}

bool Page::mayWrite(const QString& path)
{
    return !outputCheck_ || attempt([&] { outputCheck_(path); });
}

void Page::save(const QString& path, std::function<QStringList(const Progress&)> write)
{
    if (!mayWrite(path))
        return;
    if (saver_.busy()) // the newest job would win
        return banner_->announce(
            Banner::Tone::Warning,
            tr("%1 was not saved, since another file is still being written.").arg(path));
    saver_.start([this, path, write = std::move(write)](const Progress& progress) -> JobRunner::Delivery {
        return [this, lines = QStringList{tr("Saved %1.").arg(path)} + write(progress)] {
            note(lines.join(u'\n'));
        };
    });
}

void Page::saveFigure(const Figure& shown, const QString& path)
{
    if (!mayWrite(path))
        return;
    checkPlotExtension(path);
    save(path, [shown, path, format = figureFormat()](const Progress& progress) {
        exportFigure(shown, path, format, progress);
        return QStringList();
    });
}

void Page::exportPlot(const QString& path)
{
    attempt([&] { saveFigure(figure(), path); });
}

void Page::exportPlotWithDialog()
{
    exportFigureWithDialog(nullptr);
}

void Page::exportAnimationWithDialog()
{
    attempt([this] { askAndExport(nullptr, true); });
}

void Page::exportFigureWithDialog(const FigureSource* source)
{
    attempt([&] { askAndExport(source, false); });
}

void Page::askAndExport(const FigureSource* source, bool animated)
{
    const Figure shown = source ? source->figure() : figure();
    const std::vector<Sweep> all = sweeps();
    if (animated && all.empty())
        throw InputError("this page has no slider to animate");
    std::vector<ExportDialog::Choice> sliders;
    sliders.reserve(all.size());
    for (const Sweep& sweep : all)
        sliders.push_back({sweep.label, sweep.frames});
    ExportDialog dialog(this, shown, figureFormat(), sliders);
    dialog.setAnimated(animated ? 0 : -1);
    if (dialog.exec() != QDialog::Accepted)
        return;
    if (dialog.format().toJson() != figureFormat().toJson())
        format_ = dialog.format();

    QList<FileKind> kinds{{tr("PDF document"), "pdf"},
                          {tr("SVG drawing"), "svg"},
                          {tr("PNG image"), "png"},
                          {tr("The plot's data"), "csv"}};
    if (dialog.animated() >= 0)
        kinds = QList<FileKind>{{tr("GIF animation"), "gif"}, {tr("MP4 video"), "mp4"}}.first(
            canWriteMp4() ? 2 : 1);
    const QString path = askWhereToSave(this, tr("Export plot"), QStringLiteral("plot"), kinds);
    if (path.isEmpty())
        return;
    if (dialog.animated() < 0)
        return saveFigure(shown, path);
    if (!mayWrite(path))
        return;

    QProgressDialog progress(tr("Making the animation…"), tr("Cancel"), 0, 1000, this);
    progress.setWindowTitle(tr("Export plot"));
    progress.setWindowModality(Qt::WindowModal);
    progress.show();
    try {
        animate(all[dialog.animated()], source, path, dialog.frames(), dialog.format(), &progress);
        confirm(tr("Saved %1.").arg(QFileInfo(path).fileName()));
    } catch (const Cancelled&) {
        confirm(tr("Cancelled."));
    } catch (const Error& error) { // not in the banner, which the page's next result clears
        progress.hide();
        QMessageBox box(QMessageBox::Warning, tr("Export plot"), QString::fromUtf8(error.what()),
                        QMessageBox::Ok, this);
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

void Page::copyPlot(const FigureSource* source)
{
    attempt([&] {
        QApplication::clipboard()->setImage(
            imageOf(source ? source->figure() : figure(), figureFormat(), 2 * moviePixels(figureFormat())));
        confirm(tr("Copied the plot."));
    });
}

void Page::copyCommand()
{
    attempt([this] {
        QApplication::clipboard()->setText(shellCommand(command()));
        confirm(tr("Copied the command."));
    });
}

void Page::exportCsv(const QAbstractItemView& table, const QString& path)
{
    save(path, [path, write = csvSaver(*table.model(), partsShownBy(table))](const Progress& progress) {
        write(path.toStdString(), progress);
        return QStringList();
    });
}

void Page::contextMenuEvent(QContextMenuEvent* event)
{
    QWidget* target = event->reason() == QContextMenuEvent::Keyboard ? focusWidget() : childAt(event->pos());
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (QAbstractItemView* table = tableAround(target)) {
        menu->addActions(table->actions());
        menu->addAction(tr("Export as CSV…"), table, [this, table] {
            const QString path =
                askWhereToSave(this, tr("Export table"), "table", {{tr("CSV table"), "csv"}});
            if (!path.isEmpty())
                exportCsv(*table, path);
        });
    } else if (const FigureSource* source = enclosing<FigureSource>(target)) {
        menu->addAction(tr("Copy plot"), target, [this, source] { copyPlot(source); });
        menu->addAction(tr("Export plot…"), target, [this, source] { exportFigureWithDialog(source); });
    }
    menu->addSeparator();
    menu->addAction(tr("Copy as command"), this, &Page::copyCommand);
    menu->popup(event->globalPos());
}

void Page::keyPressEvent(QKeyEvent* event)
{
    if (const FigureSource* source = enclosing<FigureSource>(focusWidget());
        source && event == QKeySequence::Copy)
        return copyPlot(source);
    QWidget::keyPressEvent(event);
}

} // namespace tessera::ui
