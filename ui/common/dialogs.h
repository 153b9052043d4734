#pragma once

#include <QList>
#include <QSize>
#include <QStringList>

#include <optional>

class QWidget;

namespace tessera::ui {

struct FileKind {
    QString description;
    QString extension;
};

/// A name without an extension gets that of the chosen kind. Empty if the user cancels.
QString askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                       const QList<FileKind>& kinds);

/// Whether the user lets those of the files that exist be replaced. Without any, it asks nothing.
bool askToReplace(QWidget* parent, const QStringList& files);

/// FILE:NAME for the user's choice among several arrays in a file, or else the file. Empty if the user
/// cancels.
QString askWhichArray(QWidget* parent, const QString& file);

/// The width and height of a picture. Nothing if the user cancels.
std::optional<QSize> askForSize(QWidget* parent, const QString& title, QSize suggested, int largest);

} // namespace tessera::ui
