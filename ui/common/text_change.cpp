#include "ui/common/text_change.h"

#include <QLineEdit>
#include <QPlainTextEdit>

#include <algorithm>

namespace tessera::ui {
namespace {

// The lengths of what two texts have in common at either end, which never overlap.
struct CommonEnds {
    int head;
    int tail;
};

CommonEnds commonEnds(QStringView before, QStringView after)
{
    const auto head = std::ranges::mismatch(before, after).in1 - before.begin();
    before = before.mid(head);
    after = after.mid(head);
    const auto tail =
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
    return {static_cast<int>(head), static_cast<int>(tail)};
}

} // namespace

void changeText(QLineEdit& field, const QString& text)
{
    if (field.text() == text)
        return;
    const CommonEnds same = commonEnds(field.text(), text);
    field.setText(text);
    field.setCursorPosition(static_cast<int>(text.size()) - same.tail);
}

void changeText(QPlainTextEdit& editor, const QString& text)
{
    const QString before = editor.toPlainText();
    if (before == text)
        return;
    const CommonEnds same = commonEnds(before, text);
    QTextCursor cursor(editor.document());
    cursor.setPosition(same.head);
    cursor.setPosition(static_cast<int>(before.size()) - same.tail, QTextCursor::KeepAnchor);
    cursor.insertText(text.mid(same.head, text.size() - same.head - same.tail));
    if (!editor.hasFocus()) // it is not typed in but read, from the start of what is new
        cursor.setPosition(same.head);
    editor.setTextCursor(cursor);
}

} // namespace tessera::ui
