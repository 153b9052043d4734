#pragma once

#include "core/base/host_array.h"
#include "ui/common/job_runner.h"
#include "ui/common/table_reading.h"

#include <QAbstractTableModel>

#include <map>

namespace tessera::ui {

/// Arrays from files, each under a name that scripts can use. As a table: name, shape and file.
class ArrayFiles : public QAbstractTableModel {
    Q_OBJECT

public:
    /// Reads in the background. A file that is here already is read again, and keeps its name. Each array of
    /// an .npz or .mat file gets a row.
    void load(const QStringList& files);

    /// What the user has said of an ambiguous table, by its absolute path.
    TableReading readingOf(const QString& file) const { return readings_.value(file); }

    /// Holds from the next time that the file is read. Says whether it is a change.
    bool setReading(const QString& file, const TableReading& reading)
    {
        return std::exchange(readings_[file], reading) != reading;
    }

    /// The file that load() last failed on, as an absolute path.
    QString failedFile() const { return failedFile_; }

    /// Loads that file again as the user says, with those that were chosen together with it.
    void settle(const TableReading& reading);

    /// The words of `tessera eval` for a script with these files. The table options apply to every file, so
    /// among several a settled table is named by a copy.
    QStringList evalWordsFor(const QString& script, const std::map<std::string, double>& parameters) const;

    void remove(int row);

    /// Names with their files, in the order of the rows.
    using Sources = QList<std::pair<QString, QString>>;
    Sources sources() const;

    /// Takes the place of all the rows, and reads their files. A row whose file cannot be read stays.
    void restore(const Sources& sources);

    /// Why such rows have no array.
    QStringList problems() const;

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
    void restored();

    /// load() has read nothing, because of failedFile().
    void failed(const tessera::ui::Failure& failure);
    void refused(const QString& reason);

private:
    struct Entry {
        QString file;
        std::optional<HostArray> array{};
        QString name{};
        QString problem{};
    };

    static void readAll(const QString& file, const TableReading& reading, std::vector<Entry>& entries,
                        QStringList& notes, const Progress& progress);

    QString freeName(const QString& file) const;
    QString add(Entry entry);
    QString objectionTo(const QString& name) const;

    std::vector<Entry> entries_;
    QStringList reading_;
    QMap<QString, TableReading> readings_;
    QString failedFile_;
    JobRunner runner_;
};

} // namespace tessera::ui
