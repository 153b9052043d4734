#pragma once

#include "ui/common/table_choices.h"

namespace tessera::ui {

class Banner;

/// If `message` is a reader's refusal of an ambiguous table, the banner says so, with a button that opens a
/// dialog. That previews each way to read the table, and hands the user's pick to `take`. Nothing opens
/// unasked, and the button goes with the banner's next message.
void offerTableChoices(Banner& banner, const QString& message, const TableChoice& present,
                       const TablePreviewer& previewer, const std::function<void(const TableChoice&)>& take);

} // namespace tessera::ui
