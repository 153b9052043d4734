#pragma once

#include "core/base/progress.h"

#include <QMap>
#include <QStringList>

/// The files that pages read. Each counts together with those that reading it reads too, such as TetGen's
/// second file. An input may name a part of its file, as data.npz:x does.
namespace tessera::ui {

/// Throws FileError if writing `output` would replace one of the inputs, by whatever name or link.
void checkIsNoInput(const QString& output, const QStringList& inputs);

/// Those that would be missing if the folder were handed on. One that is missing already is not among them.
QStringList inputsOutside(const QString& folder, const QStringList& inputs);

/// The inputs' files and their companions, each once.
QStringList filesOfInputs(const QStringList& inputs);

/// Copies each input into `folder`/inputs, and gives the copies by their originals. A file keeps its name,
/// which readers and labels go by, and replaces none: if its name is taken by other contents, it goes into
/// inputs-2, and so on. After an Error, none of the new files is left.
QMap<QString, QString> copyInputsInto(const QString& folder, const QStringList& inputs,
                                      const Progress& progress);

} // namespace tessera::ui
