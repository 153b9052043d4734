#include "ui/common/command_line.h"

#include "core/base/error.h"
#include "core/io/table/csv_writer.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace tessera::ui {

QString shellCommand(const QStringList& words)
{
    constexpr int longestArgument = 128 << 10; // Linux's
    static const QRegularExpression plain(R"(\A[A-Za-z0-9_./:,+@-][A-Za-z0-9_./:,+@=-]*\z)");
    // A terminal would act on these as they are pasted, whatever the quotes.
    static const QRegularExpression control(R"([\x00-\x08\x0B-\x1F\x7F])");
    QStringList quoted;
    for (QString word : words) {
        if (word.contains(control))
            throw InputError(quote(word.toStdString()) + " has a control character, which cannot be pasted",
                             "Remove it.");
        if (word.toUtf8().size() >= longestArgument)
            throw InputError(quote(word.toStdString()) + " is too long for a command line",
                             "Save it as a file, and name that in the command.");
        quoted.append(word.contains(plain) ? word : "'" + word.replace("'", R"('\'')") + "'");
    }
    return quoted.join(u' ');
}

QString exactText(double number)
{
    return QString::fromStdString(io::formatNumber(number));
}

QString inputForCommand(const QString& name, const std::function<void(const std::filesystem::path&)>& write)
{
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
                      "/tessera/inputs");
    folder.mkpath(".");
    const QTemporaryDir drafts(folder.filePath("draft"));
    if (!drafts.isValid())
        throw FileError(folder.path().toStdString(), "cannot keep the command's input here",
                        "Set XDG_DATA_HOME to a folder that can be written.");
    const std::string draft = drafts.filePath(name).toStdString();
    write(draft);
    const QByteArray digest =
        QCryptographicHash::hash(QByteArray::fromStdString(readFile(draft)), QCryptographicHash::Sha1);
    const QFileInfo parts(name);
    QString file = folder.filePath(parts.baseName() + "-" + digest.toHex().left(12) + "." + parts.suffix());
    std::filesystem::rename(draft, file.toStdString());
    return file;
}

QStringList deviceWords(const QString& device, Type precision)
{
    QStringList words;
    if (device != "auto")
        words += {"--device", device};
    if (precision == Type::F32)
        words += {"--precision", "f32"};
    return words;
}

QStringList evalWords(const QString& script, const std::map<QString, QString>& files,
                      const std::map<std::string, double>& parameters)
{
    // A comment in front keeps the script from passing for an option.
    QStringList words{"tessera", "eval", script.startsWith(u'-') ? "#\n" + script : script};
    for (const auto& [name, file] : files)
        words += {"--load", name + "=" + file};
    for (const auto& [name, value] : parameters)
        words += {"--param", QString::fromStdString(name) + "=" + exactText(value)};
    return words;
}

} // namespace tessera::ui
