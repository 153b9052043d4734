#pragma once

#include "ui/common/forms.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QToolButton>

namespace tessera::ui {

/// A row with a button for each view, on Alt+1 and so on. Each joins `group` under its position.
inline QHBoxLayout* viewButtons(QButtonGroup& group, const QStringList& names, const QStringList& titles,
                                int width)
{
    auto* row = new QHBoxLayout;
    row->setSpacing(2);
    for (int view = 0; view < titles.size(); ++view) {
        auto* choice = named<QToolButton>(qPrintable(names[view]), QObject::tr("Alt+%1").arg(view + 1));
        choice->setText(titles[view]);
        choice->setShortcut(Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + view));
        choice->setCheckable(true);
        choice->setMinimumWidth(width);
        group.addButton(choice, view);
        row->addWidget(choice);
    }
    return row;
}

} // namespace tessera::ui
