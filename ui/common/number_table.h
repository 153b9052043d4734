#pragma once

#include <QTableView>

namespace tessera::ui {

/// A table of numbers that stays quick with millions of rows. Ctrl+C copies the selected cells' tool
/// tips, which are to have all the digits.
class NumberTable : public QTableView {
    Q_OBJECT

public:
    explicit NumberTable(QAbstractItemModel& numbers);

    /// Makes every column wide enough for so many numbers.
    void setNumbersInCell(int count);

    /// Paints the cells that fit, from the first one in sight.
    std::function<void(QPainter&, const QRectF&)> portrait(const QString& title) const;

signals:
    void refused(const QString& reason);

protected:
    void changeEvent(QEvent* event) override;

private:
    void fitFont();
    void copySelection();

    int numbersInCell_ = 1;
};

} // namespace tessera::ui
