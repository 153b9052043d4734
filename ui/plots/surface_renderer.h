#pragma once

#include "ui/plots/surface.h"

#include <memory>

namespace tessera::ui {

/// Draws a surface with OpenGL into an image. Unlike a QOpenGLWidget, that leaves the rest of the window
/// alone: OpenGL is not loaded until a surface is shown, and its absence harms nothing else.
class SurfaceRenderer {
public:
    SurfaceRenderer();
    ~SurfaceRenderer();

    /// False if there is no OpenGL, or it has failed.
    bool works() const { return state_ != nullptr; }

    void setSurface(const Surface& surface);

    /// On a clear background, with `sharpness` pixels to each unit of `size`. Null unless it works.
    QImage render(const Camera& camera, QSizeF size, double em, double sharpness);

private:
    struct State;

    bool activate();

    std::unique_ptr<State> state_;
};

} // namespace tessera::ui
