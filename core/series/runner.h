#pragma once

#include "core/series/reruns.h"
#include "core/series/stage.h"

namespace tessera::series {

/// Computes the rows of a batch a chunk at a time, and mends those in doubt.
class Runner {
public:
    using Consumer = std::function<void(const Chunk&, const Repairs&)>;

    virtual ~Runner() = default;

    /// Hands over the chunks in order, and returns the time spent, apart from that in `consume`.
    virtual Timings run(std::size_t first, std::size_t count, const Consumer& consume) = 0;
};

/// For a problem whose rows hold all that it reads. `most` and `whole` are as for a Pipeline.
std::unique_ptr<Runner> kernelRunner(std::shared_ptr<const Prepared> prepared, const Rows& rows,
                                     const Workplace& place, std::size_t most, void* whole = nullptr);

/// For a problem with stages. Each block of rows goes through them all before the next begins.
std::unique_ptr<Runner> stagedRunner(std::shared_ptr<const Problem> problem, const Rows& rows,
                                     const Workplace& place, std::size_t most, void* whole = nullptr);

} // namespace tessera::series
