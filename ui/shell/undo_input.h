#pragma once

#include <QLineEdit>
#include <QPointer>

class QKeyEvent;
class QMenu;

namespace tessera::ui {

class PageStack;

/// Cuts a window's input into the steps of its pages' histories, and gives those the keys and the menu
/// entries of Undo and Redo, a text field's too. A step starts with each click or key, so a drag is one.
/// Typing, erasing, stepping by keys and scrolling each go on as one step until they pause.
class UndoInput : public QObject {
public:
    UndoInput(QWidget& window, PageStack& pages);

    /// These are for the page in sight. Typing that has not taken effect yet is undone first.
    void undo();
    void redo();

    /// Enables the two entries if there is something for them to do.
    void enable(QAction& undo, QAction& redo);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Run { None, Typing, Erasing, Stepping, Scrolling };

    static Run runOf(const QKeyEvent& key, const QWidget& receiver);

    QWidget* receiverOf(QObject* watched) const;
    bool takeKey(const QKeyEvent& key, QWidget& receiver);
    void takeOver(const QMenu& menu);
    void follow(Run run, QWidget& widget, quint64 time);
    void endStep();
    bool hasDraft() const;

    QWidget& window_;
    PageStack& pages_;
    Run run_ = Run::None;
    QPointer<QWidget> runWidget_;
    quint64 runTime_ = 0;       // of its last event, in milliseconds
    QPointer<QLineEdit> field_; // the last one used, until the page's state changes
    QString fieldText_;         // before that use
};

} // namespace tessera::ui
