#include "ui/pages/lessons/lesson_text.h"

#include <QEvent>
#include <QScrollBar>
#include <QTextBlock>

namespace tessera::ui {
namespace {

// Laying out a picture would read its file, whatever the document's resource provider says.
void removePictures(QTextDocument& document)
{
    const QString picture(QChar::ObjectReplacementCharacter);
    for (QTextCursor found = document.find(picture); !found.isNull(); found = document.find(picture, found))
        found.insertText(QObject::tr("[picture]"), QTextCharFormat());
}

void spaceParagraphs(QTextDocument& document, double gap)
{
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.hasProperty(QTextFormat::BlockCodeLanguage))
            continue;
        format.setTopMargin(format.headingLevel() > 1 ? 1.5 * gap : 0);
        format.setBottomMargin(block.textList() && block.next().textList() ? gap / 3 : gap);
        format.setLineHeight(112, QTextBlockFormat::ProportionalHeight);
        QTextCursor(block).setBlockFormat(format);
    }
}

} // namespace

LessonText::LessonText()
{
    setObjectName("text");
    setAccessibleName(tr("Text of the lesson"));
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
}

void LessonText::setLesson(const QString& markdown)
{
    if (std::exchange(markdown_, markdown) != markdown)
        typeset();
}

void LessonText::typeset()
{
    QTextDocument* old = document()->parent() == this ? document() : nullptr;
    auto* fresh = new QTextDocument(this);
    fresh->setUndoRedoEnabled(false);
    QFont reading = font();
    reading.setPointSizeF(1.15 * fontInfo().pointSizeF());
    fresh->setDefaultFont(reading);
    fresh->setMarkdown(markdown_, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                      QTextDocument::MarkdownNoHTML);
    removePictures(*fresh);
    spaceParagraphs(*fresh, 0.6 * fontMetrics().height());
    fresh->setDocumentMargin(fontMetrics().height());
    setDocument(fresh);
    verticalScrollBar()->setValue(0);
    delete old;
}

void LessonText::changeEvent(QEvent* event)
{
    QTextEdit::changeEvent(event);
    if (event->type() == QEvent::FontChange || event->type() == QEvent::PaletteChange)
        typeset();
}

} // namespace tessera::ui
