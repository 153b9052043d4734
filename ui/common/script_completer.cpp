#include "ui/common/script_completer.h"

#include <QAbstractItemView>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>

namespace tessera::ui {
namespace {

constexpr int nameRole = Qt::UserRole;

// Comments and strings, each as one character that no name has.
QString withoutProse(QString text)
{
    static const QRegularExpression prose(R"(#[^\n]*|"[^"\n]*"?|'[^'\n]*'?)");
    return text.replace(prose, "#");
}

QString lastWord(const QString& text)
{
    const auto start =
        std::find_if(text.rbegin(), text.rend(), [](QChar c) { return !c.isLetterOrNumber() && c != u'_'; });
    return text.right(start - text.rbegin());
}

} // namespace

ScriptCompleter::ScriptCompleter(QPlainTextEdit& editor) : QCompleter(&editor), editor_(editor)
{
    setModel(&choices_);
    setCompletionRole(nameRole);
    setWidget(&editor);
    popup()->setFont(editor.font());
    connect(this, qOverload<const QString&>(&QCompleter::activated), this, &ScriptCompleter::insert);
}

QString ScriptCompleter::codeBeforeCursor() const
{
    const QTextCursor cursor = editor_.textCursor();
    return withoutProse(cursor.block().text().left(cursor.positionInBlock()));
}

void ScriptCompleter::offer(bool asked)
{
    static const QRegularExpression name(R"(\b[A-Za-z_]\w*)");
    const QString code = codeBeforeCursor();
    const QString word = lastWord(code);
    if (code.endsWith(u'#') || (!asked && word.size() < 2))
        return popup()->hide();

    Vocabulary names = vocabulary_;
    for (const QString& keyword : keywords())
        names.insert(keyword, {});
    QString others = editor_.toPlainText();
    others.remove(editor_.textCursor().position() - word.size(), word.size());
    for (const QRegularExpressionMatch& match : name.globalMatch(withoutProse(others)))
        names.insert(match.captured(), names.value(match.captured()));

    choices_.clear();
    if (asked || !names.contains(word))
        for (auto entry = names.lowerBound(word); entry != names.end() && entry.key().startsWith(word);
             ++entry) {
            auto* item = new QStandardItem(entry->isEmpty() ? entry.key() : *entry);
            item->setData(entry.key(), nameRole);
            choices_.appendRow(item);
        }
    if (choices_.rowCount() == 0)
        return popup()->hide();
    setCompletionPrefix(word);
    QRect place = editor_.cursorRect().translated(
        editor_.viewport()->x() - editor_.fontMetrics().horizontalAdvance(word), 2);
    place.setWidth(popup()->sizeHintForColumn(0) + popup()->verticalScrollBar()->sizeHint().width() + 8);
    complete(place);
    popup()->setCurrentIndex(completionModel()->index(0, 0));
}

void ScriptCompleter::insert(const QString& name)
{
    editor_.insertPlainText(name.mid(lastWord(codeBeforeCursor()).size()));
}

QString ScriptCompleter::signatureAtCursor() const
{
    const QString code = codeBeforeCursor();
    int closed = 0;
    for (qsizetype k = code.size() - 1; k >= 0; --k)
        if (code[k] == u')')
            ++closed;
        else if (code[k] == u'(' && closed > 0)
            --closed;
        else if (code[k] == u'(' && vocabulary_.contains(lastWord(code.left(k))))
            return vocabulary_[lastWord(code.left(k))];
    return {};
}

} // namespace tessera::ui
