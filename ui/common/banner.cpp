#include "ui/common/banner.h"

#include <QAccessible>

namespace tessera::ui {

Banner::Banner(QWidget* parent) : QLabel(parent)
{
    setTextFormat(Qt::PlainText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setWordWrap(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    hide();
}

void Banner::announce(Tone tone, const QString& message)
{
    // A translucent tint suits a light theme and a dark one.
    const char* colour = tone == Tone::Error     ? "213, 60, 40"
                         : tone == Tone::Warning ? "230, 159, 0"
                                                 : "0, 114, 178";
    setStyleSheet(
        QStringLiteral("QLabel { background: rgba(%1, 36); border-left: 4px solid rgb(%1); padding: 7px; }")
            .arg(colour));
    setText(message);
    setVisible(!message.isEmpty());
    if (isVisible()) { // for a screen reader to say
        QAccessibleEvent alert(this, QAccessible::Alert);
        QAccessible::updateAccessibility(&alert);
    }
}

} // namespace tessera::ui
