#pragma once

#include <QList>
#include <QString>

class QWidget;

namespace tessera::ui {

struct FileKind {
    QString description;
    QString extension;
};

/// A name without an extension gets that of the chosen kind. Empty if the user cancels.
QString askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                       const QList<FileKind>& kinds);

void showFailure(QWidget* parent, const QString& title, const QString& message);

} // namespace tessera::ui
