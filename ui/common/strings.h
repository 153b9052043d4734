#pragma once

#include <QStringList>

#include <string>
#include <vector>

namespace tessera::ui {

inline QStringList toStringList(const std::vector<std::string>& texts)
{
    QStringList list;
    for (const std::string& text : texts)
        list.append(QString::fromStdString(text));
    return list;
}

} // namespace tessera::ui
