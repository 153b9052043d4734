#pragma once

#include <QAbstractTableModel>

namespace tessera::ui {

/// Numbers under named columns and beside named rows. A row may stop short.
struct NamedRows {
    QStringList columns{};
    QStringList names{};
    std::vector<std::vector<double>> values{};

    void add(const std::string& name, std::vector<double> row)
    {
        names.append(QString::fromStdString(name));
        values.push_back(std::move(row));
    }
};

/// Shows the monomial beside a name such as m_2_1.
class NamedTable : public QAbstractTableModel {
public:
    void setRows(NamedRows rows);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    NamedRows rows_;
};

} // namespace tessera::ui
