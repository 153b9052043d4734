#pragma once

#include <QSyntaxHighlighter>

class QPlainTextEdit;

namespace tessera::ui {

/// Colours an editor's comments, strings, numbers, keywords and calls, to suit its background.
class ScriptHighlighter : public QSyntaxHighlighter {
public:
    explicit ScriptHighlighter(QPlainTextEdit& editor);

protected:
    void highlightBlock(const QString& line) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    const QPlainTextEdit& editor_;
};

} // namespace tessera::ui
