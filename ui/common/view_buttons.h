#pragma once

#include "ui/common/forms.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QStackedWidget>
#include <QToolButton>

namespace tessera::ui {

/// A row with a button for each view, on Alt+1 and so on if `onKeys`. Each joins `group` under its position.
inline QHBoxLayout* viewButtons(QButtonGroup& group, const QStringList& names, const QStringList& titles,
                                int width, bool onKeys = true)
{
    auto* row = new QHBoxLayout;
    row->setSpacing(2);
    for (int view = 0; view < titles.size(); ++view) {
        auto* choice = named<QToolButton>(qPrintable(names[view]));
        choice->setText(titles[view]);
        if (onKeys) {
            choice->setToolTip(QObject::tr("Alt+%1").arg(view + 1));
            choice->setShortcut(Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + view));
        }
        choice->setCheckable(true);
        choice->setMinimumWidth(width);
        group.addButton(choice, view);
        row->addWidget(choice);
    }
    return row;
}

/// Panes of which one shows, under such buttons.
class SwitchedPanes : public QWidget {
public:
    SwitchedPanes(const QStringList& names, const QStringList& titles, const QList<QWidget*>& panes)
        : group_(new QButtonGroup(this)), stack_(new QStackedWidget)
    {
        QHBoxLayout* row = viewButtons(*group_, names, titles, 10 * fontMetrics().averageCharWidth(), false);
        row->addStretch();
        for (QWidget* pane : panes)
            stack_->addWidget(pane);
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->addLayout(row);
        column->addWidget(stack_, 1);
        connect(group_, &QButtonGroup::idClicked, stack_, &QStackedWidget::setCurrentIndex);
        setCurrentIndex(0);
    }

    int currentIndex() const { return stack_->currentIndex(); }

    void setCurrentIndex(int index)
    {
        group_->button(index)->setChecked(true);
        stack_->setCurrentIndex(index);
    }

private:
    QButtonGroup* group_;
    QStackedWidget* stack_;
};

} // namespace tessera::ui
