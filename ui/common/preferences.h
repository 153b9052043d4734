#pragma once

#include <QSettings>
#include <QSize>

#include <memory>

namespace tessera::ui {

enum class Theme { System, Light, Dark };

/// What --theme takes, in that order.
inline QStringList themeNames()
{
    return {"system", "light", "dark"};
}

/// The choices that outlast a window. A value that is damaged counts as absent.
class Preferences {
public:
    struct Recent {
        QString file;
        QString page; // the name of the one that opened it; empty for a workspace

        bool operator==(const Recent&) const = default;
    };

    /// Without a file, nothing is read or written.
    explicit Preferences(const QString& file = {});

    Theme theme() const;
    void setTheme(Theme theme);

    /// Not valid if there is none.
    QSize windowSize() const;
    bool maximised() const;
    void setWindow(QSize size, bool maximised);

    /// The latest first, with those of other windows.
    QList<Recent> recent() const;
    void addRecent(const Recent& opened);
    void clearRecent();

private:
    QString value(const QString& key) const;
    void setValues(const QMap<QString, QString>& values);
    void setRecent(const QList<Recent>& list);

    std::unique_ptr<QSettings> file_;
    QMap<QString, QString> unsaved_;
};

} // namespace tessera::ui
