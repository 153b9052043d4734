#pragma once

#include <optional>

namespace tessera::ui {
class MainWindow;
}

namespace tessera::app {

/// Prints how long a window that has just been shown takes to open, and for one page or all how long a heavy
/// job stalls the event loop and takes to cancel. Returns the exit status.
int measureWindow(ui::MainWindow& window, std::optional<int> page);

} // namespace tessera::app
