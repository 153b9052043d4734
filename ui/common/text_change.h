#pragma once

#include <QString>

class QLineEdit;
class QPlainTextEdit;

namespace tessera::ui {

/// These give a field a text and put its cursor where the two differ, as Undo should. An equal text
/// changes nothing.
void changeText(QLineEdit& field, const QString& text);
void changeText(QPlainTextEdit& editor, const QString& text);

} // namespace tessera::ui
