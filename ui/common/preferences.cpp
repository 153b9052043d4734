#include "ui/common/preferences.h"

#include "ui/common/workspace.h"

namespace tessera::ui {
namespace {

constexpr int mostRecent = 10;

QString recentKey(int place, const char* part)
{
    return QStringLiteral("recent/%1%2").arg(part).arg(place + 1);
}

} // namespace

Preferences::Preferences(const QString& file)
{
    if (!file.isEmpty())
        file_ = std::make_unique<QSettings>(file, QSettings::IniFormat);
}

QString Preferences::value(const QString& key) const
{
    try {
        return file_ ? file_->value(key).toString() : unsaved_.value(key);
    } catch (const std::bad_alloc&) { // a damaged list can claim any length
        return {};
    }
}

void Preferences::setValues(const QMap<QString, QString>& values)
{
    unsaved_.insert(values);
    if (file_)
        for (const auto& [key, text] : values.asKeyValueRange())
            file_->setValue(key, text);
}

Theme Preferences::theme() const
{
    return storedChoice(value("window/theme"), themeNames(), Theme::System);
}

void Preferences::setTheme(Theme theme)
{
    setValues({{"window/theme", themeNames()[static_cast<int>(theme)]}});
}

QSize Preferences::windowSize() const
{
    const QSize size(value("window/width").toInt(), value("window/height").toInt());
    return size.width() >= 320 && size.height() >= 240 ? size : QSize();
}

bool Preferences::maximised() const
{
    return value("window/maximised") == "true";
}

void Preferences::setWindow(QSize size, bool maximised)
{
    setValues({{"window/width", QString::number(size.width())},
               {"window/height", QString::number(size.height())},
               {"window/maximised", maximised ? "true" : "false"}});
}

QList<Preferences::Recent> Preferences::recent() const
{
    if (file_)
        file_->sync();
    QList<Recent> list;
    for (int place = 0; place < mostRecent; ++place)
        if (const QString file = value(recentKey(place, "file")); file.startsWith(u'/'))
            list.append({file, value(recentKey(place, "page"))});
    return list;
}

void Preferences::addRecent(const Recent& opened)
{
    const QString file = QFileInfo(opened.file).absoluteFilePath();
    QList<Recent> list = recent();
    list.removeIf([&](const Recent& earlier) { return earlier.file == file; });
    list.prepend({file, opened.page});
    setRecent(list);
}

void Preferences::clearRecent()
{
    setRecent({});
}

void Preferences::setRecent(const QList<Recent>& list)
{
    QMap<QString, QString> values;
    for (int place = 0; place < mostRecent; ++place) {
        values[recentKey(place, "file")] = list.value(place).file;
        values[recentKey(place, "page")] = list.value(place).page;
    }
    setValues(values);
}

} // namespace tessera::ui
