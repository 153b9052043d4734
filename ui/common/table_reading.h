#pragma once

#include "core/io/table/table_options.h"

#include <QJsonObject>
#include <QMap>

namespace tessera::ui {

/// What a user has said of an ambiguous table, as the terminal's options say it.
struct TableReading {
    /// One thing that can be said.
    struct Setting {
        QString name;
        QString value;
        QString meaning; // for a user to read
    };

    static const std::vector<Setting>& possibleSettings();

    /// Takes from a workspace what toJson() gave, and drops whatever is not a possible setting.
    static TableReading fromJson(const QJsonValue& stored);

    QJsonObject toJson() const;

    /// For the readers.
    io::TableOptions options() const;

    /// For a terminal command, such as --decimal comma.
    QStringList words() const;

    bool isEmpty() const { return settings.isEmpty(); }
    bool operator==(const TableReading&) const = default;

    QMap<QString, QString> settings{};
};

} // namespace tessera::ui
