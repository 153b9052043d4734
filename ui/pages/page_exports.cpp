// How a Page's plots, tables and command leave it.

#include "ui/pages/page.h"

#include "core/base/files.h"
#include "ui/common/banner.h"
#include "ui/common/command_line.h"
#include "ui/common/dialogs.h"
#include "ui/common/number_table.h"
#include "ui/common/table_csv.h"
#include "ui/plots/plot_export.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QHeaderView>
#include <QMenu>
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
    if (extensionOf(path.toStdString()) == ".csv")
        return save(path, [path, write = shown.saveData](const Progress& progress) {
            write(path.toStdString(), progress);
            return QStringList();
        });
    if (!mayWrite(path))
        return;
    exportFigure(shown, path);
    note(tr("Saved %1.").arg(path));
}

void Page::exportPlot(const QString& path)
{
    attempt([&] { saveFigure(figure(), path); });
}

void Page::exportPlotWithDialog()
{
    exportFigureWithDialog(nullptr);
}

void Page::exportFigureWithDialog(const FigureSource* source)
{
    attempt([&] {
        const auto current = [&] { return source ? source->figure() : figure(); };
        current(); // so that having none costs no question
        const QString path = askWhereToSave(this, tr("Export plot"), QStringLiteral("plot"),
                                            {{tr("PNG image"), "png"},
                                             {tr("SVG drawing"), "svg"},
                                             {tr("PDF document"), "pdf"},
                                             {tr("The plot's data"), "csv"}});
        if (!path.isEmpty())
            saveFigure(current(), path);
    });
}

void Page::copyPlot(const FigureSource* source)
{
    attempt([&] {
        QApplication::clipboard()->setImage(imageOf(source ? source->figure() : figure()));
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
