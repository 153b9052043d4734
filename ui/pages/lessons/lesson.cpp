#include "ui/pages/lessons/lesson.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <QStringDecoder>
#include <QUrl>

namespace tessera::ui {
namespace {

constexpr qsizetype mostLessonBytes = 64 << 10;

struct ControlKind {
    QString name;
    LessonBlock::Kind kind;
    QStringList keys; // the first is required
};

const std::vector<ControlKind>& controlKinds()
{
    static const std::vector<ControlKind> kinds{
        {"taylor",
         LessonBlock::Kind::Taylor,
         {"formula", "simplex", "order", "at", "derivatives", "view", "direction", "distance"}},
        {"function", LessonBlock::Kind::Function, {"formula", "order", "at", "view"}},
        {"script", LessonBlock::Kind::Script, {"script", "view", "title", "x", "y", "series"}},
        {"fusion", LessonBlock::Kind::Fusion, {"steps", "power"}},
        {"pivoting", LessonBlock::Kind::Pivoting, {"nodes", "inverted"}}};
    return kinds;
}

class LessonParser {
public:
    LessonParser(const QString& file, const QString& text) : lines_(text.split('\n')), lesson_{file} {}

    Lesson run()
    {
        static const QRegularExpression fence(R"(^ {0,3}(`{3,}|~{3,})\s*(.*?)\s*$)");
        QString open; // the fence of an ordinary block, in which a control is only text
        for (; next_ < lines_.size(); ++next_) {
            const QString& line = lines_[next_];
            const QRegularExpressionMatch match = fence.match(line);
            const QStringList info = match.captured(2).simplified().toLower().split(' ');
            if (open.isEmpty() && info.first() == "control") {
                readBlock(info.value(1), match.captured(1));
                continue;
            }
            if (open.isEmpty())
                open = match.captured(1);
            else if (match.captured(1).startsWith(open) && match.captured(2).isEmpty())
                open.clear();
            if (open.isEmpty() && lesson_.title.isEmpty() && line.startsWith("# "))
                lesson_.title = line.mid(2).simplified().remove('`');
            lesson_.texts.last() += line + '\n';
        }
        if (lesson_.blocks.empty() && lesson_.texts.last().trimmed().isEmpty())
            throw ParseError(lesson_.file.toStdString(), 0, "the lesson is empty", "Write it in Markdown.");
        if (lesson_.title.isEmpty())
            lesson_.title = QFileInfo(lesson_.file).completeBaseName();
        for (LessonBlock& block : lesson_.blocks)
            block.lessonTitle = lesson_.title;
        return std::move(lesson_);
    }

private:
    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const
    {
        throw ParseError(lesson_.file.toStdString(), next_ + 1, cause, remedy);
    }

    void readBlock(const QString& name, const QString& fence)
    {
        const auto kind = std::ranges::find(controlKinds(), name, &ControlKind::name);
        if (kind == controlKinds().end())
            refuse("unknown kind of control " + quote(name.toStdString()),
                   "Write taylor, function, script, fusion or pivoting after the word control.");
        block_ = {lesson_.file, kind->kind};
        const qsizetype start = next_;
        qsizetype end = start + 1;
        while (end < lines_.size() && !lines_[end].trimmed().startsWith(fence))
            ++end;
        if (end == lines_.size())
            refuse("this control block has no end", "Close it with " + fence.toStdString() + ".");
        for (++next_; next_ < end; ++next_)
            if (const QString line = lines_[next_].trimmed(); !line.isEmpty() && !line.startsWith('#'))
                readEntry(*kind, end);
        if (block_.setting(kind->keys.first()).isEmpty())
            throw ParseError(lesson_.file.toStdString(), start + 1,
                             "this control has no " + quote(kind->keys.first().toStdString()),
                             "Add that setting.");
        lesson_.blocks.push_back(block_);
        lesson_.texts.emplaceBack();
    }

    void readEntry(const ControlKind& kind, qsizetype end)
    {
        const QString& line = lines_[next_];
        if (!line.contains(':'))
            refuse(quote(line.toStdString()) + " is not a setting", "Write name: value.");
        const QString key = line.section(':', 0, 0).trimmed().toLower();
        const QString value = line.section(':', 1).trimmed();
        if (key == "slider" || key == "switch")
            return readDial(value, key == "switch");
        if (!kind.keys.contains(key))
            refuse("a " + kind.name.toStdString() + " control has no setting " + quote(key.toStdString()),
                   "It has slider, switch, " + kind.keys.join(", ").toStdString() + ".");
        if (block_.settings.contains(key))
            refuse(quote(key.toStdString()) + " is set twice", "Remove one.");
        const int number = static_cast<int>(next_) + 1;
        block_.settings[key] = value.isEmpty() ? LessonBlock::Setting{readIndented(end), number + 1}
                                               : LessonBlock::Setting{value, number};
    }

    // Without the indentation of the first one.
    QString readIndented(qsizetype end)
    {
        static const QRegularExpression word(R"(\S)");
        QStringList body;
        qsizetype indent = 0;
        for (; next_ + 1 < end; ++next_) {
            const QString& line = lines_[next_ + 1];
            const qsizetype start = line.indexOf(word);
            if (start == 0)
                break;
            indent = indent > 0 ? indent : start;
            body.append(start < 0 ? QString() : line.mid(std::min(start, indent)));
        }
        while (!body.isEmpty() && body.last().isEmpty())
            body.removeLast();
        return body.join('\n');
    }

