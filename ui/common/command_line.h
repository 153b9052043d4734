#pragma once

#include "core/base/type.h"

#include <QStringList>

#include <filesystem>
#include <functional>
#include <map>

/// The terminal command that a page stands for.
namespace tessera::ui {

/// The words as a POSIX shell reads them back, whatever they hold. Throws InputError for one that no program
/// can be given.
QString shellCommand(const QStringList& words);

/// Text that reads back to the same bits.
QString exactText(double number);

/// A file for a command to name, for an input that has none. It lies in the user's data folder, under `name`
/// with a digest of its contents.
QString inputForCommand(const QString& name, const std::function<void(const std::filesystem::path&)>& write);

/// --device and --precision, where they are not the defaults.
QStringList deviceWords(const QString& device, Type precision = Type::F64);

/// From "tessera" on. `files` and `parameters` go by the names that the script knows them by.
QStringList evalWords(const QString& script, const std::map<QString, QString>& files,
                      const std::map<std::string, double>& parameters);

} // namespace tessera::ui
