#pragma once

#include "core/base/error.h"

#include <functional>

namespace tessera {

/// How a caller follows and stops a job. Both callbacks are optional and run on the job's thread.
struct Progress {
    std::function<bool()> cancelled;
    std::function<void(double fraction)> advanced;

    /// Throws Cancelled if the caller has asked to stop.
    void check() const
    {
        if (cancelled && cancelled())
            throw Cancelled();
    }

    void report(double fraction) const
    {
        check();
        if (advanced)
            advanced(fraction);
    }
};

} // namespace tessera
