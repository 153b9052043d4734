#pragma once

#include <QMap>
#include <QStringList>

namespace tessera::ui {

/// Names, each with its signature if it is a function.
using Vocabulary = QMap<QString, QString>;

const QStringList& keywords();

/// The functions and constants of array scripts.
const Vocabulary& builtIns();

/// From the disk or from a Qt resource. Throws tessera::Error.
QString readScript(const QString& file);

/// A comment on the first line, or else the last line of code.
QString titleOf(const QString& script);

} // namespace tessera::ui
