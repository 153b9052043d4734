#pragma once

#include "ui/shell/history.h"

#include <QObject>

namespace tessera::ui {

class Page;

/// Takes a page back and forth through its states. A step is all that has changed between two calls of
/// endStep(), so a page does not say what its controls do, and none can be forgotten.
class PageHistory : public QObject {
public:
    /// Belongs to the page, and starts from its present state. The list is History's.
    PageHistory(Page& page, const QStringList& viewMembers);

    /// Returns whether anything had changed.
    bool endStep();

    /// Of the steps that have ended.
    bool canUndo() const { return history_.canUndo(); }
    bool canRedo() const { return history_.canRedo(); }

    /// These end the step first, and do nothing at the end of the history.
    void undo();
    void redo();

    /// Changes the present state and all the others, whose paths are relative to the root. This is no step.
    void rewrite(const std::function<QJsonObject(const QJsonObject&)>& change);

private:
    QJsonObject state() const;
    void goTo(const QJsonObject& wanted);

    Page& page_;
    History history_;
    bool settling_; // the jobs of a state that was set are running, and may yet adjust it
};

} // namespace tessera::ui
