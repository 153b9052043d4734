#pragma once

#include <QAbstractTableModel>

namespace tessera::ui {

/// Words, or a number as it is shown and with all its digits.
struct TableCell {
    QString text;
    std::optional<double> number{};

    bool operator==(const TableCell&) const = default;
};

/// A small table of words and numbers.
struct Cells {
    QStringList columns{};
    QList<QList<TableCell>> rows{};
    int wordColumns = 1; // these come first, and the rest are aligned as numbers

    bool operator==(const Cells&) const = default;
    std::string asCsv() const;
};

class CellTable : public QAbstractTableModel {
public:
    /// The selection and the scroll position stay, unless the columns change or rows are lost.
    void setCells(Cells cells);
    const Cells& cells() const { return cells_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Cells cells_;
};

} // namespace tessera::ui
