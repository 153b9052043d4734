#include "ui/common/banner.h"

#include <QAccessible>
#include <QPushButton>

#include <utility>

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
    if (offer_) {
        offer_->hide();
        std::exchange(offer_, nullptr)->deleteLater();
    }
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

void Banner::offer(const QString& text, const std::function<void()>& act)
{
    offer_ = new QPushButton(text, this);
    offer_->setObjectName("offer");
    connect(offer_, &QPushButton::clicked, this, act, Qt::QueuedConnection); // which may outlast the button
    offer_->adjustSize();
    setStyleSheet(styleSheet() +
                  QStringLiteral("QLabel { padding: 10px %1px 10px 7px; }").arg(offer_->width() + 14));
    placeOffer();
    offer_->show();
}

void Banner::resizeEvent(QResizeEvent* event)
{
    QLabel::resizeEvent(event);
    placeOffer();
}

void Banner::placeOffer()
{
    if (offer_)
        offer_->move(width() - offer_->width() - 7, (height() - offer_->height()) / 2);
}

} // namespace tessera::ui
