#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace tessera::ui {

/// The line under a plot: a hint or the value under the pointer, and buttons to reset and to export.
class ViewBar : public QWidget {
    Q_OBJECT

public:
    explicit ViewBar(QWidget* parent = nullptr);

    void showHint(const QString& text);
    void showFact(const QString& text);
    void setResettable(bool resettable);

signals:
    void resetRequested();
    void exportRequested();

private:
    QLabel* readout_;
    QPushButton* reset_;
};

} // namespace tessera::ui
