#pragma once

#include "ui/pages/page.h"

#include <future>

namespace tessera::ui {

/// Takes a page through a sweep, and writes its plots as an animation. The page computes each frame as it
/// would for a moving slider, and a worker paints and encodes. A first pass finds axes that hold every frame.
class Animator : public QObject {
    Q_OBJECT

public:
    Animator(Page& page, Sweep sweep, std::function<Figure()> shown);

    void start(const QString& path, int frames, const FigureFormat& format);
    JobRunner& runner() { return runner_; }

private:
    struct Order {
        double share;
        std::promise<Figure> answer{};
        bool begun = false;
    };

    Figure fetch(double share, const Progress& progress);
    void serve();

    Page& page_;
    Sweep sweep_;
    std::function<Figure()> shown_;
    std::mutex mutex_;
    std::optional<Order> order_; // the worker's, for the window's thread
    QTimer poll_;
    JobRunner runner_; // last, so that its job ends first
};

} // namespace tessera::ui
