#include "ui/common/typeset.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QRegularExpression>

namespace tessera::ui {
namespace {

TypeBox setLine(const QString& text, const QFont& font)
{
    const QFontMetricsF metrics(font);
    TypeBox line{.ascent = metrics.ascent(), .descent = metrics.descent()};
    qsizetype done = 0;
    const auto plainUpTo = [&](qsizetype end) {
        QString plain = text.mid(done, end - done).replace("\\$", "$");
        // An SVG viewer drops a space at the start of a text.
        for (; plain.startsWith(u' '); plain.remove(0, 1))
            line.width += metrics.horizontalAdvance(u' ');
        if (!plain.isEmpty())
            line.append({.width = metrics.horizontalAdvance(plain), .runs = {{plain, font}}});
    };
    for (const MathsSpan& span : mathsIn(text))
        if (const std::optional<TypeBox> maths = setMaths(span.tex, font, span.display)) {
            plainUpTo(span.start);
            line.append(*maths);
            done = span.start + span.length;
        }
    plainUpTo(text.size());
    return line;
}

// A formula is one word.
QStringList wordsOf(const QString& line)
{
    QString masked = line;
    for (const MathsSpan& span : mathsIn(line))
        masked.replace(span.start, span.length, QString(span.length, u'x'));
    QStringList words;
    for (qsizetype start = 0, end = 0; start < line.size(); start = end + 1) {
        end = masked.indexOf(u' ', start);
        end = end < 0 ? line.size() : end;
        words.append(line.mid(start, end - start));
    }
    return words;
}

QStringList brokenLines(const QString& paragraph, const QFont& font, double width)
{
    const double space = QFontMetricsF(font).horizontalAdvance(u' ');
    QStringList lines;
    double used = INFINITY;
    for (const QString& word : wordsOf(paragraph)) {
        const double length = setLine(word, font).width;
        if (used + space + length <= width) {
            lines.last() += u' ' + word;
            used += space + length;
        } else {
            lines.append(word);
            used = length;
        }
    }
    return lines;
}

// XML has no way to write most control characters.
QString printable(QString text)
{
    constexpr qsizetype longest = 8000;
    text.truncate(longest);
    std::replace_if(
        text.begin(), text.end(), [](QChar c) { return (c < u' ' && c != u'\n') || c.unicode() >= 0xFFFE; },
        u' ');
    return text;
}

} // namespace

std::vector<MathsSpan> mathsIn(const QString& text)
{
    static const QRegularExpression form(R"(\\\$|(`+)[^`]*\1|\$\$((?:[^$\\]|\\.)+)\$\$|)"
                                         R"(\$(?!\d[^$]*\s\$)((?:[^$\\`\n]|\\.|\n(?!\s*\n))+)\$(?!\d))");
    std::vector<MathsSpan> spans;
    if (!text.contains(u'$'))
        return spans;
    for (const QRegularExpressionMatch& match : form.globalMatch(text))
        if (const bool display = match.hasCaptured(2); display || match.hasCaptured(3))
            spans.push_back(
                {match.capturedStart(), match.capturedLength(), match.captured(display ? 2 : 3), display});
    return spans;
}

QFont scalableFont(QFont font, double factor)
{
    const int size = font.pixelSize() > 0 ? font.pixelSize() : QFontInfo(font).pixelSize();
    font.setPixelSize(std::max(1, qRound(factor * size)));
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

Typeset::Typeset(const QString& text, const QFont& font, double width, int mostLines)
{
    const QFont used = scalableFont(font);
    QStringList lines;
    for (const QString& paragraph : printable(text).split(u'\n', Qt::SkipEmptyParts))
        lines += std::isinf(width) || setLine(paragraph, used).width <= width
                     ? QStringList{paragraph}
                     : brokenLines(paragraph, used, width);
    if (lines.size() > mostLines) {
        lines.resize(mostLines);
        lines.last() += QStringLiteral(" …");
    }
    for (const QString& line : lines) {
        const TypeBox& box = lines_.emplace_back(setLine(line, used));
        size_ = {std::max(size_.width(), box.width), size_.height() + box.ascent + box.descent};
    }
    if (size_.width() > width)
        scale_ = std::max(width, 1.0) / size_.width();
    size_ *= scale_;
}

void Typeset::paint(QPainter& painter, const QRectF& box, Qt::Alignment alignment) const
{
    const double share = alignment.testFlag(Qt::AlignLeft) ? 0 : alignment.testFlag(Qt::AlignRight) ? 1 : 0.5;
    const QTransform outer = painter.transform();
    if (scale_ != 1)
        painter.scale(scale_, scale_);
    double top = (box.center().y() - height() / 2) / scale_;
    for (const TypeBox& line : lines_) {
        line.paint(painter,
                   {box.left() / scale_ + share * (box.width() / scale_ - line.width), top + line.ascent});
        top += line.ascent + line.descent;
    }
    if (scale_ != 1)
        painter.setTransform(outer);
}

} // namespace tessera::ui
