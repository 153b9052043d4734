#pragma once

#include "ui/pages/page.h"

namespace tessera::ui {

/// What the window knows of a page before making it.
struct PageKind {
    QString name; // what --page takes
    QString title;
    QStringList views;      // what --view takes
    QStringList extensions; // of the files that it opens

    /// Without a file, the page opens on an example.
    Page* (*create)(const PageContext& context, const QString& file);

    /// Whether a file is meant for this page, whatever its extension.
    bool (*recognises)(const std::filesystem::path& file) = nullptr;
};

/// In the order of their tabs.
const std::vector<PageKind>& pageKinds();

/// The position of the page that has this name. Throws InputError.
int pageNamed(const QString& name);

/// The position of the page to open a file on: the one that recognises it, or else `preferred`, unless only
/// others know its extension.
int pageFor(const QString& file, int preferred);

} // namespace tessera::ui
