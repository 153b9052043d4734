#pragma once

#include "core/base/progress.h"
#include "core/base/simplex_set.h"
#include "core/sparse/matrix.h"
#include "ui/common/table_reading.h"

/// The ways to read a table that a reader has refused as ambiguous.
namespace tessera::ui {

/// The first rows and columns of what a reader made of a table.
struct TablePreview {
    QString summary; // such as "12 triangles in 2-D"
    QStringList columns{};
    QList<QStringList> rows{};
};

TablePreview previewOf(const SimplexSet& simplices);
TablePreview previewOf(const HostArray& array);
TablePreview previewOf(const sparse::Matrix& matrix);

struct TableChoice {
    TableReading reading{};
    int dimension = 0;     // of simplices, or 0 to take it from the table
    QStringList meaning{}; // a phrase for each thing that it settles
    TablePreview preview{};
};

/// Reads the table as a choice says, on any thread. Throws as the reader does.
using TablePreviewer = std::function<TablePreview(const TableChoice&, const Progress&)>;

/// Whether a reader's message names settings that would settle its table.
bool asksHowToRead(const QString& message);

/// The choices that add to `present` what the message asks for, and under which the table can be read. If
/// one leaves another question open, each answer to that is a choice.
std::vector<TableChoice> choicesFor(const QString& message, const TableChoice& present,
                                    const TablePreviewer& previewer, const Progress& progress);

} // namespace tessera::ui
