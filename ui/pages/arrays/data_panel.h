#pragma once

#include <QWidget>

namespace tessera::ui {

class ArrayFiles;

/// Lists the loaded arrays, with buttons to load and to remove them. A double click or F2 renames one.
class DataPanel : public QWidget {
    Q_OBJECT

public:
    explicit DataPanel(ArrayFiles& files);
};

} // namespace tessera::ui
