#pragma once

#include "ui/pages/lessons/lesson_run.h"

#include <QJsonArray>

class QDir;

namespace tessera::ui {

/// A lesson, with what its reader has set and what its author has not saved yet.
struct OpenLesson {
    /// What a block with a simplex has besides its dials.
    struct Dragged {
        std::shared_ptr<const SimplexSet> simplex{};
        Moves moves{};
    };

    Lesson lesson;                  // the last text that could be read; its dials hold the reader's values
    std::vector<Dragged> dragged{}; // for each block
    QStringList pictures{};
    QString saved{};                // the file's text
    std::optional<QString> draft{}; // in place of that

    /// Reads the draft, or else the saved text, and keeps the reader's values. Throws ParseError, and is then
    /// unchanged.
    void parse();
};

/// The built-in lessons and a teacher's own, as a workspace holds them.
class LessonShelf {
public:
    LessonShelf();

    const std::vector<OpenLesson>& lessons() const { return lessons_; }
    OpenLesson& operator[](int index) { return lessons_[index]; }

    /// Adds a lesson, or reads it again, and gives its position. A draft stays. Throws tessera::Error.
    int load(const QString& file);

    /// Past the last one if the lesson is not here.
    int positionOf(const QString& file) const;

    QJsonArray state(const QDir& folder) const;

    /// Gives a message for each lesson that cannot be read. What is stored of that is kept.
    QStringList restore(const QJsonArray& state, const QDir& folder);

private:
    void loadBuiltIn();

    std::vector<OpenLesson> lessons_;
    QMap<QString, QJsonObject> unread_;
};

} // namespace tessera::ui
