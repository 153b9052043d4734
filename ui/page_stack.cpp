#include "ui/page_stack.h"

#include "ui/pages/page_kinds.h"

namespace tessera::ui {

PageStack::PageStack(const PageContext& context) : context_(context), slots_(pageKinds().size()) {}

Page& PageStack::showPage(int index, const QString& file)
{
    const PageKind& kind = pageKinds()[index];
    Slot& slot = slots_[index];
    if (slot.page) {
        if (!file.isEmpty())
            slot.page->open(file);
    } else {
        const bool stored = stored_.contains(kind.name);
        slot.page = kind.create(context_, stored ? QString() : file);
        if (stored) {
            const Workspace::Entry entry = stored_.take(kind.name);
            slot.page->restore(entry.state, entry.folder);
        }
        slot.saved = slot.page->state(QDir::root());
        if (stored && !file.isEmpty())
            slot.page->open(file);
        modified_ |= !file.isEmpty();
        addWidget(slot.page);
        emit pageMade(*slot.page);
    }
    shown_ = index;
    setCurrentWidget(slot.page);
    // A stack is as large as its largest page, unless the others are ignored.
    for (const Slot& other : slots_)
        if (const auto policy = &other == &slot ? QSizePolicy::Preferred : QSizePolicy::Ignored; other.page)
            other.page->setSizePolicy(policy, policy);
    emit pageShown();
    return *slot.page;
}

Workspace PageStack::workspace(const QString& folder) const
{
    Workspace all{pageKinds()[shown_].name, stored_};
    for (std::size_t index = 0; index < slots_.size(); ++index)
        if (slots_[index].page)
            all.pages[pageKinds()[index].name] = {slots_[index].page->state(folder), folder};
    return all;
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
               return slot.page && slot.page->state(QDir::root()) != slot.saved;
           });
}

void PageStack::markSaved()
{
    modified_ = false;
    for (Slot& slot : slots_)
        if (slot.page)
            slot.saved = slot.page->state(QDir::root());
}

} // namespace tessera::ui
