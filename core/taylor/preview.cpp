#include "core/taylor/preview.h"

#include "core/series/monomials.h"
#include "core/taylor/formula.h"

#include <algorithm>

namespace tessera::taylor {

SimplexSet someOf(const SimplexSet& simplices, std::size_t first, std::size_t count)
{
    first = std::min(first, simplices.size());
    count = std::min(count, simplices.size() - first);
    const auto cut = [&](const std::vector<double>& values, std::size_t each) {
        return std::vector<double>(values.data() + first * each, values.data() + (first + count) * each);
    };
    SimplexSet some;
    some.shape = simplices.shape;
    some.coordinates = cut(simplices.coordinates, simplices.shape.coordinates());
    for (const auto& [name, values] : simplices.parameters)
        some.parameters[name] = cut(values, 1);
    some.labels.reserve(count);
    for (std::size_t k = 0; k < count; ++k)
        some.labels.push_back(simplices.label(first + k));
    return some;
}

SimplexSet membersOfGroup(const SimplexSet& simplices, const Report& report, std::size_t group)
{
    const std::size_t each = simplices.shape.coordinates();
    SimplexSet members;
    members.shape = simplices.shape;
    for (std::size_t k = 0; k < report.groupOf.size(); ++k) {
        if (report.groupOf[k] != group)
            continue;
        std::copy_n(&simplices.coordinates[k * each], each, std::back_inserter(members.coordinates));
        for (const auto& [name, values] : simplices.parameters)
            members.parameters[name].push_back(values[k]);
    }
    return members;
}

Preview preview(const Job& job, const SimplexSet& simplices, DeviceRegistry& devices,
                const Progress& progress)
{
    // A product of full series has as many terms as a series in twice the variables.
    constexpr int mostTerms = 2000;
    constexpr int highestOrder = 12;
    constexpr std::size_t operations = 150'000;
    Preview result{{.expansion = job.expansion, .device = "reference", .threads = 1}};
    Expansion& expansion = result.job.expansion;
    expansion.order = std::min(expansion.order, highestOrder);
    while (series::seriesSize(2 * simplices.shape.dimension, expansion.order) > mostTerms)
        --expansion.order;
    const std::size_t work = makePlan(expansion, simplices, {}, progress).work;
    result.report = run(result.job, someOf(simplices, 0, std::max<std::size_t>(1, operations / work)),
                        devices, result.table, progress);
    return result;
}

} // namespace tessera::taylor
