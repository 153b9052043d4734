#include "ui/common/named_table.h"

#include "core/io/table/csv_writer.h"
#include "ui/common/monomial_text.h"
#include "ui/common/table_csv.h"

#include <cmath>
#include <utility>

namespace tessera::ui {

void NamedTable::setRows(NamedRows rows)
{
    // A table of the same shape keeps the selection and the scroll position.
    if (!rows.names.isEmpty() && rows.names == rows_.names && rows.columns == rows_.columns) {
        rows_ = std::move(rows);
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        return;
    }
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
}

int NamedTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(rows_.names.size());
}

int NamedTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(rows_.columns.size());
}

QVariant NamedTable::data(const QModelIndex& index, int role) const
{
    constexpr int shownDigits = 7;
    if (!index.isValid() || std::cmp_greater_equal(index.column(), rows_.values[index.row()].size()))
        return {};
    const double x = rows_.values[index.row()][index.column()];
    switch (role) {
    case Qt::DisplayRole: return QString::number(x, 'g', std::fabs(x) < 1e-3 ? shownDigits - 2 : shownDigits);
    case Qt::ToolTipRole: return QString::fromStdString(io::formatNumber(x));
    case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    default: return {};
    }
}

QVariant NamedTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole && role != plainHeaderRole)
        return {};
    const QString name = (orientation == Qt::Horizontal ? rows_.columns : rows_.names).value(section);
    return role == plainHeaderRole ? name : withMonomial(name);
}

} // namespace tessera::ui
