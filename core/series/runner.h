#pragma once

#include "core/device/offload.h"
#include "core/series/reruns.h"
#include "core/series/stage.h"

namespace tessera::series {

/// For `auto`: the fewest rows that keep a thread of the host busy, and a guess at a GPU's compiler.
constexpr std::size_t rowsOfAThread = 32;
constexpr double secondsToCompileStages = 2;

/// Computes the rows of a batch a chunk at a time, and mends those in doubt.
class Runner {
public:
    using Consumer = std::function<void(const Chunk&, const Repairs&)>;

    virtual ~Runner() = default;

    /// Hands over the chunks in order, and returns the time spent, apart from that in `consume`.
    virtual Timings run(std::size_t first, std::size_t count, const Consumer& consume) = 0;
};

/// For a problem whose rows hold all that it reads. `most` is as for a Pipeline.
std::unique_ptr<Runner> kernelRunner(std::shared_ptr<const Prepared> prepared, const Rows& rows,
                                     const Workplace& place, std::size_t most, Wanted wanted = {});

/// For a problem with stages. Each block of rows goes through them all before the next begins.
std::unique_ptr<Runner> stagedRunner(std::shared_ptr<const Problem> problem, const Rows& rows,
                                     const Workplace& place, std::size_t most, void* whole = nullptr);

/// One of those two: a problem with stages has nothing `prepared`. With an `offload`, the place is the
/// host's, and the work moves to a GPU when that pays.
std::unique_ptr<Runner> makeRunner(std::shared_ptr<const Problem> problem,
                                   std::shared_ptr<const Prepared> prepared, const Rows& rows,
                                   const Workplace& place, std::size_t most, const Wanted& wanted,
                                   Offload* offload);

/// About how many operations a row takes, with its stages.
double workOfARow(const Problem& problem, const Prepared* prepared);

} // namespace tessera::series
