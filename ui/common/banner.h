#pragma once

#include <QLabel>

namespace tessera::ui {

/// A strip of plain text for an error or a warning. It is hidden while it has none.
class Banner : public QLabel {
public:
    enum class Tone { Note, Warning, Error };

    explicit Banner(QWidget* parent = nullptr);

    void announce(Tone tone, const QString& message);
};

} // namespace tessera::ui
