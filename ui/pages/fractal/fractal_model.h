#pragma once

#include "ui/common/job_runner.h"
#include "ui/pages/fractal/fractal.h"

namespace tessera::ui {

/// Keeps one fractal picture up to date in the background: first coarse, then in full.
class FractalModel : public QObject {
    Q_OBJECT

public:
    explicit FractalModel(DeviceRegistry& devices) : devices_(devices) {}

    /// Does nothing if that picture is here or on its way, unless `afresh`.
    void request(const FractalRequest& request, bool afresh = false);

    /// The latest; null before the first.
    const std::shared_ptr<const FractalFrame>& frame() const { return frame_; }

    /// Whether the frame answers the last request in full.
    bool complete() const { return complete_; }

    JobRunner& runner() { return runner_; }

signals:
    void frameChanged();

private:
    void render(int coarseness);
    int firstCoarseness() const;

    DeviceRegistry& devices_;
    FractalRequest wanted_;
    int rendering_ = 0; // the coarseness of the last job
    bool complete_ = false;
    double fullSeconds_ = 0;
    std::shared_ptr<const FractalFrame> frame_;
    JobRunner runner_; // last, so that its jobs end first
};

} // namespace tessera::ui
