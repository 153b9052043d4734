#pragma once

#include "ui/common/banner.h"

#include <functional>

class QBoxLayout;

namespace tessera::ui {

/// A message across the window that blocks nothing, with buttons that answer it. It starts hidden.
class NoticeBar : public QWidget {
    Q_OBJECT

public:
    struct Answer {
        QString text;
        std::function<void()> act{};
    };

    /// Tests find the message by this name.
    explicit NoticeBar(const char* name);

    /// Each answer hides the bar, and then acts.
    void announce(Banner::Tone tone, const QString& message, const QList<Answer>& answers);

private:
    Banner* banner_;
    QBoxLayout* row_;
    QList<QWidget*> buttons_;
};

} // namespace tessera::ui
