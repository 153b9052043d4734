#pragma once

#include "ui/models/body_inputs.h"

#include <QDir>
#include <QJsonObject>

namespace tessera::ui {

/// The file's path is relative to `folder`.
QJsonObject toJson(const BodyInputs& inputs, const QDir& folder);

/// What is absent, of the wrong type or out of range keeps its default.
BodyInputs bodyInputsFrom(const QJsonObject& state, const QDir& folder);

/// The words of `tessera moments`. Throws InputError for an example, which has no file.
QStringList momentsCommand(const BodyInputs& inputs);

} // namespace tessera::ui
