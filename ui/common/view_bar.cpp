#include "ui/common/view_bar.h"

#include "ui/common/forms.h"

#include <QBoxLayout>
#include <QToolButton>

namespace tessera::ui {

ViewBar::ViewBar(QWidget* parent) : QWidget(parent), readout_(plainLabel("readout"))
{
    keepBackstage(this);
    readout_->setWordWrap(false);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(2);
    row->addWidget(readout_, 1);
    connect(addButton("exportPlot", tr("Export…"), tr("Export the plot, its data or an animation")),
            &QAbstractButton::clicked, this, &ViewBar::exportRequested);
    reset_ = addButton("resetView", tr("Reset view"));
    connect(reset_, &QAbstractButton::clicked, this, &ViewBar::resetRequested);
}

QAbstractButton* ViewBar::addButton(const char* name, const QString& text, const QString& tip)
{
    auto* made = named<QToolButton>(name, tip);
    made->setText(text);
    made->setAutoRaise(true);
    static_cast<QHBoxLayout*>(layout())->insertWidget(1, made);
    followInTabOrder(made);
    return made;
}

void ViewBar::followInTabOrder(QWidget* widget)
{
    for (int k = 1; k < layout()->count(); ++k)
        setTabOrder(k == 1 ? widget : layout()->itemAt(k - 1)->widget(), layout()->itemAt(k)->widget());
}

QAbstractButton* ViewBar::addStyleButton()
{
    return addButton("stylePlot", tr("Style…"), tr("Title, labels, axes, legend and lines"));
}

void ViewBar::showHint(const QString& text)
{
    readout_->setForegroundRole(QPalette::PlaceholderText);
    readout_->setText(text);
}

void ViewBar::showFact(const QString& text)
{
    readout_->setForegroundRole(QPalette::WindowText);
    readout_->setText(text);
}

void ViewBar::setResettable(bool resettable)
{
    reset_->setEnabled(resettable);
}

} // namespace tessera::ui
