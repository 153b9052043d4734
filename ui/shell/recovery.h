#pragma once

#include "ui/common/workspace.h"

#include <QDateTime>
#include <QLockFile>
#include <QObject>
#include <QThreadPool>

#include <atomic>
#include <memory>

namespace tessera::ui {

/// A window's copy of its unsaved work. Each window locks its own, so a copy without a living owner is what
/// a crash has left.
class Recovery : public QObject {
    Q_OBJECT

public:
    /// Such a copy. No other window is offered it while this object lives.
    struct Orphan {
        QString file;
        QDateTime saved;
        std::shared_ptr<QLockFile> lock;
    };

    /// The folder is made when it is needed.
    explicit Recovery(const QString& folder);

    /// Waits for the writing. The copy stays.
    ~Recovery() override;

    QString folder() const { return workspaceFolder(file_); }

    /// These act in the background, in the order of the calls.
    void keep(const Workspace& workspace);
    void clear();

    /// Whether the last keep() that has ended has failed.
    bool failing() const { return failing_; }

    /// Removes another window's copy, unless the last keep() has failed.
    void replace(const Orphan& orphan);

    /// The newest first.
    std::vector<Orphan> orphans() const;

signals:
    /// Once, until a copy has been written again.
    void failed(const QString& message);

private:
    QString file_;
    std::shared_ptr<QLockFile> lock_; // the writer's
    std::atomic<bool> failing_ = false;
    QThreadPool writer_;
};

} // namespace tessera::ui
