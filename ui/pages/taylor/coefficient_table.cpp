#include "ui/pages/taylor/coefficient_table.h"

#include "core/io/table/csv_writer.h"
#include "ui/common/monomial_text.h"
#include "ui/common/table_csv.h"

#include <QColor>

namespace tessera::ui {

void CoefficientTable::setResult(SharedResult result)
{
    // A result of the same shape keeps the selection and the scroll position.
    const bool sameShape = result_ && result && result_->source == result->source &&
                           result_->rows() == result->rows() && result_->job.sum == result->job.sum &&
                           result_->report.components == result->report.components &&
                           result_->job.group == result->job.group &&
                           result_->job.expansion.gradient == result->job.expansion.gradient &&
                           result_->job.expansion.derivatives == result->job.expansion.derivatives &&
                           result_->columns() == result->columns();
    const bool sameMarks = sameShape && result_->report.redoneSimplices == result->report.redoneSimplices &&
                           (result->report.redone == 0 || result_->firstRow == result->firstRow);
    if (!sameShape)
        beginResetModel();
    result_ = std::move(result);
    if (!sameShape)
        return endResetModel();
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    if (!sameMarks) // a header visits every row for this
        emit headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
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
    case Qt::BackgroundRole: return wasRedone(index.row()) ? QColor(230, 159, 0, 44) : QVariant();
    default: return {};
    }
}

QVariant CoefficientTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignCenter);
    if (section < 0 || section >= (orientation == Qt::Horizontal ? columnCount() : rowCount()))
        return {};
    return orientation == Qt::Horizontal ? columnHeader(section, role) : rowHeader(section, role);
}

bool CoefficientTable::wasRedone(int row) const
{
    return result_->holds(row) && result_->wasRedone(row - result_->firstRow);
}

QVariant CoefficientTable::columnHeader(int column, int role) const
{
    const QString name = QString::fromStdString(result_->columns()[column]);
    switch (role) {
    case Qt::DisplayRole: return QString(monomialOf(name, result_->job.expansion.derivatives) + "\n" + name);
    case plainHeaderRole: return name;
    default: return {};
    }
}

QVariant CoefficientTable::rowHeader(int row, int role) const
{
    constexpr int longestLabel = 32;
    if (role == Qt::ToolTipRole && wasRedone(row))
        return tr("This row needed more precision, and got it");
    if (role != Qt::DisplayRole && role != plainHeaderRole)
        return {};
    QString text =
        QString::fromStdString(result_->isPreview() ? result_->source->label(row / result_->rowsEach())
                                                    : result_->label(row))
            .left(longestLabel);
    if (const QString component = result_->componentName(row); !component.isEmpty())
        text += ": " + component;
    return role == Qt::DisplayRole && wasRedone(row) ? text + " *" : text;
}

} // namespace tessera::ui
