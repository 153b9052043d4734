#pragma once

#include <QMap>
#include <QStringList>

class QWidget;

namespace tessera::ui {

/// Asks whether to copy these inputs into a workspace's folder, and does so behind a progress dialog. Gives
/// the copies by their originals, or none if they are to stay. Throws Cancelled, or another tessera::Error.
QMap<QString, QString> offerToCopyInputs(QWidget& window, const QString& folder, const QStringList& inputs);

} // namespace tessera::ui
