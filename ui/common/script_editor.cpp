#include "ui/common/script_editor.h"

#include "ui/common/script_completer.h"
#include "ui/common/script_highlighter.h"

#include <QAbstractItemView>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QPainter>
#include <QTextBlock>
#include <QToolTip>

namespace tessera::ui {
namespace {

constexpr int indentation = 4;
constexpr QColor errorColour(213, 60, 40);

} // namespace

QFont codeFont()
{
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(QGuiApplication::font().pointSizeF());
    return fixed;
}

ScriptEditor::ScriptEditor(QWidget* parent) : QPlainTextEdit(parent)
{
    QFont larger = codeFont();
    larger.setPointSizeF(larger.pointSizeF() + 1);
    setFont(larger);
    setTabChangesFocus(true);
    setUndoRedoEnabled(false); // the page's history has the text
    setAcceptDrops(false);     // a dropped file is for the window to open
    new ScriptHighlighter(*this);
    connect(this, &QPlainTextEdit::textChanged, this, [this] {
        if (const QString now = toPlainText(); now != std::exchange(text_, now))
            emit edited();
    });
}

void ScriptEditor::markError(std::optional<lang::Span> span, const QString& message)
{
    error_ = message;
    if (gutter_)
        gutter_->update();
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
    mark.format.setUnderlineColor(errorColour);
    mark.format.setBackground(QColor(errorColour.red(), errorColour.green(), errorColour.blue(), 40));
    setExtraSelections({mark});
}

int ScriptEditor::errorLine() const
{
    const QList<QTextEdit::ExtraSelection> marks = extraSelections();
    return marks.isEmpty() ? -1 : document()->findBlock(marks.first().cursor.selectionStart()).blockNumber();
}

void ScriptEditor::setVocabulary(const Vocabulary& vocabulary)
{
    if (!completer_) {
        completer_ = new ScriptCompleter(*this);
        connect(this, &QPlainTextEdit::cursorPositionChanged, this,
                [this] { emit signatureChanged(completer_->signatureAtCursor()); });
    }
    completer_->setVocabulary(vocabulary);
}

bool ScriptEditor::offering() const
{
    return completer_ && completer_->popup()->isVisible();
}

bool ScriptEditor::focusNextPrevChild(bool next)
{
    return !offering() && QPlainTextEdit::focusNextPrevChild(next);
}

void ScriptEditor::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    const bool plain = event->modifiers() == Qt::NoModifier;
    if (offering() &&
        (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Tab || key == Qt::Key_Escape))
        return event->ignore(); // for the completer
    if (completer_ && key == Qt::Key_Space && event->modifiers() == Qt::ControlModifier)
        return completer_->offer(true);
    if (plain && key == Qt::Key_Return)
        return breakLine();
    if (plain && key == Qt::Key_Backspace && unindent())
        return;
    QPlainTextEdit::keyPressEvent(event);
    if (completer_ && (offering() || (!event->text().isEmpty() && event->text().back().isPrint())))
        completer_->offer(false);
}

// Keeps the line's indentation, and adds a level after a colon.
void ScriptEditor::breakLine()
{
    const QString line = textCursor().block().text().left(textCursor().positionInBlock());
    qsizetype indent =
        std::find_if(line.begin(), line.end(), [](QChar c) { return c != u' '; }) - line.begin();
    if (line.trimmed().endsWith(u':'))
        indent += indentation;
    else if (line.trimmed().startsWith("return "))
        indent = std::max<qsizetype>(0, indent - indentation);
    insertPlainText("\n" + QString(indent, u' '));
    ensureCursorVisible();
}

bool ScriptEditor::unindent()
{
    QTextCursor cursor = textCursor();
    const int column = cursor.positionInBlock();
    if (cursor.hasSelection() || column == 0 || cursor.block().text().left(column).count(u' ') != column)
        return false;
    cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor, (column - 1) % indentation + 1);
    cursor.removeSelectedText();
    return true;
}

bool ScriptEditor::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Resize && gutter_)
        placeGutter();
    if (event->type() != QEvent::ToolTip)
        return QPlainTextEdit::viewportEvent(event);
    const auto& help = *static_cast<QHelpEvent*>(event);
    if (cursorForPosition(help.pos()).blockNumber() == errorLine())
        QToolTip::showText(help.globalPos(), "<p>" + error_.toHtmlEscaped() + "</p>", this);
    else
        QToolTip::hideText();
    return true;
}

void ScriptEditor::showLineNumbers()
{
    gutter_ = new QWidget(this);
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &ScriptEditor::placeGutter);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    placeGutter();
}

void ScriptEditor::placeGutter()
{
    const int wanted = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 99))) + 10;
    if (wanted != viewportMargins().left())
        setViewportMargins(wanted, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), wanted, contentsRect().height());
}

bool ScriptEditor::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == gutter_ && event->type() == QEvent::Paint)
        paintGutter();
    return QPlainTextEdit::eventFilter(watched, event);
}

void ScriptEditor::paintGutter()
{
    QPainter painter(gutter_);
    painter.fillRect(gutter_->rect(), palette().alternateBase());
    const int wrong = errorLine();
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF box(0, blockBoundingGeometry(block).top() + contentOffset().y(), gutter_->width(),
                         fontMetrics().height());
        if (box.top() > gutter_->height())
            break;
        if (block.blockNumber() == wrong)
            painter.fillRect(box, errorColour);
        painter.setPen(block.blockNumber() == wrong ? QColor(Qt::white)
                                                    : palette().color(QPalette::PlaceholderText));
        painter.drawText(box.adjusted(0, 0, -5, 0), Qt::AlignRight, QString::number(block.blockNumber() + 1));
    }
}

} // namespace tessera::ui
