#pragma once

#include "ui/pages/body/body_result.h"

#include <QDir>
#include <QJsonObject>

namespace tessera::ui {

/// The file's path is relative to `folder`.
QJsonObject toJson(const BodyInputs& inputs, const QDir& folder);

/// What is absent, of the wrong type or out of range keeps its default.
BodyInputs bodyInputsFrom(const QJsonObject& state, const QDir& folder);

/// The words of `tessera moments`. An example is given a file, from `shown` if that is of it and not too
/// large.
QStringList momentsCommand(const BodyInputs& inputs, const BodyResult* shown);

} // namespace tessera::ui
