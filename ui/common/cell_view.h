#pragma once

#include "ui/common/cell_table.h"
#include "ui/common/number_table.h"

namespace tessera::ui {

/// Shows a CellTable, with columns that fit their contents and share the room that is left.
class CellView : public NumberTable {
public:
    /// With `wrap`, the last column takes what the others leave, and its text runs over several lines.
    CellView(CellTable& table, const char* name, const QString& accessibleName, bool wrap = false);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void fit();
};

} // namespace tessera::ui
