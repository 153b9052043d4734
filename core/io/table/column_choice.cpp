#include "core/io/table/column_choice.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io {

void ColumnChoice::begin(const RowLayout& layout)
{
    if (names_.empty())
        return sink_.begin(layout);
    const std::vector<std::string>& all = layout.columns;
    for (const std::string& name : names_) {
        const auto found = std::ranges::find(all, name);
        if (found == all.end())
            throw InputError(
                "there is no column " + quote(name),
                fmt::format("At this order and dimension they go from {} to {}.", all.front(), all.back()));
        chosen_.push_back(found - all.begin());
    }
    width_ = all.size();
    type_ = layout.type;
    RowLayout narrowed = layout;
    narrowed.columns = names_;
    sink_.begin(narrowed);
}

void ColumnChoice::write(const void* values, std::size_t rows)
{
    if (names_.empty())
        return sink_.write(values, rows);
    withRealType(type_, [&]<class Real>(Real) {
        std::vector<Real> kept;
        kept.reserve(rows * chosen_.size());
        for (std::size_t row = 0; row < rows; ++row)
            for (const std::size_t column : chosen_)
                kept.push_back(static_cast<const Real*>(values)[row * width_ + column]);
        sink_.write(kept.data(), rows);
    });
}

} // namespace tessera::io
