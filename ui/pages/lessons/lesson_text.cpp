#include "ui/pages/lessons/lesson_text.h"

#include "ui/common/typeset.h"
#include "ui/pages/lessons/lesson.h"

#include <QEvent>
#include <QImageReader>
#include <QPainter>
#include <QRegularExpression>
#include <QResizeEvent>
#include <QTextBlock>

namespace tessera::ui {
namespace {

// A formula stands in the Markdown as its number between these, which are for private use in Unicode.
constexpr QChar formulaStart(0xE000);
constexpr QChar formulaEnd(0xE001);

QImage readPicture(const QString& file)
{
    constexpr int largest = 1600; // pixels along a side, as it is kept
    constexpr qint64 mostPixels = 30'000'000;
    QImageReader reader(file);
    reader.setAutoTransform(true);
    const QSize size = reader.size();
    if (!QByteArrayList{"png", "jpeg", "gif"}.contains(reader.format()) ||
        qint64{size.width()} * size.height() > mostPixels)
        return {};
    reader.setScaledSize(size.scaled(size.boundedTo({largest, largest}), Qt::KeepAspectRatio));
    return reader.read();
}

// Qt puts the middle of an inline picture a quarter of an x above the baseline, so the picture is padded to
// suit.
QImage pictureOfMaths(const TypeBox& box, const QFont& font, const QColor& ink, double ratio)
{
    const double middle = QFontMetricsF(font).xHeight() / 4;
    const double half = std::ceil(std::max(box.ascent - middle, box.descent + middle) + 1);
    QImage image((QSizeF(std::ceil(box.width) + 2, 2 * half) * ratio).toSize(),
                 QImage::Format_ARGB32_Premultiplied);
    image.setDevicePixelRatio(ratio);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(ink);
    box.paint(painter, {1, half + middle});
    return image;
}

// What proves to be code, or cannot be set, goes back in as it was written.
void insertMaths(QTextDocument& document, const QString& markdown, const std::vector<MathsSpan>& spans,
                 const QColor& ink, double ratio)
{
    static const QRegularExpression mark(formulaStart + QStringLiteral("\\d+") + formulaEnd);
    for (QTextCursor found = document.find(mark); !found.isNull(); found = document.find(mark, found)) {
        const std::size_t index = found.selectedText().mid(1).chopped(1).toULongLong();
        if (index >= spans.size())
            continue;
        const MathsSpan& span = spans[index];
        QTextBlockFormat paragraph = found.blockFormat();
        const QFont font = scalableFont(document.defaultFont(), paragraph.headingLevel() > 0 ? 1.4 : 1);
        const std::optional<TypeBox> box = setMaths(span.tex, font, span.display);
        if (!box || found.charFormat().fontFixedPitch() ||
            paragraph.hasProperty(QTextFormat::BlockCodeLanguage)) {
            found.insertText(markdown.mid(span.start, span.length));
            continue;
        }
        if (span.display && found.block().text() == found.selectedText()) {
            paragraph.setAlignment(Qt::AlignHCenter);
            found.setBlockFormat(paragraph);
        }
        QTextImageFormat format;
        format.setName(QStringLiteral("maths:%1").arg(index));
        format.setToolTip(span.tex.toHtmlEscaped());
        format.setVerticalAlignment(QTextCharFormat::AlignMiddle);
        document.addResource(QTextDocument::ImageResource, format.name(),
                             pictureOfMaths(*box, font, ink, ratio));
        found.insertImage(format);
        if (document.characterAt(found.position()).isPunct()) // which is not to start a line
            found.insertText(QChar(0x2060), QTextCharFormat());
    }
}

template <class Visit>
void forEachPicture(QTextDocument& document, Visit visit)
{
    const QString picture(QChar::ObjectReplacementCharacter);
    for (QTextCursor found = document.find(picture); !found.isNull(); found = document.find(picture, found))
        visit(found, found.charFormat().toImageFormat());
}

void spaceParagraphs(QTextDocument& document, double gap)
{
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.hasProperty(QTextFormat::BlockCodeLanguage))
            continue;
        format.setTopMargin(format.headingLevel() > 1 ? 1.5 * gap : 0);
        format.setBottomMargin(block.textList() && block.next().textList() ? gap / 3 : gap);
        format.setLineHeight(gap / 4, QTextBlockFormat::LineDistanceHeight);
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
    setFrameShape(NoFrame);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void LessonText::setLesson(const QString& markdown, const QString& lessonFile, bool anew)
{
    if (std::exchange(file_, lessonFile) != lessonFile || anew)
        pictures_.clear();
    else if (markdown == markdown_)
        return;
    markdown_ = markdown;
    typeset();
}

// Laying out a picture would read any file that it names, so each gets a resource's name or is taken out.
void LessonText::loadPictures(QTextDocument& document)
{
    forEachPicture(document, [&](QTextCursor& found, QTextImageFormat format) {
        const QString name = format.name();
        if (!pictures_.contains(name))
            pictures_[name] = readPicture(pictureFile(file_, name));
        if (pictures_[name].isNull())
            return found.insertText(tr("[no PNG, JPEG or GIF picture “%1” in the lesson's folder]").arg(name),
                                    QTextCharFormat());
        format.setName(QStringLiteral("picture:%1").arg(found.position()));
        format.setProperty(QTextFormat::UserProperty, pictures_[name].width());
        document.addResource(QTextDocument::ImageResource, format.name(), pictures_[name]);
        found.setCharFormat(format);
    });
}

void LessonText::fit()
{
    const int room = viewport()->width() - 2 * qRound(document()->documentMargin()) - 2;
    forEachPicture(*document(), [&](QTextCursor& found, QTextImageFormat format) {
        if (!format.hasProperty(QTextFormat::UserProperty))
            return;
        format.setWidth(std::clamp(room, 1, format.intProperty(QTextFormat::UserProperty)));
        found.setCharFormat(format);
    });
    document()->setTextWidth(viewport()->width());
    setFixedHeight(qCeil(document()->size().height()));
}

void LessonText::resizeEvent(QResizeEvent* event)
{
    QTextEdit::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        fit();
}

void LessonText::typeset()
{
    QTextDocument* old = document()->parent() == this ? document() : nullptr;
    auto* fresh = new QTextDocument(this);
    fresh->setUndoRedoEnabled(false);
    QFont reading = font();
    reading.setPointSizeF(1.15 * fontInfo().pointSizeF());
    fresh->setDefaultFont(reading);
    const std::vector<MathsSpan> spans = mathsIn(markdown_);
    QString marked = markdown_;
    for (std::size_t k = spans.size(); k-- > 0;)
        marked.replace(spans[k].start, spans[k].length, formulaStart + QString::number(k) + formulaEnd);
    fresh->setMarkdown(marked, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                   QTextDocument::MarkdownNoHTML);
    loadPictures(*fresh);
    insertMaths(*fresh, markdown_, spans, palette().color(QPalette::Text), devicePixelRatioF());
    spaceParagraphs(*fresh, 0.6 * fontMetrics().height());
    fresh->setDocumentMargin(2);
    setDocument(fresh);
    delete old;
    fit();
}

void LessonText::changeEvent(QEvent* event)
{
    QTextEdit::changeEvent(event);
    if (event->type() == QEvent::FontChange || event->type() == QEvent::PaletteChange)
        typeset();
}

} // namespace tessera::ui
