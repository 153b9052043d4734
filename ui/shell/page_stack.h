#pragma once

#include "ui/common/workspace.h"
#include "ui/pages/page.h"

#include <QStackedWidget>

namespace tessera::ui {

class PageHistory;

/// The pages of pageKinds(), and what a workspace holds of them. A page is made when it is first shown. Until
/// then its stored state is kept as it came, like that of a page which this release does not have.
class PageStack : public QStackedWidget {
    Q_OBJECT

public:
    explicit PageStack(const PageContext& context);

    /// Takes a position in pageKinds(). A page that is not given a file or a stored state opens on an
    /// example.
    Page& showPage(int index, const QString& file = {});

    /// The one in sight, and its position.
    Page& page() const { return *slots_[shown_].page; }
    int shown() const { return shown_; }
    PageHistory& history() const { return *slots_[shown_].history; }

    /// With paths relative to `folder`.
    Workspace workspace(const QString& folder) const;

    /// The files that the pages read, made or not, as absolute paths.
    QStringList inputFiles() const;

    /// Makes the pages, and the states that Undo leads to, read the copies of some of inputFiles().
    void useCopies(const QMap<QString, QString>& copies);

    /// Takes the place of all the pages. Shows the given one, or else the workspace's.
    void setWorkspace(const Workspace& workspace, std::optional<int> index = {});

    /// Whether a page differs from what it was given, or from what it was at markSaved().
    bool modified() const;
    void markSaved();
    void markModified() { modified_ = true; }

signals:
    void pageMade(tessera::ui::Page& page);
    void pageShown();

private:
    struct Slot {
        Page* page = nullptr;
        PageHistory* history = nullptr;
        QJsonObject saved{};
    };

    Page& makePage(int index, const QString& file);

    PageContext context_;
    std::vector<Slot> slots_;
    QMap<QString, Workspace::Entry> stored_; // of the pages that have not been made
    int shown_ = 0;
    bool modified_ = false;
};

} // namespace tessera::ui
