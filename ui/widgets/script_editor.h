#pragma once

#include "core/lang/source.h"

#include <QPlainTextEdit>

#include <optional>

namespace tessera::ui {

/// An editor for the language, which can underline the place of an error.
class ScriptEditor : public QPlainTextEdit {
public:
    explicit ScriptEditor(QWidget* parent = nullptr);

    /// The span counts bytes of the text as UTF-8. Without one, the mark is cleared.
    void markError(std::optional<lang::Span> span);

protected:
    void keyPressEvent(QKeyEvent* event) override;
};

} // namespace tessera::ui
