#pragma once

#include "core/io/data_formats.h"
#include "core/io/mesh/meshes.h"

#include <QObject>
#include <QStringList>

/// The extensions that file dialogs offer, each with its dot. The readers themselves go by content.
namespace tessera::ui {

inline QStringList extensionList(const std::vector<std::string>& extensions)
{
    QStringList list;
    for (const std::string& extension : extensions)
        list << QString::fromStdString(extension);
    return list;
}

/// Tables and arrays, and the archives and compressed files that every reader takes.
inline QStringList tableExtensions()
{
    return extensionList(io::dataExtensions(io::AsAnything));
}

inline QStringList simplexExtensions()
{
    return extensionList(io::dataExtensions(io::AsSimplices)) + extensionList(io::meshExtensions());
}

inline QStringList matrixExtensions()
{
    return extensionList(io::dataExtensions(io::AsMatrix));
}

inline QStringList arrayExtensions()
{
    return extensionList(io::dataExtensions(io::AsArray));
}

/// What QFileDialog takes: these files under a name, or else all.
inline QString fileFilter(const QString& name, const QStringList& extensions)
{
    return name + " (*" + extensions.join(" *") + ");;" + QObject::tr("All files (*)");
}

} // namespace tessera::ui
