#pragma once

#include "core/base/progress.h"

#include <QStringList>

namespace tessera::ui {

/// The names of the arrays in an .npz or .mat file that holds several, each of which FILE:NAME reads. None
/// for any other file, nor for a damaged one, which its reader reports.
QStringList namesOfArraysIn(const QString& file, const Progress& progress = {});

} // namespace tessera::ui
