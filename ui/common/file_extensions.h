#pragma once

#include "core/io/mesh/meshes.h"

#include <QObject>
#include <QStringList>

/// The extensions that file dialogs offer, each with its dot. The readers themselves go by content.
namespace tessera::ui {

/// Tables and arrays, and the archives and compressed files that every reader takes.
inline QStringList tableExtensions()
{
    return {".csv", ".tsv", ".txt", ".json", ".npy", ".npz", ".mat",
            ".gz",  ".bz2", ".xz",  ".zip",  ".tar", ".tgz"};
}

inline QStringList simplexExtensions()
{
    QStringList extensions = tableExtensions();
    for (const std::string& extension : io::meshExtensions())
        extensions << QString::fromStdString(extension);
    return extensions;
}

inline QStringList matrixExtensions()
{
    return tableExtensions() + QStringList{".mtx", ".mm", ".rb", ".hb", ".rua", ".rsa"};
}

inline QStringList arrayExtensions()
{
    return tableExtensions() + QStringList{".mtx", ".png"};
}

/// What QFileDialog takes: these files under a name, or else all.
inline QString fileFilter(const QString& name, const QStringList& extensions)
{
    return name + " (*" + extensions.join(" *") + ");;" + QObject::tr("All files (*)");
}

} // namespace tessera::ui
