#pragma once

#include "core/array/transforms/members.h"
#include "core/series/runner.h"

/// Hands work to core/series, with one row for each member of a batch.
namespace tessera::array {

/// How this thread's series are to be worked out.
struct SeriesManner {
    bool lasting = false;     // as in series::Workplace
    bool partOfBatch = false; // so it is no error if all the members here fail
};
SeriesManner& seriesManner();

/// Keeps the last plan of an operation that runs again and again.
class KeptPlan {
public:
    /// What `make` gave for the last key, if this is the same, and else what it gives now.
    std::shared_ptr<const series::Prepared>
    get(const std::string& key, const std::shared_ptr<Device>& device,
        const std::function<std::shared_ptr<const series::Prepared>()>& make);

private:
    std::mutex mutex_;
    std::string key_;
    std::shared_ptr<Device> device_;
    std::shared_ptr<const series::Prepared> prepared_;
};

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
    std::vector<bool>
        changing{}; // the shared operands whose values the kernel is to read, like a member's own
    KeptPlan* kept = nullptr;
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
