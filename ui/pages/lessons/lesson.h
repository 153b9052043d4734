#pragma once

#include "ui/common/dial.h"

#include <QMap>
#include <QStringList>

#include <vector>

namespace tessera::ui {

/// A Markdown file, which may have one fenced block that declares a live control. See docs/lessons.md.
struct Lesson {
    enum class Kind { Text, Taylor, Script, Fusion, Pivoting };

    struct Setting {
        QString text;
        int line = 0; // where the text starts
    };

    QString file;
    QString title{};
    QString markdown{}; // without the block
    Kind kind = Kind::Text;
    std::vector<Dial> dials{};
    QMap<QString, Setting> settings{};

    QString setting(const QString& key, const QString& otherwise = {}) const
    {
        return settings.value(key, {otherwise}).text;
    }

    /// Throws ParseError for the line of a setting.
    [[noreturn]] void refuse(const QString& key, const std::string& cause, const std::string& remedy) const;
};

/// What --view takes, in the order of the lessons.
QStringList builtInLessonNames();
QString builtInLessonFile(const QString& name);

/// From the disk or from a Qt resource. Throws tessera::Error.
Lesson readLesson(const QString& file);

} // namespace tessera::ui
