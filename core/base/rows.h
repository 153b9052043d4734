#pragma once

#include "core/base/progress.h"
#include "core/base/type.h"

#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

namespace tessera {

/// What a table of results will hold.
struct RowLayout {
    std::string labelColumn;
    std::vector<std::string> columns;
    std::size_t rows = 0;
    Type type = Type::F64;
    std::function<std::string(std::size_t row)> label{}; // valid until the last row has been written

    /// If not empty, each label has a row for each element of an array of this shape.
    std::vector<std::int64_t> components{};

    std::size_t rowsForALabel() const
    {
        return std::accumulate(components.begin(), components.end(), std::size_t{1}, std::multiplies());
    }
    std::size_t rowBytes() const { return columns.size() * sizeOf(type); }
};

/// Receives a table in order, some rows at a time.
class RowSink {
public:
    virtual ~RowSink() = default;

    /// Called once, just before the first rows.
    virtual void begin(const RowLayout& layout) = 0;

    /// The values are row-major and of the layout's type, and last only for this call.
    virtual void write(const void* values, std::size_t rows) = 0;
};

/// Keeps all the rows in memory.
class RowTable : public RowSink {
public:
    /// Throws LimitError if they will not fit.
    void begin(const RowLayout& layout) override;
    void write(const void* values, std::size_t rows) override;

    const std::vector<std::string>& columns() const { return columns_; }
    std::size_t rows() const { return rows_; }
    Type type() const { return type_; }
    const void* data() const { return values_.get(); }

    double at(std::size_t row, std::size_t column) const
    {
        const std::size_t index = row * columns_.size() + column;
        return type_ == Type::F32 ? static_cast<const float*>(data())[index]
                                  : static_cast<const double*>(data())[index];
    }

    std::vector<double> row(std::size_t index) const;

    /// Hands the rows to another sink, under the labels that `layout` gives.
    void copyTo(RowSink& sink, RowLayout layout, const Progress& progress = {}) const;

private:
    std::vector<std::string> columns_;
    Type type_ = Type::F64;
    std::size_t rows_ = 0;
    std::shared_ptr<void> values_;
};

} // namespace tessera
