#include "ui/common/view_bar.h"

#include "ui/common/forms.h"

#include <QBoxLayout>

namespace tessera::ui {

ViewBar::ViewBar(QWidget* parent)
    : QWidget(parent), readout_(plainLabel("readout")), reset_(button("resetView", tr("Reset view")))
{
    readout_->setWordWrap(false);
    QPushButton* save = button("exportPlot", tr("Export plot…"));
    connect(reset_, &QPushButton::clicked, this, &ViewBar::resetRequested);
    connect(save, &QPushButton::clicked, this, &ViewBar::exportRequested);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(readout_, 1);
    row->addWidget(reset_);
    row->addWidget(save);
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
