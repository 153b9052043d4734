#pragma once

#include <QJsonObject>
#include <QVariantMap>

#include <deque>
#include <functional>

namespace tessera::ui {

/// The states that a page has been in, for Undo and Redo.
class History {
public:
    static constexpr std::size_t mostSteps = 1000;

    /// `viewMembers` are those that only say what is looked at. A step that changes no other leaves Redo
    /// possible, so that a result can be inspected on the way back.
    History(const QJsonObject& first, QStringList viewMembers);

    /// Makes a step of whatever differs from the last state seen. Returns whether anything did.
    bool record(const QJsonObject& state);

    /// Takes a difference that is the page's own doing, and so no step.
    void accept(const QJsonObject& state);

    bool canUndo() const { return position_ > 0; }
    bool canRedo() const { return position_ + 1 < states_.size(); }

    /// These give the state to go to, and must be possible.
    QJsonObject undo();
    QJsonObject redo();

    /// Changes every state.
    void rewrite(const std::function<QJsonObject(const QJsonObject&)>& change);

private:
    QStringList viewMembers_;
    std::deque<QVariantMap> states_; // whose equal members share their memory, as JSON's cannot
    std::size_t position_ = 0;
    QJsonObject seen_;
};

} // namespace tessera::ui
