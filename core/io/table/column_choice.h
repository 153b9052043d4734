#pragma once

#include "core/base/rows.h"

namespace tessera::io {

/// Hands the named columns on to another sink, in the order of the names; or all, if there are no names.
class ColumnChoice : public RowSink {
public:
    ColumnChoice(RowSink& sink, std::vector<std::string> names) : sink_(sink), names_(std::move(names)) {}

    /// Throws InputError for a name that is no column's.
    void begin(const RowLayout& layout) override;
    void write(const void* values, std::size_t rows) override;

private:
    RowSink& sink_;
    std::vector<std::string> names_;
    std::vector<std::size_t> chosen_;
    std::size_t width_ = 0;
    Type type_ = Type::F64;
};

} // namespace tessera::io
