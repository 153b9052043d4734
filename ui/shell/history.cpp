#include "ui/shell/history.h"

namespace tessera::ui {
namespace {

// A pasted table is then held once, however many steps it outlasts.
QVariantMap sharingWith(const QVariantMap& earlier, const QJsonObject& state)
{
    QVariantMap members = state.toVariantMap();
    for (auto member = members.begin(); member != members.end(); ++member)
        if (const QVariant old = earlier.value(member.key()); old == *member)
            *member = old;
    return members;
}

QJsonObject withoutMembers(QJsonObject state, const QStringList& names)
{
    for (const QString& name : names)
        state.remove(name);
    return state;
}

} // namespace

History::History(const QJsonObject& first, QStringList viewMembers)
    : viewMembers_(std::move(viewMembers)), states_{first.toVariantMap()}, seen_(first)
{
}

bool History::record(const QJsonObject& state)
{
    if (state == seen_)
        return false;
    if (canRedo() && withoutMembers(state, viewMembers_) != withoutMembers(seen_, viewMembers_))
        states_.resize(position_ + 1);
    const QVariantMap next = sharingWith(states_[position_], state);
    ++position_;
    states_.insert(states_.begin() + static_cast<std::ptrdiff_t>(position_), next);
    if (position_ > mostSteps) {
        states_.pop_front();
        --position_;
    }
    seen_ = state;
    return true;
}

void History::accept(const QJsonObject& state)
{
    seen_ = state;
}

QJsonObject History::undo()
{
    return seen_ = QJsonObject::fromVariantMap(states_.at(--position_));
}

QJsonObject History::redo()
{
    return seen_ = QJsonObject::fromVariantMap(states_.at(++position_));
}

void History::rewrite(const std::function<QJsonObject(const QJsonObject&)>& change)
{
    QVariantMap earlier;
    for (QVariantMap& state : states_)
        earlier = state = sharingWith(earlier, change(QJsonObject::fromVariantMap(state)));
    seen_ = change(seen_);
}

} // namespace tessera::ui
