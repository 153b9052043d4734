#pragma once

#include "core/io/mesh/builder.h"

#include <map>
#include <unordered_map>

namespace tessera::io::meshfile {

/// The physical groups, entities and element data of a Gmsh file, as columns. Each element is a record.
class GmshData {
public:
    explicit GmshData(Builder& builder) : builder_(builder) {}

    /// Reads a section that bears on these, from a scanner of its own, and passes over any other.
    void readSection(std::string_view section, Scanner in, Scalar sizeType, bool version40);

    /// Before each element is added. Only version 2 states a physical group, and otherwise that is 0.
    void beginElement(std::int64_t tag, int dimension, std::int64_t entity, std::int64_t physical);

    /// For an element that is listed again, in another group.
    void merge(std::size_t kept, std::size_t dropped);

    void finish();

private:
    struct Element {
        std::int64_t tag;
        std::int32_t entity;
        std::int32_t physical;
        int dimension;
    };
    using Key = std::pair<int, std::int64_t>; // a dimension and a tag

    void readNames(Scanner& in);
    void readEntities(Scanner& in, Scalar sizeType, bool version40, bool partitioned);
    void readElementData(Scanner& in);
    /// Values for elements or nodes. A tag that `recordOf` does not know is passed over.
    static void readValues(Scanner& in, CellColumns& into,
                           const std::function<std::optional<std::size_t>(std::int64_t tag)>& recordOf);
    std::string labelOf(int dimension, const std::vector<std::int64_t>& groups) const;

    Builder& builder_;
    std::vector<Element> elements_;
    std::map<Key, std::string> names_;
    std::map<Key, std::vector<std::int64_t>> groupsOfEntity_;
    std::unordered_map<std::size_t, std::vector<std::int64_t>> furtherGroups_; // by record
    std::unordered_map<std::int64_t, std::size_t> recordOfTag_;
};

} // namespace tessera::io::meshfile
