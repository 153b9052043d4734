#pragma once

#include <QWidget>

class QAbstractButton;
class QLabel;

namespace tessera::ui {

/// The line under a plot: a hint or the value under the pointer, and buttons to reset and to export.
class ViewBar : public QWidget {
    Q_OBJECT

public:
    explicit ViewBar(QWidget* parent = nullptr);

    /// In front of the others.
    QAbstractButton* addButton(const char* name, const QString& text, const QString& tip = {});
    QAbstractButton* addStyleButton();

    /// Tab leads from that widget through its buttons.
    void followInTabOrder(QWidget* widget);

    void showHint(const QString& text);
    void showFact(const QString& text);
    void setResettable(bool resettable);

signals:
    void resetRequested();
    void exportRequested();

private:
    QLabel* readout_;
    QAbstractButton* reset_ = nullptr;
};

} // namespace tessera::ui
