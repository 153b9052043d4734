#pragma once

#include <QTextEdit>

namespace tessera::ui {

/// Shows Markdown that anyone may have written: HTML stays text, no picture is loaded, and no link opens.
class LessonText : public QTextEdit {
public:
    LessonText();

    void setLesson(const QString& markdown);

protected:
    void changeEvent(QEvent* event) override;

private:
    void typeset();

    QString markdown_;
};

} // namespace tessera::ui
