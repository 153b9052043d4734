#include "ui/widgets/script_editor.h"

#include <QFontDatabase>
#include <QTextBlock>

namespace tessera::ui {

ScriptEditor::ScriptEditor(QWidget* parent) : QPlainTextEdit(parent)
{
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(font().pointSizeF() + 1);
    setFont(fixed);
    setTabChangesFocus(true);
}

void ScriptEditor::markError(std::optional<lang::Span> span)
{
    if (!span)
        return setExtraSelections({});
    const QByteArray bytes = toPlainText().toUtf8();
    const auto position = [&](std::uint32_t offset) {
        return static_cast<int>(QString::fromUtf8(bytes.left(offset)).size());
    };
    const int end = position(span->end);
    QTextEdit::ExtraSelection mark{QTextCursor(document()), {}};
    mark.cursor.setPosition(std::max(0, std::min(position(span->begin), end - 1)));
    mark.cursor.setPosition(end, QTextCursor::KeepAnchor);
    mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    mark.format.setUnderlineColor(QColor(213, 60, 40));
    mark.format.setBackground(QColor(213, 60, 40, 40));
    setExtraSelections({mark});
}

// Return keeps the line's indentation, and adds a level after a colon.
void ScriptEditor::keyPressEvent(QKeyEvent* event)
{
    if (event->key() != Qt::Key_Return || event->modifiers() != Qt::NoModifier)
        return QPlainTextEdit::keyPressEvent(event);
    const QString line = textCursor().block().text().left(textCursor().positionInBlock());
    qsizetype indent =
        std::find_if(line.begin(), line.end(), [](QChar c) { return c != u' '; }) - line.begin();
    if (line.trimmed().endsWith(u':'))
        indent += 4;
    else if (line.trimmed().startsWith("return "))
        indent = std::max<qsizetype>(0, indent - 4);
    insertPlainText("\n" + QString(indent, u' '));
    ensureCursorVisible();
}

} // namespace tessera::ui
