#include "ui/shell/page_stack.h"

#include "ui/shell/page_history.h"
#include "ui/shell/page_kinds.h"

namespace tessera::ui {

PageStack::PageStack(const PageContext& context) : context_(context), slots_(pageKinds().size()) {}

Page& PageStack::makePage(int index, const QString& file)
{
    const PageKind& kind = pageKinds()[index];
    Slot& slot = slots_[index];
    slot.page = kind.create(context_, file);
    if (stored_.contains(kind.name)) {
        const Workspace::Entry entry = stored_.take(kind.name);
        slot.page->restoreWhole(entry.state, entry.folder);
    }
    slot.saved = slot.page->wholeState(QDir::root(), false);
    slot.history = new PageHistory(*slot.page, kind.viewMembers);
    addWidget(slot.page);
    emit pageMade(*slot.page);
    return *slot.page;
}

Page& PageStack::showPage(int index, const QString& file)
{
    const Slot& slot = slots_[index];
    const bool opensOnFile = !file.isEmpty() && !slot.page && !stored_.contains(pageKinds()[index].name);
    modified_ |= opensOnFile;
    Page& wanted = slot.page ? *slot.page : makePage(index, opensOnFile ? file : QString());
    if (!file.isEmpty() && !opensOnFile) {
        slot.history->endStep();
        wanted.open(file);
    }
    shown_ = index;
    setCurrentWidget(&wanted);
    // A stack is as large as its largest page, unless the others are ignored.
    for (const Slot& other : slots_)
        if (const auto policy = &other == &slot ? QSizePolicy::Preferred : QSizePolicy::Ignored; other.page)
            other.page->setSizePolicy(policy, policy);
    emit pageShown();
    return wanted;
}

Workspace PageStack::workspace(const QString& folder) const
{
    Workspace all{pageKinds()[shown_].name, stored_};
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        const PageKind& kind = pageKinds()[index];
        if (slots_[index].page) {
            all.pages[kind.name] = {slots_[index].page->wholeState(folder, true), folder};
        } else if (stored_.contains(kind.name)) {
            // A way through the earlier folder would not survive a move of this one.
            const Workspace::Entry entry = stored_[kind.name];
            const auto rebased = [&](const QString& path) {
                return pathToStore(folder, storedPath(entry.folder, path));
            };
            all.pages[kind.name] = {withPathsChanged(entry.state, kind.pathMembers, rebased), folder};
        }
    }
    return all;
}

QStringList PageStack::inputFiles() const
{
    QStringList files;
    const auto collect = [&](const QString& path) {
        if (!path.isEmpty() && !path.startsWith(":/"))
            files.append(storedPath(QDir::root(), path));
        return path;
    };
    const Workspace all = workspace(QDir::rootPath());
    for (const PageKind& kind : pageKinds())
        withPathsChanged(all.pages[kind.name].state, kind.pathMembers, collect);
    files.removeDuplicates();
    return files;
}

void PageStack::useCopies(const QMap<QString, QString>& copies)
{
    const auto copied = [&](const QString& path) {
        const QString copy = copies.value(storedPath(QDir::root(), path));
        return copy.isEmpty() ? path : pathToStore(QDir::root(), copy);
    };
    const Workspace all = workspace(QDir::rootPath());
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        const PageKind& kind = pageKinds()[index];
        const auto change = [&](const QJsonObject& state) {
            return withPathsChanged(state, kind.pathMembers, copied);
        };
        if (slots_[index].page)
            slots_[index].history->rewrite(change);
        else if (stored_.contains(kind.name))
            stored_[kind.name] = {change(all.pages[kind.name].state), QDir::rootPath()};
    }
}

void PageStack::setWorkspace(const Workspace& workspace, std::optional<int> index)
{
    for (Slot& slot : slots_)
        delete std::exchange(slot, {}).page;
    stored_ = workspace.pages;
    modified_ = false;
    showPage(index ? *index : findPage(workspace.page).value_or(0));
}

bool PageStack::modified() const
{
    return modified_ || std::ranges::any_of(slots_, [](const Slot& slot) {
               return slot.page && slot.page->wholeState(QDir::root(), false) != slot.saved;
           });
}

void PageStack::markSaved()
{
    modified_ = false;
    for (Slot& slot : slots_)
        if (slot.page)
            slot.saved = slot.page->wholeState(QDir::root(), false);
}

} // namespace tessera::ui
