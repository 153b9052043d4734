#include "ui/common/table_choices.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/array/array_text.h"
#include "ui/common/command_line.h"

#include <QObject>

namespace tessera::ui {
namespace {

constexpr std::int64_t previewedRows = 4;
constexpr std::int64_t previewedColumns = 24;

using CellText = std::function<QString(std::int64_t row, std::int64_t column)>;

TablePreview cornerOfTable(const QString& summary, std::int64_t rows, std::int64_t columns,
                           const CellText& cell)
{
    TablePreview preview{summary};
    for (std::int64_t column = 0; column < std::min(columns, previewedColumns); ++column)
        preview.columns.append(QString::number(column));
    for (std::int64_t row = 0; row < std::min(rows, previewedRows); ++row) {
        QStringList& cells = preview.rows.emplaceBack();
        for (std::int64_t column = 0; column < preview.columns.size(); ++column)
            cells.append(cell(row, column));
    }
    return preview;
}

// The readers' messages name settings between back quotes.
std::vector<TableChoice> answersTo(const QString& message, const TableChoice& present)
{
    std::vector<TableChoice> answers;
    if (present.dimension == 0 && message.contains("Give the dimension with `dim`"))
        for (int dimension = 1; dimension <= limits::dimension; ++dimension) {
            TableChoice& answer = answers.emplace_back(present);
            answer.dimension = dimension;
            answer.meaning.append(QObject::tr("each vertex has %1")
                                      .arg(QString::fromStdString(counted(dimension, "coordinate"))));
        }
    for (const auto& [name, value, meaning] : TableReading::possibleSettings())
        if (!present.reading.settings.contains(name) && message.contains("`" + name + "=" + value + "`")) {
            TableChoice& answer = answers.emplace_back(present);
            answer.reading.settings[name] = value;
            answer.meaning.append(meaning);
        }
    return answers;
}

} // namespace

TablePreview previewOf(const SimplexSet& simplices)
{
    const SimplexShape shape = simplices.shape;
    const QString summary = QStringLiteral("%L1 %2")
                                .arg(simplices.size())
                                .arg(QString::fromStdString(shape.describe(simplices.size() != 1)));
    TablePreview preview = cornerOfTable(
        summary, static_cast<std::int64_t>(simplices.size()), shape.vertices,
        [&](std::int64_t simplex, std::int64_t vertex) {
            QStringList point;
            for (int axis = 0; axis < shape.dimension; ++axis)
                point.append(exactText(
                    simplices.coordinates[(simplex * shape.vertices + vertex) * shape.dimension + axis]));
            return "(" + point.join(", ") + ")";
        });
    for (QString& column : preview.columns)
        column = QObject::tr("Vertex %1").arg(column);
    return preview;
}

TablePreview previewOf(const HostArray& array)
{
    const std::int64_t rows = array.rank() > 0 ? array.shape()[0] : 1;
    const std::int64_t columns = rows > 0 ? array.size() / rows : 0;
    const std::string summary = array.rank() < 2 ? counted(rows, "number")
                                                 : counted(rows, "row") + " of " + counted(columns, "number");
    return cornerOfTable(QString::fromStdString(summary), rows, columns,
                         [&](std::int64_t row, std::int64_t column) {
                             return QString::fromStdString(io::formatElement(array, row * columns + column));
                         });
}

TablePreview previewOf(const sparse::Matrix& matrix)
{
    const QString summary = QObject::tr("%L1 × %L2, with %3")
                                .arg(matrix.rows())
                                .arg(matrix.columns())
                                .arg(QString::fromStdString(counted(matrix.entries(), "entry", "entries")));
    const sparse::Pattern& pattern = matrix.pattern();
    return cornerOfTable(summary, matrix.rows(), matrix.columns(),
                         [&](std::int64_t row, std::int64_t column) {
                             for (int k = pattern.starts[row];
                                  k < pattern.starts[row + 1] && pattern.indices[k] <= column; ++k)
                                 if (pattern.indices[k] == column)
                                     return QString::fromStdString(io::formatElement(matrix.values(), k));
                             return QStringLiteral("·");
                         });
}

bool asksHowToRead(const QString& message)
{
    return !answersTo(message, {}).empty();
}

std::vector<TableChoice> choicesFor(const QString& message, const TableChoice& present,
                                    const TablePreviewer& previewer, const Progress& progress)
{
    std::vector<TableChoice> choices;
    for (TableChoice& answer : answersTo(message, present))
        try {
            answer.preview = previewer(answer, progress);
            choices.push_back(std::move(answer));
        } catch (const Error& error) {
            progress.check();
            std::ranges::move(choicesFor(QString::fromStdString(error.remedy()), answer, previewer, progress),
                              std::back_inserter(choices));
        }
    return choices;
}

} // namespace tessera::ui
