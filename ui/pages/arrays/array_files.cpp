#include "ui/pages/arrays/array_files.h"

#include "core/io/archive/unpacking.h"
#include "core/io/array/arrays.h"
#include "core/io/inputs.h"
#include "core/lang/lexer.h"
#include "ui/common/command_line.h"
#include "ui/common/named_arrays.h"
#include "ui/common/scripts.h"
#include "ui/common/strings.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace tessera::ui {
namespace {

enum Column { NameColumn, ShapeColumn, FileColumn, Columns };

// That of the file without its packing, or of the part that the input names.
QString nameAfter(const QString& input)
{
    static const QRegularExpression others("[^A-Za-z0-9_]+");
    const std::string text = input.toStdString();
    const std::filesystem::path file = io::fileOfInput(text);
    const std::string stem =
        file == text ? io::withoutCompression(file).stem().string() : text.substr(file.string().size() + 1);
    const QString name = QString::fromStdString(stem).split(others, Qt::SkipEmptyParts).join('_');
    return name.isEmpty() ? QStringLiteral("data") : name[0].isDigit() ? "data_" + name : name;
}

} // namespace

// Of several arrays in a file, one that cannot be read does not cost the others.
void ArrayFiles::readAll(const QString& file, const TableReading& reading, std::vector<Entry>& entries,
                         QStringList& notes, const Progress& progress)
{
    constexpr qsizetype mostArrays = 100;
    const auto read = [&](const QString& input) {
        const io::LoadedArray loaded = io::readArray(input.toStdString(), progress, reading.options());
        entries.push_back({input, loaded.array});
        notes += toStringList(loaded.notes);
    };
    const QStringList names = namesOfArraysIn(file, progress);
    const std::size_t before = entries.size();
    for (const QString& name : names.mid(0, mostArrays))
        try {
            read(file + ':' + name);
        } catch (const Error& error) {
            progress.check();
            notes.append(tr("%1 was left out: %2.").arg(name, QString::fromStdString(error.cause())));
        }
    if (names.size() > mostArrays)
        notes.append(tr("Only the first %1 of %2 arrays are loaded.").arg(mostArrays).arg(names.size()));
    if (entries.size() == before)
        read(file);
}

void ArrayFiles::load(const QStringList& files)
{
    reading_ = runner_.busy() ? reading_ + files : files;
    runner_.start(
        [this, files = reading_, readings = readings_](const Progress& progress) -> JobRunner::Delivery {
            std::vector<Entry> entries;
            QStringList notes;
            for (const QString& given : files) {
                const QString file = QFileInfo(given).absoluteFilePath();
                try {
                    readAll(file, readings.value(file), entries, notes, progress);
                } catch (const ParseError& error) {
                    return [this, file, message = QString::fromStdString(describe(error))] {
                        failedFile_ = file;
                        emit failed({message});
                    };
                }
            }
            return [this, entries, notes] {
                QString name;
                for (const Entry& entry : entries)
                    name = add(entry);
                emit loaded(name, notes);
            };
        });
}

void ArrayFiles::settle(const TableReading& reading)
{
    setReading(failedFile_, reading);
    load(QStringList(reading_));
}

QStringList ArrayFiles::evalWordsFor(const QString& script,
                                     const std::map<std::string, double>& parameters) const
{
    std::map<QString, QString> files;
    for (const Entry& entry : entries_) {
        const bool copied = entries_.size() > 1 && entry.array && !readingOf(entry.file).isEmpty();
        const auto write = [&](const std::filesystem::path& path) { io::writeArray(path, *entry.array); };
        files[entry.name] = copied ? inputForCommand(entry.name + ".npy", write) : entry.file;
    }
    const TableReading reading = entries_.size() == 1 ? readingOf(entries_[0].file) : TableReading();
    return evalWords(script, files, parameters) + reading.words();
}

ArrayFiles::Sources ArrayFiles::sources() const
{
    Sources all;
    for (const Entry& entry : entries_)
        all.emplaceBack(entry.name, entry.file);
    return all;
}

