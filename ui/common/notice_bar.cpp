#include "ui/common/notice_bar.h"

#include <QBoxLayout>
#include <QPushButton>

namespace tessera::ui {

NoticeBar::NoticeBar(const char* name) : banner_(new Banner), row_(new QHBoxLayout(this))
{
    banner_->setObjectName(name);
    row_->setContentsMargins(12, 8, 12, 0);
    row_->addWidget(banner_, 1);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void NoticeBar::announce(Banner::Tone tone, const QString& message, const QList<Answer>& answers)
{
    for (QWidget* old : std::exchange(buttons_, {})) {
        old->hide();
        old->deleteLater(); // its click may be what has led here
    }
    banner_->announce(tone, message);
    for (const Answer& answer : answers) {
        auto* choice = new QPushButton(answer.text);
        connect(choice, &QPushButton::clicked, this, [this, act = answer.act] {
            hide();
            if (act)
                act();
        });
        row_->addWidget(choice);
        buttons_.append(choice);
    }
    show();
}

} // namespace tessera::ui
