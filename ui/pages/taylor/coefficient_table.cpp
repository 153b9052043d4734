#include "ui/pages/taylor/coefficient_table.h"

#include "core/io/table/csv_writer.h"

namespace tessera::ui {

void CoefficientTable::setResult(SharedResult result)
{
    // A result of the same shape keeps the selection and the scroll position.
    const bool sameShape = result_ && result && result_->source == result->source &&
                           result_->job.sum == result->job.sum && result_->columns() == result->columns();
    if (!sameShape)
        beginResetModel();
    result_ = std::move(result);
    if (sameShape)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    else
        endResetModel();
}

int CoefficientTable::rowCount(const QModelIndex& parent) const
{
    constexpr std::size_t most = 50'000'000; // a view's height in pixels must fit an int
    return result_ && !parent.isValid() ? static_cast<int>(std::min(result_->rows(), most)) : 0;
}

int CoefficientTable::columnCount(const QModelIndex& parent) const
{
    return result_ && !parent.isValid() ? static_cast<int>(result_->columns().size()) : 0;
}

QVariant CoefficientTable::data(const QModelIndex& index, int role) const
{
    constexpr int shownDigits = 7;
    if (!index.isValid())
        return {};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (!result_->holds(index.row()) || index.column() >= std::ssize(result_->table.columns()))
        return role == Qt::DisplayRole ? QStringLiteral("…") : QVariant();
    const double x = result_->table.at(index.row() - result_->firstRow, index.column());
    switch (role) {
    case Qt::DisplayRole: return QString::number(x, 'g', shownDigits);
    case exactRole: return QString::fromStdString(io::formatNumber(x, result_->table.type()));
    default: return {};
    }
}

QVariant CoefficientTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    constexpr int longestLabel = 32;
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignCenter);
    if (role != Qt::DisplayRole || section < 0 ||
        section >= (orientation == Qt::Horizontal ? columnCount() : rowCount()))
        return {};
    if (orientation == Qt::Horizontal)
        return QString::fromStdString(result_->columns()[section]);
    return QString::fromStdString(result_->job.sum ? "sum" : result_->source->label(section))
        .left(longestLabel);
}

} // namespace tessera::ui
