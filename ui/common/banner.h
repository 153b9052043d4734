#pragma once

#include <QLabel>

#include <functional>

class QPushButton;

namespace tessera::ui {

/// A strip of plain text for an error or a warning. It is hidden while it has none.
class Banner : public QLabel {
public:
    enum class Tone { Note, Warning, Error };

    explicit Banner(QWidget* parent = nullptr);

    void announce(Tone tone, const QString& message);

    /// Puts a button beside the present message, until the next one.
    void offer(const QString& text, const std::function<void()>& act);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void placeOffer();

    QPushButton* offer_ = nullptr;
};

} // namespace tessera::ui
