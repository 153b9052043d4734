#pragma once

#include <QWidget>

namespace tessera::ui {

class ArrayFiles;

/// Lists the loaded arrays, with buttons to load and to remove them. A double click or F2 renames one.
class DataPanel : public QWidget {
    Q_OBJECT

public:
    explicit DataPanel(ArrayFiles& files);

    /// For a file dialog.
    static QString patterns() { return QStringLiteral("*.csv *.tsv *.txt *.json *.npy *.png"); }
};

} // namespace tessera::ui
