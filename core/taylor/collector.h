#pragma once

#include "core/taylor/job.h"
#include "core/taylor/reruns.h"

namespace tessera::taylor {

/// Turns a job's chunks into its output: adds rows up if asked, and tells of those that failed or were
/// redone.
class Collector {
public:
    Collector(const Job& job, const Plan& plan, const SimplexSet& simplices, std::size_t first,
              std::size_t count, RowSink& sink, Report& report);

    /// Only the last pass of a repeated job is written.
    void take(const Chunk& chunk, const Repairs& repairs, bool lastPass);
    void finish();

private:
    struct Tally {
        std::size_t count = 0;
        std::size_t first = 0;

        void add(std::size_t simplex) { first = count++ == 0 ? simplex : first; }
    };

    template <class Real>
    void accumulate(const Chunk& chunk);
    void count(const Repairs& repairs);
    template <class Real>
    void writeSum();
    bool allFailed(std::size_t seen) const;
    void write(const Chunk& chunk);
    void warn();

    const Job& job_;
    const Plan& plan_;
    const SimplexSet& simplices_;
    std::size_t first_;
    std::size_t count_;
    RowSink& sink_;
    Report& report_;
    RowLayout layout_;
    bool begun_ = false;
    Tally failed_;
    Tally overflowed_;
    Hazard firstHazard_;
    std::vector<double> sums_;
    std::vector<double> roundings_; // what the sums have lost
};

} // namespace tessera::taylor
