#include "ui/common/input_files.h"

#include "core/io/inputs.h"

#include <QDir>

namespace tessera::ui {
namespace {

constexpr qint64 copiedAtOnce = 4 << 20;

[[noreturn]] void failToCopy(const QFile& file)
{
    throw FileError(file.fileName().toStdString(),
                    "cannot copy the input: " + file.errorString().toLower().toStdString(),
                    "Save the workspace in another folder, or leave its inputs where they are.");
}

// Copies files into the numbered folders, and takes back what it has made unless it is told to keep it.
class InputCopier {
public:
    InputCopier(const QString& folder, qint64 totalBytes, const Progress& progress)
        : home_(folder), totalBytes_(std::max<qint64>(totalBytes, 1)), progress_(progress)
    {
    }

    ~InputCopier()
    {
        for (const QString& path : std::as_const(made_))
            QFileInfo(path).isDir() ? home_.rmdir(path) : QFile::remove(path);
    }

    void keep() { made_.clear(); }

    // Gives the folder that the files, which belong together, are now in.
    QDir add(const QStringList& files)
    {
        QString path = home_.filePath("inputs");
        for (int number = 2; !hasRoomFor(path, files); ++number)
            path = home_.filePath(QStringLiteral("inputs-%1").arg(number));
        if (home_.mkdir(path)) // a failure shows when a file is made in it
            made_.prepend(path);
        const QDir place(path);
        for (const QString& file : files)
            if (const QString copy = place.filePath(QFileInfo(file).fileName()); !QFile::exists(copy))
                copyFile(file, copy);
        return place;
    }

private:
    // Letter case does not tell names apart, since the folder may be handed to a system where it cannot.
    bool hasRoomFor(const QString& path, const QStringList& files) const
    {
        const QFileInfo place(path);
        if (place.isSymLink() || (place.exists() && !place.isDir()))
            return false;
        for (const QFileInfo& held : QDir(path).entryInfoList(QDir::AllEntries | QDir::Hidden | QDir::System))
            for (const QString& file : files)
                if (held.fileName().compare(QFileInfo(file).fileName(), Qt::CaseInsensitive) == 0 &&
                    !isCopyOf(held, QFileInfo(file)))
                    return false;
        return true;
    }

    bool isCopyOf(const QFileInfo& held, const QFileInfo& original) const
    {
        if (held.isSymLink() || !held.isFile() || held.fileName() != original.fileName() ||
            held.size() != original.size())
            return false;
        QFile first(held.filePath());
        QFile second(original.filePath());
        bool same = first.open(QIODevice::ReadOnly) && second.open(QIODevice::ReadOnly);
        for (qint64 compared = 0; same && compared < held.size(); compared += copiedAtOnce) {
            report();
            const QByteArray part = first.read(copiedAtOnce);
            same = !part.isEmpty() && part == second.read(copiedAtOnce);
        }
        return same;
    }

    // In parts, since QFile::copy() can be neither followed nor cancelled.
    void copyFile(const QString& from, const QString& to)
    {
        QFile original(from);
        QFile copy(to);
        if (!original.open(QIODevice::ReadOnly))
            failToCopy(original);
        if (!copy.open(QIODevice::NewOnly | QIODevice::Unbuffered))
            failToCopy(copy);
        made_.prepend(to);
        while (!original.atEnd()) {
            const QByteArray part = original.read(copiedAtOnce);
            if (part.isEmpty())
                failToCopy(original);
            if (copy.write(part) != part.size())
                failToCopy(copy);
            copiedBytes_ += part.size();
            report();
        }
    }

    void report() const
    {
        progress_.report(static_cast<double>(copiedBytes_) / static_cast<double>(totalBytes_));
    }

    QDir home_;
    qint64 totalBytes_;
    qint64 copiedBytes_ = 0;
    const Progress& progress_;
    QStringList made_; // the newest first
};

} // namespace

QStringList filesOfInputs(const QStringList& inputs)
{
    QStringList files;
    for (const QString& input : inputs)
        for (const std::filesystem::path& file : io::filesOfInput(input.toStdString()))
            files.append(QString::fromStdString(file.string()));
    files.removeDuplicates();
    return files;
}

void checkIsNoInput(const QString& output, const QStringList& inputs)
{
    for (const QString& input : inputs)
        io::checkIsNoInput(output.toStdString(), {input.toStdString()});
}

QStringList inputsOutside(const QString& folder, const QStringList& inputs)
{
    const QDir home(folder);
    // A link inside the folder may lead out of it, and one outside may lead in.
    const auto isOutside = [&](const QString& file) {
        return home.relativeFilePath(file).startsWith("../") ||
               home.relativeFilePath(QFileInfo(file).canonicalFilePath()).startsWith("../");
    };
    QStringList outside;
    for (const QString& input : inputs)
        if (const QStringList files = filesOfInputs({input});
            QFileInfo(files.first()).isFile() && std::ranges::any_of(files, isOutside))
            outside.append(input);
    return outside;
}

QMap<QString, QString> copyInputsInto(const QString& folder, const QStringList& inputs,
                                      const Progress& progress)
{
    qint64 totalBytes = 0;
    for (const QString& file : filesOfInputs(inputs))
        totalBytes += QFileInfo(file).size();
    InputCopier copier(folder, totalBytes, progress);
    QMap<QString, QString> copies;
    for (const QString& input : inputs)
        copies[input] = copier.add(filesOfInputs({input})).filePath(QFileInfo(input).fileName());
    copier.keep();
    return copies;
}

} // namespace tessera::ui
