#pragma once

#include "core/base/host_array.h"

#include <QAbstractTableModel>

namespace tessera::ui {

/// An array of up to two axes as a table, a vector being one column. Cells are formatted when they are
/// shown, and their tool tips have all the digits.
class ArrayTable : public QAbstractTableModel {
public:
    void setArray(const HostArray& array);
    const HostArray& array() const { return array_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::int64_t width() const { return array_.rank() == 2 ? array_.shape()[1] : 1; }

    HostArray array_;
};

} // namespace tessera::ui
