#include "core/base/rows.h"

#include "core/base/error.h"
#include "core/base/host.h"

#include <fmt/format.h>

#include <cstring>

namespace tessera {

void RowTable::begin(const RowLayout& layout)
{
    const std::size_t bytes = layout.rows * layout.rowBytes();
    constexpr std::size_t surelyFits = 16 << 20;
    if (bytes > surelyFits && bytes > availableMemory() / 10 * 8)
        throw LimitError(
            fmt::format("the result takes {:.1f} GB, more than there is memory for", 1e-9 * double(bytes)),
            "Lower the order, or write the rows to a file as they come.");
    columns_ = layout.columns;
    type_ = layout.type;
    rows_ = 0;
    values_ = allocateHostMemory(bytes);
}

void RowTable::write(const void* values, std::size_t rows)
{
    const std::size_t rowBytes = columns_.size() * sizeOf(type_);
    std::memcpy(static_cast<char*>(values_.get()) + rows_ * rowBytes, values, rows * rowBytes);
    rows_ += rows;
}

std::vector<double> RowTable::row(std::size_t index) const
{
    std::vector<double> values(columns_.size());
    for (std::size_t column = 0; column < values.size(); ++column)
        values[column] = at(index, column);
    return values;
}

void RowTable::copyTo(RowSink& sink, RowLayout layout, const Progress& progress) const
{
    layout.columns = columns_;
    layout.rows = rows_;
    layout.type = type_;
    sink.begin(layout);
    const std::size_t step = (std::size_t{4} << 20) / layout.rowBytes() + 1;
    for (std::size_t row = 0; row < rows_; row += step) {
        progress.report(static_cast<double>(row) / static_cast<double>(rows_));
        sink.write(static_cast<const char*>(data()) + row * layout.rowBytes(), std::min(step, rows_ - row));
    }
}

} // namespace tessera
