#pragma once

#include "ui/pages/lessons/lesson.h"

#include <QScrollArea>

namespace tessera::ui {

class LessonControl;
class LessonText;

/// A lesson as one scrolling page. Where there is room, each control stands beside the text before it.
class LessonSheet : public QScrollArea {
public:
    /// `makeControl` is given the position of each control that is needed.
    explicit LessonSheet(std::function<LessonControl*(int)> makeControl);

    /// Unless `anew`, the controls that it has stay, and so does the place that it is scrolled to.
    void setLesson(const Lesson& lesson, bool anew);

    const QList<LessonControl*>& controls() const { return controls_; }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void arrange();

    std::function<LessonControl*(int)> makeControl_;
    QList<LessonText*> texts_;
    QList<LessonControl*> controls_;
};

} // namespace tessera::ui
