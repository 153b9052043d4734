#pragma once

#include "core/lang/source.h"
#include "ui/common/scripts.h"

#include <QPlainTextEdit>

#include <optional>

namespace tessera::ui {

class ScriptCompleter;

/// The font of scripts and of kernel text.
QFont codeFont();

/// An editor for the language, with highlighting, which can mark the place of an error.
class ScriptEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit ScriptEditor(QWidget* parent = nullptr);

    /// The span counts bytes of the text as UTF-8. Without one, the mark is cleared. Hovering over the
    /// line shows the message.
    void markError(std::optional<lang::Span> span, const QString& message = {});

    void showLineNumbers();

    /// Switches completion on.
    void setVocabulary(const Vocabulary& vocabulary);

signals:
    /// Unlike textChanged, not for a change of colours.
    void edited();

    /// The cursor has moved, into a call of this function or (if empty) of none.
    void signatureChanged(const QString& signature);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    bool viewportEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool offering() const;
    void breakLine();
    bool unindent();
    int errorLine() const;
    void placeGutter();
    void paintGutter();

    QString text_; // at the last edit
    QString error_;
    QWidget* gutter_ = nullptr;
    ScriptCompleter* completer_ = nullptr;
};

} // namespace tessera::ui
