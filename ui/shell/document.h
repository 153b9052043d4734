#pragma once

#include "ui/shell/recovery.h"

#include <QTimer>

class QWidget;

namespace tessera::ui {

class NoticeBar;
class PageStack;

/// A window's pages as a workspace file: opening, saving, the title, and the care of unsaved work.
class Document : public QObject {
    Q_OBJECT

public:
    Document(QWidget& window, PageStack& pages);

    /// Keeps a copy of unsaved work in a folder, and offers on `bar` what crashed windows have left there.
    void startRecovery(const QString& folder, NoticeBar& bar);

    /// These ask first about unsaved work. Each returns whether it has happened.
    bool reset();
    bool open(const QString& file, std::optional<int> page = {});
    bool close();

    /// What the pages hold now is no loss.
    void markUnchanged();

    /// These two offer to copy in the inputs that lie outside the workspace's folder. The first does not ask
    /// again about those that the user has left there.
    bool save();
    bool saveWithDialog();

    /// Asks nothing.
    bool saveAs(const QString& file);

    /// Throws FileError for the workspace's file and for the inputs of any page.
    void checkOutput(const QString& path) const;

signals:
    /// A file was opened or saved.
    void used(const QString& file);
    void failed(const QString& message);

private:
    bool mayDiscard();
    bool saveWithInputs(const QString& file);
    void setFile(const QString& file);
    void review();
    void offerOrphan(NoticeBar& bar);
    bool recover(const Recovery::Orphan& orphan);

    QWidget& window_;
    PageStack& pages_;
    QString file_;
    QStringList leftOutside_; // the inputs that the user chose not to copy
    std::optional<Recovery> recovery_;
    std::optional<Workspace> copied_; // what the recovery file holds
    std::vector<Recovery::Orphan> orphans_;
    QTimer reviews_;
};

} // namespace tessera::ui
