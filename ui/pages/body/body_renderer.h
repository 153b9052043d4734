#pragma once

#include "ui/pages/body/body_frame.h"

class QOffscreenSurface;

namespace tessera::ui {

/// Draws a body's facets with OpenGL into an image. It is made, used and destroyed on one thread, which
/// need not be the window's.
class BodyRenderer {
public:
    /// The surface must outlive it.
    explicit BodyRenderer(QOffscreenSurface& surface);
    ~BodyRenderer();

    /// As rasterise(). Null if there is no OpenGL, or it has failed.
    QImage render(const BodyFrame& frame, const Progress& progress);

private:
    struct State;

    bool activate();

    QOffscreenSurface& surface_;
    std::unique_ptr<State> state_;
};

} // namespace tessera::ui
