#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the cells of a table may hold. `decimal` is the decimal mark.
namespace tessera::io {

/// 2j, 1+2i, (1+2j), Julia's 1 + 2im, or Fortran's (1,2).
std::optional<std::complex<double>> parseComplex(std::string_view cell, char decimal);

/// true or false, in any letter case.
std::optional<double> parseTruth(std::string_view cell);

/// Julia's rational numbers, as in -3//4.
std::optional<double> parseRatio(std::string_view cell);

/// A number whose thousands are set apart, as in 1,234.5, 1.234,5 or 1'234.
std::optional<double> parseGrouped(std::string_view cell, char decimal);

/// Whether any of these functions, or parseWrittenNumber(), takes the cell with either decimal mark.
bool isNumberCell(std::string_view cell);

/// Whether the cell is a number in some spelling that is not read, such as $3 or 5%, and so is no name.
bool resemblesNumber(std::string_view cell);

/// Whether it is read as nan: empty, or as R, pandas and Julia write a missing value.
bool isMissing(std::string_view cell);

/// Whether it stands for a missing value in any program, as NA, n/a and #N/A do.
bool marksGap(std::string_view cell);

/// Whether it labels a row that sums up the others.
bool marksSummary(std::string_view cell);

/// The text after a leading #, %, ! or //, or all of it. A spreadsheet's #DIV/0! keeps its mark.
std::string_view afterCommentMark(std::string_view text);

/// Whether a row that starts with #, %, ! or // is a comment, and not one with such a label.
bool isRemark(const std::vector<std::string_view>& cells, std::size_t width);

/// What some cells show of their decimal mark. 1.234 and 1,234 are vague: they may be thousands.
struct DecimalEvidence {
    std::size_t points = 0;
    std::size_t commas = 0;
    bool vaguePoint = false;
    bool vagueComma = false;

    void add(std::string_view cell);
    bool decides() const { return points + commas > 0; }
};

/// A column's name for comparing: in lower case, without blanks or single quotes, and apart from its unit.
struct ColumnName {
    std::string name;
    std::string_view unit; // such as [mm] or (s)

    explicit ColumnName(std::string_view cell);
};

} // namespace tessera::io
