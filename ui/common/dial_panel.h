#pragma once

#include "ui/common/dial.h"

#include <QScrollArea>
#include <QTimer>

class QAbstractButton;
class QGridLayout;
class QLabel;
class QSlider;

namespace tessera::ui {

/// A row for each dial: a switch, or a slider with a button that plays it to and fro.
class DialPanel : public QScrollArea {
    Q_OBJECT

public:
    /// The Tab key goes from `previous` to the first row. Playing waits while `busy` says so.
    DialPanel(QWidget* previous, std::function<bool()> busy);

    /// A dial whose value is unchanged keeps its range. Signals nothing.
    void setDials(const std::vector<Dial>& dials);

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

private:
    struct Row {
        Dial dial;
        QAbstractButton* button; // the switch, or Play
        QSlider* slider = nullptr;
        QLabel* value = nullptr;
        int heading = 1;
        int waited = 0; // ticks since playing last moved it
    };

    void addSwitch(const Dial& dial);
    void addSlider(const Dial& dial);
    void turn(std::size_t index, double value);
    void tick();
    void restyle();

    std::vector<Row> rows_;
    QWidget* previous_;
    std::function<bool()> busy_;
    QGridLayout* grid_;
    QTimer clock_;
};

} // namespace tessera::ui
