#include "ui/common/scripts.h"

#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/lang/parser.h"
#include "core/script/script.h"

#include <QFile>

namespace tessera::ui {

const QStringList& keywords()
{
    static const QStringList words = [] {
        QStringList all{"is", "pass"};
        for (const std::string_view word : lang::reservedWords())
            all << QString::fromUtf8(word.data(), std::ssize(word));
        return all;
    }();
    return words;
}

const Vocabulary& builtIns()
{
    static const Vocabulary names = [] {
        Vocabulary all{{"range", "range(start, stop, step=1)"}};
        for (const array::FunctionHelp& function : array::functionHelp())
            all.insert(QString::fromStdString(function.name), QString::fromStdString(function.signature));
        for (const std::string& name : array::constantNames())
            all.insert(QString::fromStdString(name), {});
        return all;
    }();
    return names;
}

QString readScript(const QString& file)
{
    if (QFile resource(file); file.startsWith(":/") && resource.open(QIODevice::ReadOnly))
        return QString::fromUtf8(resource.readAll());
    const std::string bytes = readFile(file.toStdString(), limits::scriptBytes);
    if (bytes.find('\0') != std::string::npos)
        throw ParseError(file.toStdString(), 0, "this is not text, so it cannot be a script",
                         "Open a script that was saved as UTF-8.");
    return QString::fromStdString(bytes);
}

QString titleOf(const QString& script)
{
    constexpr int longest = 60;
    const QStringList lines = script.trimmed().split('\n');
    QString title = lines.first().startsWith('#') ? lines.first().mid(1).simplified() : QString();
    for (auto line = lines.rbegin(); title.isEmpty() && line != lines.rend(); ++line)
        title = line->section('#', 0, 0).simplified();
    title.removeIf([](QChar c) { return c < u' ' || c.unicode() >= 0xFFFE; });
    return title.size() > longest ? title.left(longest) + QStringLiteral("…") : title;
}

} // namespace tessera::ui
