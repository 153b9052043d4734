#pragma once

#include <QTextEdit>

namespace tessera::ui {

/// Shows Markdown that anyone may have written, as high as it needs to be. Maths is typeset, HTML stays text,
/// only pictures in the lesson's folder are loaded, and no link opens.
class LessonText : public QTextEdit {
public:
    LessonText();

    /// The same text and file change nothing, unless `anew`.
    void setLesson(const QString& markdown, const QString& lessonFile, bool anew);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void typeset();
    void loadPictures(QTextDocument& document);
    void fit();

    QString markdown_;
    QString file_;
    QHash<QString, QImage> pictures_; // by the names that the text gives them
};

} // namespace tessera::ui
