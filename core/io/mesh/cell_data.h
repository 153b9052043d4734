#pragma once

#include "core/io/mesh/meshes.h"

#include <map>

namespace tessera::io::meshfile {

/// Collects the columns that a file gives for its records.
class CellColumns {
public:
    /// The number by which set() knows the column of numbers, or of texts, that has this name.
    std::size_t numbers(const std::string& name) { return columnFor(name, false); }
    std::size_t texts(const std::string& name) { return columnFor(name, true); }

    void set(std::size_t column, std::size_t record, double value);
    void set(std::size_t column, std::size_t record, const std::string& text);

    /// Sets an array from record `first` on. Several components get the names NAME_0, NAME_1 and so on.
    void setArray(const std::string& name, std::size_t first, const std::vector<double>& values,
                  std::size_t components);

    /// Data that cannot be read costs only itself, and not the mesh.
    void leaveOut(const std::string& what, const Error& reason);

    /// Leaves out each column that has not one value for each record, since any might be another's.
    /// Nothing may be set afterwards.
    void requireLength(std::size_t records, const char* record);

    CellData take() { return std::move(data_); }

private:
    std::size_t columnFor(const std::string& name, bool ofTexts);

    CellData data_;
    std::map<std::pair<std::string, bool>, std::size_t> columns_;
    std::map<std::pair<std::size_t, std::string>, std::size_t> codes_;
    std::size_t held_ = 0; // values
};

/// Gives each simplex the values of its record.
void addColumns(const CellData& data, SimplexSet& simplices, std::vector<std::string>& notes);

} // namespace tessera::io::meshfile
