#include "ui/common/cell_table.h"

#include "core/io/table/csv_writer.h"

#include <QTextDocument>

namespace tessera::ui {

std::string Cells::asCsv() const
{
    std::string text;
    for (const QString& column : columns)
        text += io::csvCell(column.toStdString()) + (&column == &columns.last() ? "\n" : ",");
    for (const QList<TableCell>& row : rows)
        for (const TableCell& cell : row)
            text += (cell.number ? io::formatNumber(*cell.number) : io::csvCell(cell.text.toStdString())) +
                    (&cell == &row.last() ? "\n" : ",");
    return text;
}

void CellTable::setCells(Cells cells)
{
    if (cells == cells_)
        return;
    const int had = rowCount();
    const auto has = static_cast<int>(cells.rows.size());
    if (cells.columns != cells_.columns || has < had || had == 0) {
        beginResetModel();
        cells_ = std::move(cells);
        return endResetModel();
    }
    if (has > had)
        beginInsertRows({}, had, has - 1);
    cells_ = std::move(cells);
    if (has > had)
        endInsertRows();
    emit dataChanged(index(0, 0), index(had - 1, columnCount() - 1));
}

int CellTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(cells_.rows.size());
}

int CellTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(cells_.columns.size());
}

QVariant CellTable::data(const QModelIndex& index, int role) const
{
    const TableCell cell = cells_.rows.value(index.row()).value(index.column());
    switch (role) {
    case Qt::DisplayRole: return cell.text;
    case Qt::ToolTipRole:
        if (cell.number)
            return QString::fromStdString(io::formatNumber(*cell.number));
        return Qt::mightBeRichText(cell.text) ? Qt::convertFromPlainText(cell.text) : cell.text;
    case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
    default: return {};
    }
}

QVariant CellTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>((section < cells_.wordColumns ? Qt::AlignLeft : Qt::AlignRight) |
                                Qt::AlignVCenter);
    return role == Qt::DisplayRole ? cells_.columns.value(section) : QVariant();
}

} // namespace tessera::ui
