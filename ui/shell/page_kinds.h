#pragma once

#include "ui/pages/page.h"

namespace tessera::ui {

/// What the window knows of a page before making it.
struct PageKind {
    QString name; // what --page takes
    QString title;
    QStringList views;      // what --view takes
    QStringList extensions; // of the files that it opens

    // Of its state.
    QStringList pathMembers; // the input files, as withPathsChanged() takes them
    QStringList viewMembers; // those that only say what is looked at

    /// Without a file, the page opens on an example.
    Page* (*create)(const PageContext& context, const QString& file);
};

/// In the order of their tabs.
const std::vector<PageKind>& pageKinds();

/// The position of the page that has this name. The second throws InputError if there is none.
std::optional<int> findPage(const QString& name);
int pageNamed(const QString& name);

/// The position of the page to open a file on: `preferred`, unless only others suit its content, or failing
/// that its extension.
int pageFor(const QString& file, int preferred);

} // namespace tessera::ui
