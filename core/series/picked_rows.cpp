#include "core/series/problem.h"

namespace tessera::series {

void PickedRows::pick(const Problem& problem, const Rows& from, const std::vector<std::size_t>& picked)
{
    const std::size_t each = problem.shape.coordinates();
    numbers_.clear();
    for (const std::size_t row : picked)
        numbers_.insert(numbers_.end(), from.coordinates + row * each, from.coordinates + (row + 1) * each);
    for (const Rows::Column& column : from.columns)
        for (const std::size_t row : picked)
            numbers_.push_back(column[row]);
    rows_ = {picked.size(), numbers_.data()};
    for (std::size_t k = 0; k < from.columns.size(); ++k)
        rows_.columns.push_back({numbers_.data() + (each + k) * picked.size()});
}

void PickedRows::pickFromWhole(const Problem& problem, const Rows& from,
                               const std::vector<std::size_t>& picked)
{
    if (!from.excerpt)
        return pick(problem, from, picked);
    const std::size_t each = problem.shape.coordinates();
    numbers_.resize(picked.size() * each);
    for (std::size_t k = 0; k < picked.size(); ++k)
        from.excerpt->read(picked[k], &numbers_[k * each]);
    rows_ = {picked.size(), numbers_.data()};
}

} // namespace tessera::series
