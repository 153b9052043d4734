#include "ui/common/workspace.h"

#include "core/base/error.h"
#include "core/base/files.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tessera::ui {
namespace {

constexpr const char* workspaceMark = "tessera-workspace";
constexpr std::size_t largestWorkspace = 64 << 20;

// ".." leads out of a link's target, so paths are compared with their folders' links resolved.
QString resolvedFolder(const QString& folder)
{
    std::error_code unreadable;
    const std::filesystem::path resolved =
        std::filesystem::weakly_canonical(folder.toStdString(), unreadable);
    return unreadable ? folder : QDir::cleanPath(QString::fromStdString(resolved.string()));
}

QJsonObject parseWorkspace(const std::string& path, QByteArray bytes)
{
    if (bytes.startsWith("\xEF\xBB\xBF"))
        bytes.remove(0, 3);
    QJsonParseError mistake{};
    const QJsonDocument document = QJsonDocument::fromJson(bytes, &mistake);
    if (mistake.error != QJsonParseError::NoError)
        throw ParseError(path, bytes.left(mistake.offset).trimmed().count('\n') + 1,
                         "the workspace is not valid JSON (" + mistake.errorString().toStdString() + ")",
                         "Correct it there, or open another copy.");
    return document.object();
}

QJsonValue changedAlong(const QJsonValue& value, const QStringList& route, const PathChange& change)
{
    if (value.isArray()) {
        QJsonArray items;
        for (const QJsonValue item : value.toArray())
            items.append(changedAlong(item, route, change));
        return items;
    }
    if (route.isEmpty())
        return value.isString() ? change(value.toString()) : value;
    QJsonObject members = value.toObject();
    if (!members.contains(route.first()))
        return value;
    members[route.first()] = changedAlong(members.value(route.first()), route.mid(1), change);
    return members;
}

} // namespace

bool looksLikeWorkspace(const QString& file)
{
    if (extensionOf(file.toStdString()) == ".tessera")
        return true;
    QFile start(file);
    if (!QFileInfo(file).isFile() || !start.open(QIODevice::ReadOnly))
        return false;
    const QByteArray head = start.read(4096);
    return head.left(64).contains('{') && head.contains('"' + QByteArray(workspaceMark) + '"');
}

QString workspaceFolder(const QString& file)
{
    const QFileInfo info(file);
    return info.exists() ? info.canonicalPath() : resolvedFolder(info.absolutePath());
}

Workspace readWorkspace(const QString& file)
{
    const std::string path = file.toStdString();
    const QJsonObject root =
        parseWorkspace(path, QByteArray::fromStdString(readFile(path, largestWorkspace)));
    const QJsonValue number = root["version"];
    if (number.toDouble() > Workspace::version)
        throw ParseError(path, 0,
                         "the workspace has version " + QString::number(number.toDouble()).toStdString() +
                             ", which is newer than this release's " + std::to_string(Workspace::version),
                         "Open it with a newer release of Tessera.");
    if (root["format"] != workspaceMark)
        throw ParseError(path, 0, "this is not a workspace", "Open a file that “Save workspace” wrote.");
    if (number.toInt() < 1)
        throw ParseError(path, 0, "the workspace names no version", "Give it \"version\": 1.");
    if (!root["pages"].isObject())
        throw ParseError(path, 0, "the workspace has no \"pages\" object", "Open another copy.");

    const QDir folder(workspaceFolder(file));
    Workspace workspace{.page = root["page"].toString(), .origin = storedPath(folder, root["origin"])};
    const QJsonObject pages = root["pages"].toObject();
    for (const QString& name : pages.keys()) {
        if (!pages[name].isObject())
            throw ParseError(path, 0, "the page " + quote(name.toStdString()) + " is not a JSON object",
                             "Correct or remove it.");
        const QString own = storedPath(folder, root["folders"][name]);
        workspace.pages[name] = {pages[name].toObject(), own.isEmpty() ? folder.path() : own};
    }
    return workspace;
}

void writeWorkspace(const QString& file, const Workspace& workspace)
{
    const QDir folder(workspaceFolder(file));
    QJsonObject pages;
    QJsonObject folders;
    for (const auto& [name, entry] : workspace.pages.asKeyValueRange()) {
        pages[name] = entry.state;
        if (entry.folder != folder.path())
            folders[name] = folder.relativeFilePath(entry.folder);
    }
    QJsonObject root{{"format", workspaceMark},
                     {"version", Workspace::version},
                     {"page", workspace.page},
                     {"pages", pages}};
    if (!folders.isEmpty())
        root["folders"] = folders;
    if (!workspace.origin.isEmpty())
        root["origin"] = pathToStore(folder, workspace.origin);
    const QByteArray text = QJsonDocument(root).toJson();
    if (std::cmp_greater(text.size(), largestWorkspace))
        throw LimitError("the workspace would be past the limit of 64 MiB",
                         "Keep typed or pasted data in files of their own.", file.toStdString());
    writeFile(file.toStdString(), text.toStdString());
}

QString pathToStore(const QDir& folder, const QString& file)
{
    if (file.isEmpty() || file.startsWith(":/"))
        return file;
    const QFileInfo info(file);
    return QDir(resolvedFolder(folder.absolutePath()))
        .relativeFilePath(QDir(resolvedFolder(info.absolutePath())).filePath(info.fileName()));
}

QString storedPath(const QDir& folder, const QJsonValue& path)
{
    const QString text = path.toString();
    return text.isEmpty() || text.startsWith(":/") ? text : QDir::cleanPath(folder.absoluteFilePath(text));
}

QJsonObject withPathsChanged(const QJsonObject& state, const QStringList& members, const PathChange& change)
{
    QJsonValue changed = state;
    for (const QString& member : members)
        changed = changedAlong(changed, member.split(u'/'), change);
    return changed.toObject();
}

double storedNumber(const QJsonValue& number, double low, double high, double otherwise)
{
    return number.isDouble() ? std::clamp(number.toDouble(), low, high) : otherwise;
}

} // namespace tessera::ui
