#pragma once

#include "core/base/host.h"
#include "core/device/offload.h"
#include "core/series/exact/solver.h"
#include "core/series/pipeline.h"
#include "core/series/stage.h"
#include <mutex>

namespace tessera::series {

/// What became of the rows of a chunk that its kernel could not vouch for.
struct Repairs {
    std::vector<std::size_t> redone{}; // rows that got more precision
    std::vector<std::size_t> failed{}; // rows that have no series, and whose rows are now NaN
    std::optional<Hazard> firstHazard{};
    std::vector<std::size_t> notFinite{}; // rows whose input or true result is beyond the output's type
    std::size_t onHost = 0;               // rows that no kernel could settle

    /// Takes in those of a later chunk.
    void add(const Repairs& later);
};

/// A plan with its kernel compiled, unless it doubts every row.
struct Prepared {
    Prepared(Plan planned, Device& device);

    /// The same for the rows that this leaves in doubt, as makeRerunPlan() has it, or null. It is made once.
    std::shared_ptr<const Prepared> rerun(bool wide, Device& device, const Progress& progress) const;

    /// The same problem for a GPU that takes over from the host. That of the last such GPU is kept.
    std::shared_ptr<const Prepared> on(const std::shared_ptr<Device>& gpu, const Rows& rows,
                                       const Progress& progress) const;

    Plan plan;
    CompiledKernel kernel;
    mutable Recurring recurring;

private:
    mutable std::mutex mutex_;
    mutable std::map<bool, std::shared_ptr<const Prepared>> reruns_;
    mutable std::mutex gpuMutex_; // apart, so that no rerun on the host waits for a GPU's compiler
    mutable std::shared_ptr<Device> gpu_;
    mutable std::shared_ptr<const Prepared> onGpu_;
};

/// Computes doubtful rows again: f32 in f64, f64 in double-double, and what is still in doubt on the host,
/// with as many bits as it takes. Where few rows are in doubt, the host takes them at once.
class Reruns {
public:
    Reruns(const Prepared& prepared, const Rows& rows, const Workplace& place);
    ~Reruns();

    /// Mends the chunk's rows in place, and adds the time that it takes.
    Repairs mend(const Chunk& chunk, Timings& timings);

private:
    struct Doubt {
        std::size_t row; // of the chunk
        int degrees;     // from 0 on
    };
    struct Rung;

    bool areWorthKernels() const;
    void prepare(Rung& rung);
    void runOnDevice(Rung& rung, const Chunk& chunk, std::vector<Doubt>& doubts, Repairs& repairs);
    void runOnHost(const Chunk& chunk, const std::vector<Doubt>& doubts, Repairs& repairs);
    bool store(const Chunk& chunk, std::size_t row, std::span<const double> coefficients) const;

    const Problem& problem_;
    const Plan& plan_;
    const Prepared& prepared_;
    const Rows& rows_;
    int threads_;
    std::shared_ptr<Device> device_;
    const Progress& progress_;
    bool lasting_;
    bool weighed_ = false; // whether rungs are worth having
    std::vector<std::unique_ptr<Rung>> rungs_;
    std::optional<Workers> workers_;
    std::vector<exact::Solver> solvers_;  // one for each worker
    std::optional<exact::Answer> common_; // of a formula that is the same for all rows
};

} // namespace tessera::series
