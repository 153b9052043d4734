#include "ui/common/number_table.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QPainter>

namespace tessera::ui {
namespace {

// The first row and the first column are headers.
void paintCells(QPainter& painter, const QRectF& area, const QList<QStringList>& cells, QSizeF cell)
{
    constexpr double padding = 8;
    for (int row = 0; row < cells.size() && (row + 1) * cell.height() <= area.height(); ++row) {
        QRectF box(area.left(), area.top() + row * cell.height(), cell.height() * 3.5, cell.height());
        for (int column = 0; column < cells[row].size() && box.right() <= area.right(); ++column) {
            if (row % 2 == 1)
                painter.fillRect(box, QColor(243, 243, 243));
            painter.setPen(row == 0 || column == 0 ? Qt::darkGray : Qt::black);
            painter.drawText(box.adjusted(0, 0, -padding, 0),
                             Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, cells[row][column]);
            box = {box.topRight(), cell};
        }
    }
}

} // namespace

NumberTable::NumberTable(QAbstractItemModel& numbers)
{
    QTableView::setModel(&numbers);
    setAlternatingRowColors(true);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setCornerButtonEnabled(false);
    setSelectionMode(ContiguousSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    fitFont();
    // To draw a header as selected, Qt would ask about every cell of its row or column.
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->setHighlightSections(false);
        header->setSectionsClickable(false);
        header->setSelectionModel(new QItemSelectionModel(&numbers, header));
    }
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    QAction* copy = addAction(tr("Copy"), QKeySequence::Copy, this, &NumberTable::copySelection);
    copy->setShortcutContext(Qt::WidgetShortcut);
}

void NumberTable::fitFont()
{
    setNumbersInCell(numbersInCell_);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    verticalHeader()->setMinimumWidth(5 * fontMetrics().averageCharWidth());
}

void NumberTable::changeEvent(QEvent* event)
{
    QTableView::changeEvent(event);
    if (event->type() == QEvent::FontChange)
        fitFont();
}

void NumberTable::setNumbersInCell(int count)
{
    numbersInCell_ = count;
    const int wanted = count * fontMetrics().horizontalAdvance(QStringLiteral("-0.0008888888")) + 16;
    if (wanted != horizontalHeader()->defaultSectionSize())
        horizontalHeader()->setDefaultSectionSize(wanted);
}

void NumberTable::copySelection()
{
    constexpr qint64 mostCells = 1'000'000;
    const QItemSelectionRange range = selectionModel()->selection().value(0);
    if (!range.isValid())
        return;
    if (static_cast<qint64>(range.width()) * range.height() > mostCells) {
        emit refused(tr("That is too much for the clipboard. Export it instead."));
        return;
    }
    QString text;
    for (int row = range.top(); row <= range.bottom(); ++row)
        for (int column = range.left(); column <= range.right(); ++column)
            text += model()->index(row, column).data(Qt::ToolTipRole).toString() +
                    (column < range.right() ? u'\t' : u'\n');
    QApplication::clipboard()->setText(text);
}

std::function<void(QPainter&, const QRectF&)> NumberTable::portrait(const QString& title) const
{
    constexpr int plenty = 40; // rows or columns
    const int top = std::max(0, rowAt(0));
    const int left = std::max(0, columnAt(0));
    QList<QStringList> cells;
    for (int row = top - 1; row < std::min(top + plenty, model()->rowCount()); ++row) {
        QStringList line{row < top ? QString() : model()->headerData(row, Qt::Vertical).toString()};
        for (int column = left; column < std::min(left + plenty, model()->columnCount()); ++column)
            line.append(
                (row < top ? model()->headerData(column, Qt::Horizontal) : model()->index(row, column).data())
                    .toString());
        cells.append(line);
    }
    const QSizeF cell(horizontalHeader()->defaultSectionSize(), verticalHeader()->defaultSectionSize());
    const QString extent =
        tr("The whole table is %1 × %2").arg(model()->rowCount()).arg(model()->columnCount());
    return [title, extent, cells, cell, plain = font()](QPainter& painter, const QRectF& area) {
        QFont bold = plain;
        bold.setBold(true);
        painter.setFont(bold);
        painter.drawText(area.adjusted(0, 8, 0, 0), Qt::AlignHCenter, title);
        painter.setFont(plain);
        paintCells(painter, area.adjusted(12, 12 + cell.height(), -12, -12 - cell.height()), cells, cell);
        painter.setPen(Qt::darkGray);
        painter.drawText(area.adjusted(0, 0, 0, -8), Qt::AlignHCenter | Qt::AlignBottom, extent);
    };
}

} // namespace tessera::ui
