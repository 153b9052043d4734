#include "ui/shell/page_history.h"

#include "ui/pages/page.h"

namespace tessera::ui {

PageHistory::PageHistory(Page& page, const QStringList& viewMembers)
    : QObject(&page), page_(page), history_(state(), viewMembers), settling_(page.computing())
{
    connect(&page, &Page::aboutToReplace, this, &PageHistory::endStep);
    connect(&page, &Page::computed, this, [this] {
        if (settling_)
            endStep();
    });
}

QJsonObject PageHistory::state() const
{
    return page_.wholeState(QDir::root(), false);
}

bool PageHistory::endStep()
{
    if (!std::exchange(settling_, false))
        return history_.record(state());
    history_.accept(state());
    return false;
}

void PageHistory::undo()
{
    endStep();
    if (canUndo())
        goTo(history_.undo());
}

void PageHistory::redo()
{
    endStep();
    if (canRedo())
        goTo(history_.redo());
}

void PageHistory::rewrite(const std::function<QJsonObject(const QJsonObject&)>& change)
{
    endStep();
    history_.rewrite(change);
    const QJsonObject present = state();
    if (const QJsonObject wanted = change(present); wanted != present)
        goTo(wanted);
}

void PageHistory::goTo(const QJsonObject& wanted)
{
    page_.restoreWhole(wanted, QDir::root());
    history_.accept(state());
    settling_ = page_.computing();
}

} // namespace tessera::ui
