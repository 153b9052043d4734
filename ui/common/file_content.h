#pragma once

#include <QStringList>

namespace tessera::ui {

/// The names of the pages that suit a file, the best first, by its first bytes or else its extension. None
/// if there is no telling. It is quick for a file of any size, takes nothing out of a pipe, and never throws.
QStringList pagesSuiting(const QString& file);

/// Whether it is an array script, as opposed to data.
bool looksLikeScript(const QString& file);

} // namespace tessera::ui
