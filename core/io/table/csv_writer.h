#pragma once

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/base/rows.h"

namespace tessera::io {

/// Text as a CSV cell that stays text: quoted if need be, and never a spreadsheet formula.
std::string csvCell(std::string_view text);

/// The shortest text that reads back to the same bits, in any locale.
std::string formatNumber(double x, Type type = Type::F64);

/// Writes a header, and then each row after its label.
class CsvWriter : public RowSink {
public:
    /// Numbers are formatted on up to `threads` threads; 0 means all cores.
    explicit CsvWriter(Output& output, int threads = 0) : output_(output), workers_(threads) {}

    void begin(const RowLayout& layout) override;
    void write(const void* values, std::size_t rows) override;

private:
    Output& output_;
    Workers workers_;
    RowLayout layout_;
    std::size_t written_ = 0;
    std::vector<std::string> pieces_;
};

} // namespace tessera::io
