#pragma once

#include "core/array/transforms/members.h"
#include "core/series/runner.h"

/// Hands work to core/series, with one row for each member of a batch.
namespace tessera::array {

/// The series that a function on terms gives for a primitive's operands.
struct SeriesTask {
    const char* name;
    int variables;
    int order;
    DType type;
    const lang::Origin& origin;
    std::function<Terms(std::vector<TermArray> operands, TermWriter& writer)> results;
    bool derivatives = false;
    bool summed = false; // over the batch
};

/// With a row for each member, or one for their sum.
Array seriesOfMembers(const SeriesTask& task, const Members& members, const Arrays& operands);

/// The same for a problem whose kernel is ready, and that reads these rows.
Array seriesOfRows(const char* name, const std::shared_ptr<const series::Prepared>& prepared,
                   const series::Rows& rows);

/// Throws if all of `count` members failed, and else warns of those that did.
void tellOfFailures(const std::map<std::size_t, series::Hazard>& failed, std::size_t count);

/// An array's elements as doubles on the host.
HostArray doublesOf(const Array& x);

} // namespace tessera::array
