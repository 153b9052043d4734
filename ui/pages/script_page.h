#pragma once

#include "ui/pages/page.h"

namespace tessera::ui {

class ScriptPanel;

/// A page whose result comes from an array script that the user can edit, open and save.
class ScriptPage : public Page {
    Q_OBJECT

protected:
    ScriptPage();

    ScriptPanel& scriptPanel() const { return *panel_; }

    /// Replaces the script. If the file cannot be read, it says why and returns false.
    bool loadScript(const QString& file);

    void showFailure(const Failure& failure);

    /// The script and its sliders' values.
    QJsonObject scriptState() const;
    void restoreScript(const QJsonObject& state);

private:
    void saveScriptWithDialog();

    ScriptPanel* panel_ = nullptr;
};

} // namespace tessera::ui
