#include "ui/pages/lessons/lesson.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QStringDecoder>

namespace tessera::ui {
namespace {

struct ControlKind {
    QString name;
    Lesson::Kind kind;
    QStringList keys; // the first is required
};

const std::vector<ControlKind>& controlKinds()
{
    static const std::vector<ControlKind> kinds{
        {"taylor",
         Lesson::Kind::Taylor,
         {"formula", "simplex", "order", "at", "derivatives", "view", "direction", "distance"}},
        {"script", Lesson::Kind::Script, {"script", "view", "title", "x", "y", "series"}},
        {"fusion", Lesson::Kind::Fusion, {"steps", "power"}},
        {"pivoting", Lesson::Kind::Pivoting, {"nodes", "inverted"}}};
    return kinds;
}

class LessonParser {
public:
    LessonParser(const QString& file, QString text)
        : lines_(text.replace("\r\n", "\n").replace('\r', '\n').split('\n')), lesson_{file}
    {
    }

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
            lesson_.markdown += line + '\n';
        }
        if (lesson_.kind == Lesson::Kind::Text && lesson_.markdown.trimmed().isEmpty())
            throw ParseError(lesson_.file.toStdString(), 0, "the lesson is empty", "Write it in Markdown.");
        if (lesson_.title.isEmpty())
            lesson_.title = QFileInfo(lesson_.file).completeBaseName();
        return std::move(lesson_);
    }

private:
    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const
    {
        throw ParseError(lesson_.file.toStdString(), next_ + 1, cause, remedy);
    }

    void readBlock(const QString& name, const QString& fence)
    {
        if (lesson_.kind != Lesson::Kind::Text)
            refuse("a lesson has one control block", "Move this one to a lesson of its own.");
        const auto kind = std::ranges::find(controlKinds(), name, &ControlKind::name);
        if (kind == controlKinds().end())
            refuse("unknown kind of control " + quote(name.toStdString()),
                   "Write taylor, script, fusion or pivoting after the word control.");
        lesson_.kind = kind->kind;
        const qsizetype start = next_;
        qsizetype end = start + 1;
        while (end < lines_.size() && !lines_[end].trimmed().startsWith(fence))
            ++end;
        if (end == lines_.size())
            refuse("this control block has no end", "Close it with " + fence.toStdString() + ".");
        for (++next_; next_ < end; ++next_)
            if (const QString line = lines_[next_].trimmed(); !line.isEmpty() && !line.startsWith('#'))
                readEntry(*kind, end);
        if (lesson_.setting(kind->keys.first()).isEmpty())
            throw ParseError(lesson_.file.toStdString(), start + 1,
                             "this control has no " + quote(kind->keys.first().toStdString()),
                             "Add that setting.");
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
        if (lesson_.settings.contains(key))
            refuse(quote(key.toStdString()) + " is set twice", "Remove one.");
        const int number = static_cast<int>(next_) + 1;
        lesson_.settings[key] =
            value.isEmpty() ? Lesson::Setting{readIndented(end), number + 1} : Lesson::Setting{value, number};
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
        if (std::ranges::count(lesson_.dials, dial.name, &Dial::name) > 0)
            refuse(quote(dial.name.toStdString()) + " is declared twice", "Give each its own name.");
        if (lesson_.dials.size() == mostDials)
            refuse("a lesson has at most " + std::to_string(mostDials) + " sliders and switches",
                   "Remove some.");
        lesson_.dials.push_back(std::move(dial));
    }

    const QStringList lines_;
    qsizetype next_ = 0;
    Lesson lesson_;
};

} // namespace

void Lesson::refuse(const QString& key, const std::string& cause, const std::string& remedy) const
{
    throw ParseError(file.toStdString(), settings.value(key).line, cause, remedy);
}

QStringList builtInLessonNames()
{
    return {"moments", "norm", "fusion", "transfers", "reductions", "pivoting"};
}

QString builtInLessonFile(const QString& name)
{
    return ":/lessons/" + name + ".md";
}

Lesson readLesson(const QString& file)
{
    constexpr std::size_t mostBytes = 64 << 10;
    QFile resource(file);
    const QByteArray bytes = file.startsWith(":/") && resource.open(QIODevice::ReadOnly)
                                 ? resource.readAll()
                                 : QByteArray::fromStdString(readFile(file.toStdString(), mostBytes));
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    const QString text = decoder(bytes);
    if (decoder.hasError() || text.contains(QChar::Null))
        throw ParseError(file.toStdString(), 0, "this is not UTF-8 text", "Save the lesson as UTF-8.");
    return LessonParser(file, text).run();
}

} // namespace tessera::ui
