#pragma once

#include <QStringList>

#include <vector>

/// Numbers as users type them into fields.
namespace tessera::ui {

/// A finite number, or a constant expression in the formula language, such as 2*pi or sqrt(2)/2. Nothing is
/// compiled, so the window's thread may call it. Throws InputError for anything else.
double numberFrom(const QString& text);

/// The trimmed items between the commas that stand outside all brackets. A blank text has none.
QStringList itemsBetweenCommas(const QString& text);

/// numberFrom() of each of those items.
std::vector<double> numbersFrom(const QString& text);

} // namespace tessera::ui
