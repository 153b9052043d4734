#pragma once

#include <QWidget>

namespace tessera::ui {

class ArrayFiles;
class Banner;

/// Lists the loaded arrays, with buttons to load and to remove them. A double click or F2 renames one.
class DataPanel : public QWidget {
    Q_OBJECT

public:
    explicit DataPanel(ArrayFiles& files);
};

/// If `message` refuses the table that failed to load as ambiguous, the banner offers to settle it.
/// `beforeLoading` is called once the user has chosen.
void offerArrayChoices(Banner& banner, const QString& message, ArrayFiles& files,
                       const std::function<void()>& beforeLoading);

} // namespace tessera::ui
