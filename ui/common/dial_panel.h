#pragma once

#include "ui/common/dial.h"

#include <QScrollArea>
#include <QTimer>

class QAbstractButton;
class QGridLayout;
class QLabel;
class QLineEdit;
class QSlider;

namespace tessera::ui {

/// A row for each dial: a switch, or a slider with a field for its value and a button that plays it to and
/// fro. A wide panel has up to three columns of them.
class DialPanel : public QScrollArea {
    Q_OBJECT

public:
    /// The Tab key goes from `previous` to the first row. Playing waits while `busy` says so.
    DialPanel(QWidget* previous, std::function<bool()> busy);

    /// If `keepRanges`, a dial whose value is unchanged keeps its range. Signals nothing.
    void setDials(const std::vector<Dial>& dials, bool keepRanges = true);

    void stopPlaying();

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    /// Its handlers must not call setDials().
    void turned(const QString& name, double value);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Row {
        Dial dial;
        QAbstractButton* button; // the switch, or Play
        QSlider* slider = nullptr;
        QLabel* label = nullptr;
        QLineEdit* value = nullptr;
        int heading = 1;
        int waited = 0; // ticks since playing last moved it
    };

    void addSwitch(const Dial& dial);
    void addSlider(const Dial& dial);
    void turn(std::size_t index, double value);
    void takeTyped(std::size_t index);
    void showRow(const Row& row);
    void arrange();
    void tick();
    void restyle();

    std::vector<Row> rows_;
    QWidget* previous_;
    std::function<bool()> busy_;
    QGridLayout* grid_;
    int columns_ = 0;
    QTimer clock_;
};

} // namespace tessera::ui
