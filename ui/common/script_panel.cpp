#include "ui/common/script_panel.h"

#include "ui/common/forms.h"
#include "ui/common/script_editor.h"
#include "ui/common/slider_panel.h"

#include <QBoxLayout>

namespace tessera::ui {

ScriptPanel::ScriptPanel(std::initializer_list<QWidget*> buttons, QWidget* messages,
                         std::function<bool()> busy)
    : top_(new QHBoxLayout), editor_(named<ScriptEditor>("script")),
      sliders_(new SliderPanel(editor_, std::move(busy)))
{
    editor_->setAccessibleName(tr("Script"));
    editor_->setMinimumHeight(6 * editor_->fontMetrics().lineSpacing());
    editor_->showLineNumbers();
    setKnownNames({});
    connect(editor_, &ScriptEditor::edited, this, &ScriptPanel::edited);
    connect(sliders_, &SliderPanel::moved, this, &ScriptPanel::sliderMoved);

    QLabel* help = plainLabel("signature", QPalette::PlaceholderText);
    help->setWordWrap(false);
    const auto showHelp = [help](const QString& signature) {
        help->setText(signature.isEmpty() ? tr("NumPy without “np.”; Ctrl+Space lists the names")
                                          : signature);
    };
    showHelp({});
    connect(editor_, &ScriptEditor::signatureChanged, help, showHelp);

    top_->addWidget(heading(tr("&Script"), editor_), 1);
    for (QWidget* one : buttons)
        top_->addWidget(one);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(top_);
    column->addWidget(editor_, 1);
    column->addWidget(messages);
    column->addWidget(help);
    column->addWidget(sliders_);
}

void ScriptPanel::addButton(QWidget* button)
{
    top_->insertWidget(1, button);
    for (int k = 1; k < top_->count(); ++k)
        setTabOrder(top_->itemAt(k)->widget(),
                    k + 1 < top_->count() ? top_->itemAt(k + 1)->widget() : editor_);
}

QString ScriptPanel::script() const
{
    return editor_->toPlainText();
}

void ScriptPanel::setKnownNames(const QStringList& names)
{
    Vocabulary vocabulary = builtIns();
    for (const QString& name : names)
        vocabulary.insert(name, {});
    editor_->setVocabulary(vocabulary);
}

std::map<std::string, double> ScriptPanel::sliderValues() const
{
    return sliders_->valuesFor(script());
}

void ScriptPanel::showSuccess(const std::vector<array::Slider>& sliders)
{
    editor_->markError(std::nullopt);
    sliders_->setSliders(sliders);
}

void ScriptPanel::showFailure(const Failure& failure)
{
    editor_->markError(failure.span, failure.message);
    sliders_->doubtRestored();
}

} // namespace tessera::ui
