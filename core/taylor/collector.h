#pragma once

#include "core/series/reruns.h"
#include "core/series/row_sum.h"
#include "core/taylor/formula.h"
#include "core/taylor/job.h"

namespace tessera::taylor {

/// Turns a job's chunks into its output: adds rows up if asked, and tells of those that failed or were
/// redone.
class Collector {
public:
    /// Throws InputError if the job's group is no column of the input, or one of its columns none of the
    /// output.
    Collector(const Job& job, const Formula& formula, const SimplexSet& simplices, std::size_t first,
              std::size_t count, RowSink& sink, Report& report);

    const series::Wanted& wanted() const { return wanted_; }

    /// Only the last pass of a repeated job counts.
    void take(const series::Chunk& chunk, const series::Repairs& repairs, bool lastPass);
    void finish();

private:
    void findGroups();
    void chooseColumns();
    void writeRows(const void* rows, std::size_t count);
    void writeCondensed(const series::Chunk& chunk);
    bool allFailed(std::size_t seen) const;
    void write(const series::Chunk& chunk);
    void writeSums();
    void warn();

    const Job& job_;
    const series::Problem& problem_;
    const SimplexSet& simplices_;
    std::size_t first_;
    std::size_t count_;
    RowSink& sink_;
    Report& report_;
    RowLayout layout_;
    std::size_t width_; // of a simplex's rows together
    bool begun_ = false;
    series::Repairs repairs_;
    series::Wanted wanted_;

    std::vector<std::string> groups_;    // their labels; none unless rows are added
    std::vector<std::uint32_t> groupOf_; // for each simplex, unless there is one sum
    std::vector<series::RowSum> sums_;
};

} // namespace tessera::taylor