    void readDial(const QString& text, bool isSwitch)
    {
        constexpr std::size_t mostDials = 12;
        constexpr double mostNotches = 1e6;
        static const QRegularExpression form(
            R"re(^([A-Za-z_]\w*)\s*=\s*(\S+)(?:\s+from\s+(\S+)\s+to\s+(\S+)\s+by\s+(\S+))?(?:\s+["“](.*)["”])?$)re");
        const std::string remedy = isSwitch ? R"(Write it as in switch: wrong = 0 "Label".)"
                                            : R"(Write it as in slider: a = 1 from 0 to 2 by 0.1 "Label".)";
        const QRegularExpressionMatch match = form.match(text);
        if (!match.hasMatch() || match.captured(3).isEmpty() != isSwitch)
            refuse(quote(text.toStdString()) + " cannot be read", remedy);
        const auto number = [&](int group) {
            const std::optional<double> x = parseNumber(match.captured(group).toStdString());
            if (!x || !std::isfinite(*x))
                refuse(quote(match.captured(group).toStdString()) + " is not a finite number", remedy);
            return *x;
        };
        Dial dial{.name = match.captured(1),
                  .label = match.captured(match.captured(6).isEmpty() ? 1 : 6),
                  .value = number(2),
                  .isSwitch = isSwitch};
        if (!isSwitch)
            std::tie(dial.low, dial.high, dial.step) = std::tuple(number(3), number(4), number(5));
        const double notches = (dial.high - dial.low) / dial.step;
        if (!(dial.step > 0 && notches > 0.999999 && notches <= mostNotches))
            refuse("a slider needs a rising range of one to a million steps", remedy);
        if (dial.value < dial.low || dial.value > dial.high)
            refuse("the starting value is outside the range", remedy);
        if (std::ranges::count(block_.dials, dial.name, &Dial::name) > 0)
            refuse(quote(dial.name.toStdString()) + " is declared twice", "Give each its own name.");
        if (block_.dials.size() == mostDials)
            refuse("a control has at most " + std::to_string(mostDials) + " sliders and switches",
                   "Remove some.");
        block_.dials.push_back(std::move(dial));
    }

    const QStringList lines_;
    qsizetype next_ = 0;
    Lesson lesson_;
    LessonBlock block_;
};

} // namespace

void LessonBlock::refuse(const QString& key, const std::string& cause, const std::string& remedy) const
{
    throw ParseError(file.toStdString(), settings.value(key).line, cause, remedy);
}

QStringList builtInLessonNames()
{
    return {"moments",  "norm",   "fusion", "transfers", "reductions",
            "pivoting", "radius", "digits", "gradients", "orbits"};
}

QString builtInLessonFile(const QString& name)
{
    return ":/lessons/" + name + ".md";
}

QString readLessonText(const QString& file)
{
    QFile resource(file);
    const QByteArray bytes = file.startsWith(":/") && resource.open(QIODevice::ReadOnly)
                                 ? resource.readAll()
                                 : QByteArray::fromStdString(readFile(file.toStdString(), mostLessonBytes));
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    QString text = decoder(bytes);
    if (decoder.hasError() || text.contains(QChar::Null))
        throw ParseError(file.toStdString(), 0, "this is not UTF-8 text", "Save the lesson as UTF-8.");
    return text.replace("\r\n", "\n").replace('\r', '\n');
}

Lesson parseLesson(const QString& file, const QString& text)
{
    if (text.toUtf8().size() > mostLessonBytes)
        throw ParseError(file.toStdString(), 0, "the lesson is past the limit of 64 KiB", "Split it in two.");
    return LessonParser(file, text).run();
}

// A workspace's copies of a lesson and its pictures lie side by side, so the bare name is tried too.
QString pictureFile(const QString& lessonFile, const QString& name)
{
    const QString folder = QFileInfo(lessonFile).canonicalPath();
    const QString path = QUrl::fromPercentEncoding(name.toUtf8());
    if (lessonFile.startsWith(":/") || folder.isEmpty() || path.contains(u':'))
        return {};
    for (const QString& place : {path, QFileInfo(path).fileName()})
        if (const QFileInfo found(QDir(folder), place); found.exists())
            return found.isFile() &&
                           found.canonicalFilePath().startsWith(QDir::cleanPath(folder + "/x").chopped(1))
                       ? found.canonicalFilePath()
                       : QString();
    return {};
}

QStringList pictureFiles(const Lesson& lesson)
{
    static const QRegularExpression picture(R"(!\[[^\]]*\]\(\s*(?:<([^>]*)>|([^\s)]+)))");
    QStringList files;
    for (const QRegularExpressionMatch& match : picture.globalMatch(lesson.texts.join(u'\n')))
        files.append(pictureFile(lesson.file, match.captured(1) + match.captured(2)));
    files.removeAll(QString());
    files.removeDuplicates();
    return files;
}

} // namespace tessera::ui
