#pragma once

#include "ui/common/dial.h"

#include <QMap>
#include <QStringList>

#include <vector>

namespace tessera::ui {

/// A fenced block that declares a live control.
struct LessonBlock {
    enum class Kind { Taylor, Function, Script, Fusion, Pivoting };

    struct Setting {
        QString text;
        int line = 0; // where the text starts
    };

    QString file;
    Kind kind = Kind::Script;
    std::vector<Dial> dials{};
    QMap<QString, Setting> settings{};
    QString lessonTitle{};

    QString setting(const QString& key, const QString& otherwise = {}) const
    {
        return settings.value(key, {otherwise}).text;
    }

    /// Throws ParseError for the line of a setting.
    [[noreturn]] void refuse(const QString& key, const std::string& cause, const std::string& remedy) const;
};

/// A Markdown file with any number of such blocks. See docs/lessons.md.
struct Lesson {
    QString file;
    QString title{};
    QStringList texts{QString()}; // the Markdown before each block, and after the last
    std::vector<LessonBlock> blocks{};
};

/// What --view takes, in the order of the lessons.
QStringList builtInLessonNames();
QString builtInLessonFile(const QString& name);

/// From the disk or from a Qt resource. Throws tessera::Error.
QString readLessonText(const QString& file);

/// Throws ParseError, which names the file.
Lesson parseLesson(const QString& file, const QString& text);

/// The file of a picture that a lesson names. Empty unless it lies in the lesson's folder or below, links
/// resolved.
QString pictureFile(const QString& lessonFile, const QString& name);

/// Those of all its pictures.
QStringList pictureFiles(const Lesson& lesson);

} // namespace tessera::ui
