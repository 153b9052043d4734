#pragma once

#include <QLabel>
#include <QLayout>
#include <QPushButton>

/// Small pieces that the pages' forms are made of. Tests find them by their names.
namespace tessera::ui {

/// Between the sections of a form.
constexpr int sectionGap = 12;

template <class Widget>
Widget* named(const char* name, const QString& tip = {})
{
    auto* widget = new Widget;
    widget->setObjectName(name);
    widget->setToolTip(tip);
    return widget;
}

inline QPushButton* button(const char* name, const QString& text, const QString& tip = {})
{
    auto* made = named<QPushButton>(name, tip);
    made->setText(text);
    return made;
}

inline QLabel* labelFor(QWidget* buddy, const QString& text)
{
    auto* label = new QLabel(text);
    label->setBuddy(buddy);
    return label;
}

inline QLabel* heading(const QString& text, QWidget* buddy = nullptr)
{
    QLabel* label = labelFor(buddy, text);
    QFont bold = label->font();
    bold.setBold(true);
    label->setFont(bold);
    return label;
}

/// Safe for a user's text, and never widens its layout.
inline QLabel* plainLabel(const char* name, QPalette::ColorRole role = QPalette::WindowText)
{
    auto* label = named<QLabel>(name);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setForegroundRole(role);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

/// Marks a part of a plot or of its sliders that the stage does without.
inline QWidget* keepBackstage(QWidget* widget)
{
    widget->setProperty("backstage", true);
    return widget;
}

/// A widget that holds just a layout.
inline QWidget* widgetOf(QLayout* layout)
{
    auto* widget = new QWidget;
    layout->setContentsMargins({});
    widget->setLayout(layout);
    return widget;
}

inline void setTabSequence(std::initializer_list<QWidget*> widgets)
{
    for (const auto* next = widgets.begin() + 1; next < widgets.end(); ++next)
        QWidget::setTabOrder(next[-1], *next);
}

} // namespace tessera::ui
