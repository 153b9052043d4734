#pragma once

#include "core/base/host_array.h"
#include "ui/models/job_runner.h"

#include <QAbstractTableModel>

#include <map>

namespace tessera::ui {

/// Arrays from files, each under a name that scripts can use. As a table: name, shape and file.
class ArrayFiles : public QAbstractTableModel {
    Q_OBJECT

public:
    /// Reads in the background. A file that is here already is read again, and keeps its name.
    void load(const QStringList& files);
    void remove(int row);

    std::map<std::string, HostArray> arrays() const;
    JobRunner& runner() { return runner_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

    /// Renames.
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    /// `notes` say what the readers assumed or left out.
    void loaded(const QString& lastName, const QStringList& notes);

    /// An array was renamed or removed.
    void edited();
    void refused(const QString& reason);

private:
    struct Entry {
        QString file;
        HostArray array;
        QString name{};
    };

    QString add(Entry entry);
    QString objectionTo(const QString& name) const;

    std::vector<Entry> entries_;
    QStringList reading_;
    JobRunner runner_;
};

} // namespace tessera::ui