void ArrayFiles::restore(const Sources& sources)
{
    beginResetModel();
    entries_.clear();
    for (const auto& [name, file] : sources)
        entries_.push_back({.file = file, .name = objectionTo(name).isEmpty() ? name : freeName(file)});
    endResetModel();
    reading_.clear();
    for (const Entry& entry : entries_) // in case load() takes over
        reading_.append(entry.file);
    runner_.start([this, entries = entries_,
                   readings = readings_](const Progress& progress) mutable -> JobRunner::Delivery {
        for (Entry& entry : entries)
            try {
                entry.array =
                    io::readArray(entry.file.toStdString(), progress, readings.value(entry.file).options())
                        .array;
            } catch (const std::exception& error) {
                progress.check();
                entry.problem = QString::fromStdString(describe(error));
            }
        return [this, entries] {
            beginResetModel();
            for (Entry& entry : entries_) // which may have been renamed or removed meanwhile
                if (const auto read = std::ranges::find(entries, entry.file, &Entry::file);
                    read != entries.end())
                    entry = {entry.file, read->array, entry.name, read->problem};
            endResetModel();
            emit restored();
        };
    });
}

QStringList ArrayFiles::problems() const
{
    QStringList all;
    for (const Entry& entry : entries_)
        if (!entry.problem.isEmpty())
            all.append(entry.problem);
    return all;
}

QString ArrayFiles::freeName(const QString& file) const
{
    QString name = nameAfter(file);
    for (int number = 2; !objectionTo(name).isEmpty(); ++number)
        name = nameAfter(file) + QString::number(number);
    return name;
}

QString ArrayFiles::add(Entry entry)
{
    if (const auto known = std::ranges::find(entries_, entry.file, &Entry::file); known != entries_.end()) {
        known->array = entry.array;
        known->problem.clear();
        const QModelIndex shape = index(static_cast<int>(known - entries_.begin()), ShapeColumn);
        emit dataChanged(shape, shape);
        return known->name;
    }
    entry.name = freeName(entry.file);
    beginInsertRows({}, rowCount(), rowCount());
    entries_.push_back(std::move(entry));
    endInsertRows();
    return entries_.back().name;
}

QString ArrayFiles::objectionTo(const QString& name) const
{
    const QString quoted = QString::fromStdString(quote(name.toStdString()));
    if (keywords().contains(name) || builtIns().contains(name))
        return tr("%1 already has a meaning in scripts. Choose another name.").arg(quoted);
    if (!lang::isIdentifier(name.toStdString()))
        return tr("%1 is not a name. Use letters, digits and _, and start with a letter.").arg(quoted);
    if (std::ranges::count(entries_, name, &Entry::name) > 0)
        return tr("Another file is loaded as %1. Choose another name.").arg(quoted);
    return {};
}

void ArrayFiles::remove(int row)
{
    if (row < 0 || row >= rowCount())
        return;
    beginRemoveRows({}, row, row);
    readings_.remove(entries_[row].file);
    entries_.erase(entries_.begin() + row);
    endRemoveRows();
    emit edited();
}

std::map<std::string, HostArray> ArrayFiles::arrays() const
{
    std::map<std::string, HostArray> byName;
    for (const Entry& entry : entries_)
        if (entry.array)
            byName.emplace(entry.name.toStdString(), *entry.array);
    return byName;
}

int ArrayFiles::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

int ArrayFiles::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : Columns;
}

QVariant ArrayFiles::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Entry& entry = entries_[index.row()];
    if (role == Qt::ToolTipRole)
        return index.column() == NameColumn ? tr("Double-click to rename")
                                            : "<nobr>" + entry.file.toHtmlEscaped() + "</nobr>";
    if (role != Qt::DisplayRole && role != Qt::EditRole)
        return {};
    switch (index.column()) {
    case NameColumn: return entry.name;
    case ShapeColumn:
        if (!entry.array)
            return tr("not read");
        return QString::fromStdString(std::string(nameOf(entry.array->dtype())) + " " +
                                      describe(entry.array->shape()));
    default: return QFileInfo(entry.file).fileName();
    }
}

Qt::ItemFlags ArrayFiles::flags(const QModelIndex& index) const
{
    return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsEditable, index.column() == NameColumn);
}

bool ArrayFiles::setData(const QModelIndex& index, const QVariant& value, int role)
{
    const QString name = value.toString().trimmed();
    if (role != Qt::EditRole || index.column() != NameColumn || name == entries_[index.row()].name)
        return false;
    if (const QString objection = objectionTo(name); !objection.isEmpty()) {
        emit refused(objection);
        return false;
    }
    entries_[index.row()].name = name;
    emit dataChanged(index, index);
    emit edited();
    return true;
}

} // namespace tessera::ui
