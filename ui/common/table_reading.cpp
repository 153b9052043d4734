#include "ui/common/table_reading.h"

#include <QObject>

namespace tessera::ui {

const std::vector<TableReading::Setting>& TableReading::possibleSettings()
{
    static const std::vector<Setting> all = {
        {"decimal", "comma", QObject::tr("commas are decimal marks")},
        {"decimal", "point", QObject::tr("commas set thousands apart")},
        {"separator", "comma", QObject::tr("commas part the columns")},
        {"header", "yes", QObject::tr("the first row is a header")},
        {"header", "no", QObject::tr("the first row is numbers")},
        {"index-column", "yes", QObject::tr("the first column names the rows")},
        {"index-column", "no", QObject::tr("the first column is numbers")},
        {"triplets", "yes", QObject::tr("each line is a row, a column and a value")},
        {"triplets", "no", QObject::tr("each line is a row of the matrix")},
    };
    return all;
}

TableReading TableReading::fromJson(const QJsonValue& stored)
{
    TableReading reading;
    for (const Setting& setting : possibleSettings())
        if (stored[setting.name] == setting.value)
            reading.settings[setting.name] = setting.value;
    return reading;
}

QJsonObject TableReading::toJson() const
{
    QJsonObject stored;
    for (const auto& [name, value] : settings.asKeyValueRange())
        stored[name] = value;
    return stored;
}

io::TableOptions TableReading::options() const
{
    const auto answerTo = [this](const char* name) {
        return settings.contains(name) ? std::optional(settings[name] == "yes") : std::nullopt;
    };
    io::TableOptions options{.header = answerTo("header"),
                             .indexColumn = answerTo("index-column"),
                             .triplets = answerTo("triplets")};
    if (settings.contains("separator"))
        options.separator = io::parseSeparator(settings["separator"].toStdString());
    if (settings.contains("decimal"))
        options.decimal = io::parseDecimalMark(settings["decimal"].toStdString());
    return options;
}

QStringList TableReading::words() const
{
    QStringList words;
    for (const auto& [name, value] : settings.asKeyValueRange())
        words << "--" + name << value;
    return words;
}

} // namespace tessera::ui
