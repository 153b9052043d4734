#include "ui/pages/script_page.h"

#include "core/base/files.h"
#include "ui/common/banner.h"
#include "ui/common/dialogs.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/script_editor.h"
#include "ui/common/script_panel.h"
#include "ui/common/slider_panel.h"
#include "ui/common/text_change.h"

namespace tessera::ui {

ScriptPage::ScriptPage()
{
    QPushButton* opener = button("open", tr("Open…"));
    QPushButton* saver = button("save", tr("Save…"));
    connect(opener, &QPushButton::clicked, this, &Page::openWithDialog);
    connect(saver, &QPushButton::clicked, this, &ScriptPage::saveScriptWithDialog);
    addAction(tr("&Save script…"), Qt::CTRL | Qt::ALT | Qt::Key_S, this, &ScriptPage::saveScriptWithDialog);
    panel_ = new ScriptPanel({opener, saver}, &banner(), [this] { return busy(); });
    connect(&jobBar(), &JobBar::cancelled, &panel_->sliders(), &DialPanel::stopPlaying);
}

bool ScriptPage::loadScript(const QString& file)
{
    try {
        emit aboutToReplace();
        panel_->editor().setPlainText(readScript(file).trimmed());
        panel_->sliders().stopPlaying();
        plotStyles().setHolding(false);
        plotStyles().clearStyles();
        return true;
    } catch (const std::exception& error) {
        markFailed(QString::fromStdString(describe(error)));
        return false;
    }
}

void ScriptPage::showFailure(const Failure& failure)
{
    panel_->showFailure(failure);
    markFailed(failure.message);
}

QJsonObject ScriptPage::scriptState() const
{
    QJsonObject sliders;
    for (const auto& [name, value] : panel_->sliders().chosen())
        sliders[QString::fromStdString(name)] = value;
    return {{"script", panel_->script()}, {"sliders", sliders}};
}

void ScriptPage::restoreScript(const QJsonObject& state)
{
    if (state["script"].isString())
        changeText(panel_->editor(), state["script"].toString());
    std::map<std::string, double> values;
    const QJsonObject sliders = state["sliders"].toObject();
    for (const QString& name : sliders.keys())
        if (sliders[name].isDouble())
            values[name.toStdString()] = sliders[name].toDouble();
    panel_->sliders().restore(values);
}

void ScriptPage::saveScriptWithDialog()
{
    const QString path =
        askWhereToSave(this, tr("Save script"), QStringLiteral("script"), {{tr("Script"), "tsr"}});
    if (!path.isEmpty())
        save(path, [path, text = panel_->script().toStdString()](const Progress&) {
            writeFile(path.toStdString(), text.ends_with('\n') ? text : text + '\n');
            return QStringList();
        });
}

} // namespace tessera::ui
