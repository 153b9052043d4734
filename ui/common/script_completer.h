#pragma once

#include "ui/common/scripts.h"

#include <QCompleter>
#include <QStandardItemModel>

class QPlainTextEdit;

namespace tessera::ui {

/// Offers the names that the word at an editor's cursor could become.
class ScriptCompleter : public QCompleter {
public:
    explicit ScriptCompleter(QPlainTextEdit& editor);

    /// The script's own names are offered too.
    void setVocabulary(Vocabulary vocabulary) { vocabulary_ = std::move(vocabulary); }

    /// Unless `asked`, it keeps quiet for one letter and for a name that is whole already.
    void offer(bool asked);

    /// Of the innermost call that is open at the cursor; empty if there is none.
    QString signatureAtCursor() const;

private:
    QString codeBeforeCursor() const;
    void insert(const QString& name);

    QPlainTextEdit& editor_;
    Vocabulary vocabulary_;
    QStandardItemModel choices_;
};

} // namespace tessera::ui
