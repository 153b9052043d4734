#include "ui/shell/undo_input.h"

#include "ui/common/text_change.h"
#include "ui/shell/page_history.h"
#include "ui/shell/page_stack.h"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QDialog>
#include <QKeyEvent>
#include <QMenu>

namespace tessera::ui {
namespace {

QLineEdit* lineEditOf(QWidget& widget)
{
    return qobject_cast<QAbstractSpinBox*>(&widget) ? widget.findChild<QLineEdit*>()
                                                    : qobject_cast<QLineEdit*>(&widget);
}

bool isModifierKey(int key)
{
    return (key >= Qt::Key_Shift && key <= Qt::Key_ScrollLock) || key == Qt::Key_AltGr;
}

} // namespace

UndoInput::UndoInput(QWidget& window, PageStack& pages) : window_(window), pages_(pages)
{
    QApplication::instance()->installEventFilter(this);
}

void UndoInput::endStep()
{
    run_ = Run::None;
    if (pages_.history().endStep())
        field_ = nullptr;
}

bool UndoInput::hasDraft() const
{
    return field_ && field_->isVisible() && field_->text() != fieldText_;
}

void UndoInput::undo()
{
    endStep();
    if (hasDraft())
        changeText(*field_, fieldText_);
    else
        pages_.history().undo();
    field_ = nullptr;
}

void UndoInput::redo()
{
    endStep();
    pages_.history().redo();
    field_ = nullptr;
}

void UndoInput::enable(QAction& undo, QAction& redo)
{
    endStep();
    undo.setEnabled(pages_.history().canUndo() || hasDraft());
    redo.setEnabled(pages_.history().canRedo());
}

// Null for what is not of this window, and in its dialogs, whose fields keep their own Undo.
QWidget* UndoInput::receiverOf(QObject* watched) const
{
    auto* receiver = qobject_cast<QWidget*>(watched);
    if (receiver && receiver->isWindow() && receiver->focusProxy()) // an editor's list of completions
        receiver = receiver->focusProxy();
    const QWidget* around = receiver;
    while (around && around != &window_ && !qobject_cast<const QDialog*>(around))
        around = around->parentWidget();
    return around == &window_ ? receiver : nullptr;
}

bool UndoInput::eventFilter(QObject* watched, QEvent* event)
{
    switch (event->type()) {
    case QEvent::Shortcut: endStep(); break;
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::Drop:
        if (QWidget* receiver = receiverOf(watched))
            follow(Run::None, *receiver, 0);
        break;
    case QEvent::Wheel:
        if (QWidget* receiver = receiverOf(watched))
            follow(Run::Scrolling, *receiver, static_cast<QWheelEvent*>(event)->timestamp());
        break;
    case QEvent::InputMethod: // also how a dead key such as ^ arrives
        if (QWidget* receiver = receiverOf(watched);
            receiver && !static_cast<QInputMethodEvent*>(event)->commitString().isEmpty())
            follow(Run::Typing, *receiver, runTime_);
        break;
    case QEvent::KeyPress:
        if (QWidget* receiver = receiverOf(watched))
            return takeKey(*static_cast<QKeyEvent*>(event), *receiver);
        break;
    case QEvent::Show:
        if (const auto* menu = qobject_cast<QMenu*>(watched); menu && receiverOf(watched))
            takeOver(*menu);
        break;
    default: break;
    }
    return false;
}

UndoInput::Run UndoInput::runOf(const QKeyEvent& key, const QWidget& receiver)
{
    if (receiver.testAttribute(Qt::WA_InputMethodEnabled)) { // it takes text
        if (key.key() == Qt::Key_Backspace || key.key() == Qt::Key_Delete)
            return Run::Erasing;
        if (!key.text().isEmpty() && key.text().front().isPrint() &&
            !key.modifiers().testFlag(Qt::ControlModifier))
            return Run::Typing;
    }
    constexpr Qt::Key steppers[] = {Qt::Key_Left, Qt::Key_Right,  Qt::Key_Up,
                                    Qt::Key_Down, Qt::Key_PageUp, Qt::Key_PageDown,
                                    Qt::Key_Plus, Qt::Key_Equal,  Qt::Key_Minus};
    return std::ranges::count(steppers, key.key()) > 0 ? Run::Stepping : Run::None;
}

bool UndoInput::takeKey(const QKeyEvent& key, QWidget& receiver)
{
    const bool undoing = key.matches(QKeySequence::Undo);
    const bool redoing = key.matches(QKeySequence::Redo) || key.keyCombination() == (Qt::CTRL | Qt::Key_Y);
    if (!undoing && !redoing) {
        if (!isModifierKey(key.key()))
            follow(runOf(key, receiver), receiver, key.timestamp());
        return false;
    }
    if (QWidget* popup = QApplication::activePopupWidget())
        popup->close();
    undoing ? undo() : redo();
    return true;
}

// The context menu of a text field has entries for a history of its own.
void UndoInput::takeOver(const QMenu& menu)
{
    auto* undoEntry = menu.findChild<QAction*>("edit-undo");
    auto* redoEntry = menu.findChild<QAction*>("edit-redo");
    if (const auto* line = qobject_cast<const QLineEdit*>(menu.parent()); line && !line->isReadOnly()) {
        undoEntry = menu.actions().value(0); // Qt 6.4 gives these no names
        redoEntry = menu.actions().value(1);
    }
    if (!undoEntry || !redoEntry)
        return;
    for (const QAction* entry : {undoEntry, redoEntry})
        disconnect(entry, &QAction::triggered, nullptr, nullptr);
    connect(undoEntry, &QAction::triggered, this, &UndoInput::undo);
    connect(redoEntry, &QAction::triggered, this, &UndoInput::redo);
    enable(*undoEntry, *redoEntry);
}

// The time is the event's own, so a window that is slow to answer does not cut a run short.
void UndoInput::follow(Run run, QWidget& widget, quint64 time)
{
    constexpr quint64 pause = 1500;
    // An event that a widget ignores comes again for each of its parents.
    const bool goesOn =
        run != Run::None && run == run_ && time - runTime_ < pause && widget.isAncestorOf(runWidget_);
    runTime_ = time;
    if (goesOn)
        return;
    endStep();
    run_ = run;
    runWidget_ = &widget;
    if (QLineEdit* line = lineEditOf(widget); line && line != field_) {
        field_ = line;
        fieldText_ = line->text();
    }
}

} // namespace tessera::ui
