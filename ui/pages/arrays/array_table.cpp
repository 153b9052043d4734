#include "ui/pages/arrays/array_table.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"

#include <cmath>

namespace tessera::ui {
namespace {

QString shortText(const HostArray& array, std::int64_t position)
{
    constexpr int digits = 7;
    if (!isInexact(array.dtype()))
        return QString::fromStdString(io::formatElement(array, position));
    const std::complex<double> z = array.at(position);
    if (!isComplex(array.dtype()))
        return QString::number(z.real(), 'g', digits);
    return QString::number(z.real(), 'g', digits) + (z.imag() < 0 ? '-' : '+') +
           QString::number(std::fabs(z.imag()), 'g', digits) + 'j';
}

} // namespace

void ArrayTable::setArray(const HostArray& array)
{
    // An array of the same shape keeps the selection and the scroll position.
    const bool sameShape = array.shape() == array_.shape();
    if (!sameShape)
        beginResetModel();
    array_ = array;
    if (!sameShape)
        endResetModel();
    else if (array_.size() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

// A view's height and width in pixels must fit an int.
int ArrayTable::rowCount(const QModelIndex& parent) const
{
    constexpr std::int64_t most = 50'000'000;
    return parent.isValid() || array_.size() == 0 ? 0
                                                  : static_cast<int>(std::min(array_.size() / width(), most));
}

int ArrayTable::columnCount(const QModelIndex& parent) const
{
    constexpr std::int64_t most = 5'000'000;
    return parent.isValid() ? 0 : static_cast<int>(std::min(width(), most));
}

QVariant ArrayTable::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const std::int64_t position = index.row() * width() + index.column();
    switch (role) {
    case Qt::DisplayRole: return shortText(array_, position);
    case Qt::ToolTipRole: return QString::fromStdString(io::formatElement(array_, position));
    case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    default: return {};
    }
}

QVariant ArrayTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignCenter);
    if (role != Qt::DisplayRole)
        return {};
    return orientation == Qt::Horizontal && array_.rank() < 2 ? tr("Value") : QString::number(section);
}

} // namespace tessera::ui
