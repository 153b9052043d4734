#pragma once

#include <QDir>
#include <QJsonObject>
#include <QMap>

#include <functional>

namespace tessera::ui {

/// The contents of a .tessera file, which docs/formats.md describes.
struct Workspace {
    static constexpr int version = 2;

    struct Entry {
        QJsonObject state;
        QString folder; // absolute: what the paths in the state are relative to

        bool operator==(const Entry&) const = default;
    };

    QString page;                 // the name of the one in sight
    QMap<QString, Entry> pages{}; // by name, whether or not this release has such a page
    QString origin{};             // of a recovery file: the workspace that it has changes to

    bool operator==(const Workspace&) const = default;
};

/// By the extension or the first bytes. Never throws.
bool looksLikeWorkspace(const QString& file);

/// The folder of a workspace file, with links resolved.
QString workspaceFolder(const QString& file);

/// Throws tessera::Error, also for a newer version.
Workspace readWorkspace(const QString& file);

/// The file appears whole or not at all.
void writeWorkspace(const QString& file, const Workspace& workspace);

/// A file's path as a page's state holds it, and back. An empty path and a Qt resource stay as they are.
QString pathToStore(const QDir& folder, const QString& file);
QString storedPath(const QDir& folder, const QJsonValue& path);

/// The state with each of its paths changed. `members` say where they are, as "inputs/file" does for the
/// member "file" of "inputs". A list on the way stands for each of its items.
using PathChange = std::function<QString(const QString& stored)>;
QJsonObject withPathsChanged(const QJsonObject& state, const QStringList& members, const PathChange& change);

/// The position of a stored name among `names`, as a number or an enumerator, or `otherwise`.
template <class Choice>
Choice storedChoice(const QJsonValue& name, const QStringList& names, Choice otherwise)
{
    const qsizetype found = name.isString() ? names.indexOf(name.toString()) : -1;
    return found < 0 ? otherwise : static_cast<Choice>(found);
}

/// A stored number within bounds, or `otherwise` if it is not a number.
double storedNumber(const QJsonValue& number, double low, double high, double otherwise);

} // namespace tessera::ui
