#include "ui/common/cell_view.h"

#include <QEvent>
#include <QHeaderView>

#include <numeric>

namespace tessera::ui {

CellView::CellView(CellTable& table, const char* name, const QString& accessibleName, bool wrap)
    : NumberTable(table)
{
    setObjectName(name);
    setAccessibleName(accessibleName);
    setWordWrap(wrap);
    setShowGrid(false);
    verticalHeader()->hide();
    horizontalHeader()->setStretchLastSection(true);
    verticalHeader()->setResizeContentsPrecision(100);
    connect(&table, &CellTable::modelReset, this, &CellView::fit);
    connect(&table, &CellTable::dataChanged, this, &CellView::fit);
}

void CellView::fit()
{
    const int padding = fontMetrics().averageCharWidth();
    const int count = model()->columnCount();
    std::vector<int> widths(count);
    for (int column = 0; column < count; ++column)
        widths[column] =
            std::max(sizeHintForColumn(column), horizontalHeader()->sectionSizeHint(column)) + padding;
    const int spare = std::max(0, viewport()->width() - std::accumulate(widths.begin(), widths.end(), 0));
    for (int column = 0; column < count; ++column)
        setColumnWidth(column, !wordWrap()          ? widths[column] + spare / count
                               : column + 1 < count ? widths[column]
                                                    : padding);
    verticalHeader()->setMinimumSectionSize(fontMetrics().height() * 3 / 2);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 3 / 2);
    if (wordWrap())
        resizeRowsToContents();
}

void CellView::resizeEvent(QResizeEvent* event)
{
    NumberTable::resizeEvent(event);
    fit();
}

void CellView::changeEvent(QEvent* event)
{
    NumberTable::changeEvent(event);
    if (event->type() == QEvent::FontChange)
        fit();
}

} // namespace tessera::ui
