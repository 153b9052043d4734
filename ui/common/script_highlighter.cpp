#include "ui/common/script_highlighter.h"

#include "ui/common/scripts.h"

#include <QPlainTextEdit>
#include <QRegularExpression>

namespace tessera::ui {

ScriptHighlighter::ScriptHighlighter(QPlainTextEdit& editor)
    : QSyntaxHighlighter(editor.document()), editor_(editor)
{
    editor.installEventFilter(this);
}

bool ScriptHighlighter::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        rehighlight();
    return QSyntaxHighlighter::eventFilter(watched, event);
}

// The lexer would not do: it stops at the first mistake, and half-typed text is full of them.
void ScriptHighlighter::highlightBlock(const QString& line)
{
    static const QRegularExpression token(QStringList{
        R"((#.*))",
        R"(("[^"]*"?|'[^']*'?))",
        R"(((?:\b\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?j?|\b(?:True|False|None)\b))",
        R"(\b()" + keywords().join('|') + R"()\b)",
        R"(\b(\w+)(?=\s*\())",
    }
                                              .join('|'));
    constexpr QRgb onLight[] = {0x6E7781, 0x007A5A, 0xB04A00, 0x8A2BA0, 0x00609C};
    constexpr QRgb onDark[] = {0x9198A1, 0x5FD0A8, 0xF5A25D, 0xDB9BEA, 0x6CC0F5};
    const bool dark = editor_.palette().color(QPalette::Base).lightness() < 128;
    for (const QRegularExpressionMatch& match : token.globalMatch(line))
        setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                  QColor((dark ? onDark : onLight)[match.lastCapturedIndex() - 1]));
}

} // namespace tessera::ui
