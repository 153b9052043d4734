#pragma once

#include "core/taylor/job.h"

namespace tessera::taylor {

/// Some neighbouring simplices as a set of their own, with the labels that they had.
SimplexSet someOf(const SimplexSet& simplices, std::size_t first, std::size_t count);

/// The simplices that a job added into one group, with their parameters.
SimplexSet membersOfGroup(const SimplexSet& simplices, const Report& report, std::size_t group);

/// A corner of a job's table: the first rows, unsummed, and the lowest degrees.
struct Preview {
    Job job; // with the order that was reached
    RowTable table{};
    Report report{};
};

/// As much as the interpreter gives in some hundredths of a second, with no compiler to wait for. Truncating
/// a series changes none of its coefficients, so they are those of the whole job. Throws as run() does.
Preview preview(const Job& job, const SimplexSet& simplices, DeviceRegistry& devices,
                const Progress& progress = {});

} // namespace tessera::taylor
