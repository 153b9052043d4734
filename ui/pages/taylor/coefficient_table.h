#pragma once

#include "ui/pages/taylor/taylor_result.h"

#include <QAbstractTableModel>

namespace tessera::ui {

/// A result as a table. Cells are formatted when they are shown, so its size does not matter.
/// Those that a preview lacks show an ellipsis. A row that needed more precision is tinted, and has a star.
class CoefficientTable : public QAbstractTableModel {
public:
    /// The number with all its digits, as text.
    static constexpr int exactRole = Qt::ToolTipRole;

    void setResult(SharedResult result);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    bool wasRedone(int row) const;
    QVariant columnHeader(int column, int role) const;
    QVariant rowHeader(int row, int role) const;

    SharedResult result_;
};

} // namespace tessera::ui
