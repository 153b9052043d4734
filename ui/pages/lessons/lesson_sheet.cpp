#include "ui/pages/lessons/lesson_sheet.h"

#include "ui/pages/lessons/lesson_control.h"
#include "ui/pages/lessons/lesson_text.h"

#include <QGridLayout>
#include <QScrollBar>

namespace tessera::ui {

LessonSheet::LessonSheet(std::function<LessonControl*(int)> makeControl)
    : makeControl_(std::move(makeControl))
{
    setObjectName("sheet");
    setFocusPolicy(Qt::NoFocus);
    setWidgetResizable(true);
    setBackgroundRole(QPalette::Base);
    setVerticalScrollBarPolicy(
        Qt::ScrollBarAlwaysOn); // or its coming would change the heights that called for it
    setWidget(new QWidget);
}

void LessonSheet::setLesson(const Lesson& lesson, bool anew)
{
    while (controls_.size() > (anew ? 0 : std::ssize(lesson.blocks)))
        delete controls_.takeLast();
    while (texts_.size() > lesson.texts.size())
        delete texts_.takeLast();
    for (qsizetype k = 0; k < lesson.texts.size(); ++k) {
        if (k == texts_.size())
            texts_.emplaceBack(new LessonText)->setParent(widget());
        texts_[k]->setLesson(lesson.texts[k], lesson.file, anew);
        texts_[k]->setVisible(!lesson.texts[k].trimmed().isEmpty());
        if (k == controls_.size() && k < std::ssize(lesson.blocks)) {
            controls_.emplaceBack(makeControl_(static_cast<int>(k)))->setParent(widget());
            controls_.last()->show();
        }
    }
    arrange();
    if (anew)
        verticalScrollBar()->setValue(0);
}

void LessonSheet::arrange()
{
    if (std::ranges::any_of(controls_,
                            [this](const QWidget* control) { return control->parent() != widget(); }))
        return;
    const int line = fontMetrics().height();
    const bool wide = !controls_.isEmpty() && width() > 60 * line;
    delete widget()->layout();
    auto* column = new QVBoxLayout(widget());
    column->setContentsMargins(QMargins() + line);
    column->setSpacing(line);
    for (qsizetype k = 0; k < controls_.size(); ++k) {
        auto* words = new QVBoxLayout;
        words->addWidget(texts_[k]);
        if (wide && k + 1 == controls_.size())
            words->addWidget(texts_.last());
        words->addStretch();
        auto* row = new QBoxLayout(wide ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
        row->addLayout(words, wide ? 2 : 0);
        row->addWidget(controls_[k], wide ? 3 : 0, Qt::AlignTop);
        controls_[k]->setFixedHeight(
            std::clamp(viewport()->height() - 2 * line, 30 * line, (controls_.size() > 1 ? 36 : 60) * line));
        column->addLayout(row);
    }
    if (!wide && !texts_.isEmpty())
        column->addWidget(texts_.last());
    column->addStretch(1);
}

void LessonSheet::resizeEvent(QResizeEvent* event)
{
    QScrollArea::resizeEvent(event);
    arrange();
}

// A control may be back from the stage.
void LessonSheet::showEvent(QShowEvent*)
{
    arrange();
}

} // namespace tessera::ui
