#pragma once

#include "core/base/progress.h"

#include <QAbstractItemModel>

namespace tessera::ui {

/// A header's text for files, where it differs from what is shown.
constexpr int plainHeaderRole = Qt::UserRole;

struct TableParts {
    bool columnNames = true;
    bool rowNames = false;
    int role = Qt::DisplayRole; // has a cell's text, or else the display role does
};

/// Saves a table, or a tree row by row, as CSV. Call this on the model's thread, and the result on another:
/// it fetches a few milliseconds' worth of rows at a time, and throws if the model changes meanwhile.
std::function<void(const std::filesystem::path&, const Progress&)> csvSaver(const QAbstractItemModel& model,
                                                                            const TableParts& parts);

} // namespace tessera::ui
