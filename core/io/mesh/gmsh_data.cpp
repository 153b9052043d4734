#include "core/io/mesh/gmsh_data.h"

#include "core/base/text.h"

#include <algorithm>

namespace tessera::io::meshfile {
namespace {

std::string quotedName(Scanner& in)
{
    std::string_view name = trim(in.line());
    if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"'))
        name = name.substr(1, name.size() - 2);
    return std::string(name);
}

// A count, and then so many numbers.
std::vector<std::int64_t> readTags(Scanner& in, Scalar sizeType)
{
    std::vector<std::int64_t> tags(in.fitting(in.integer(sizeType, "a number of tags"), "tags", 1, 4));
    for (std::int64_t& tag : tags)
        tag = in.integer(Scalar::I32, "a tag");
    return tags;
}

} // namespace

void GmshData::readSection(std::string_view section, Scanner in, Scalar sizeType, bool version40)
{
    try {
        if (isKeyword(section, "$PhysicalNames"))
            readNames(in);
        else if (isKeyword(section, "$Entities") || isKeyword(section, "$PartitionedEntities"))
            readEntities(in, sizeType, version40, !isKeyword(section, "$Entities"));
        else if (isKeyword(section, "$ElementData"))
            readElementData(in);
        else if (isKeyword(section, "$NodeData") && builder_.pointColumns())
            readValues(in, *builder_.pointColumns(),
                       [this](std::int64_t tag) { return builder_.pointLabelled(tag); });
    } catch (const ParseError& error) {
        builder_.columns().leaveOut("the rest of " + quote(section), error);
    }
}

void GmshData::readNames(Scanner& in)
{
    for (std::size_t left = in.fitting(in.integer("a number of names"), "names", 3, 3); left > 0; --left) {
        const auto dimension = static_cast<int>(in.integer("a dimension"));
        const std::int64_t tag = in.integer("a group's number");
        names_[{dimension, tag}] = quotedName(in);
    }
}

void GmshData::readEntities(Scanner& in, Scalar sizeType, bool version40, bool partitioned)
{
    if (partitioned) {
        in.skip(sizeType, 1, "the number of partitions");
        const std::size_t ghosts = in.fitting(in.integer(sizeType, "a count"), "ghost entities", 2, 8);
        in.skip(Scalar::I32, 2 * ghosts, "a ghost entity");
    }
    std::array<std::size_t, 4> counts{};
    for (std::size_t& count : counts)
        count = in.fitting(in.integer(sizeType, "a number of entities"), "entities", 5, 28);
    for (int dimension = 0; dimension < 4; ++dimension)
        for (std::size_t k = 0; k < counts.at(dimension); ++k) {
            const std::int64_t tag = in.integer(Scalar::I32, "an entity's number");
            if (partitioned) {
                in.skip(Scalar::I32, 2, "an entity's parent");
                readTags(in, sizeType); // its partitions
            }
            in.skip(Scalar::F64, dimension == 0 && !version40 ? 3 : 6, "an entity's bounds");
            std::vector<std::int64_t>& groups = groupsOfEntity_[{dimension, tag}] = readTags(in, sizeType);
            for (std::int64_t& group : groups) // the sign is an orientation
                group = group < 0 && group != INT64_MIN ? -group : group;
            if (dimension > 0)
                readTags(in, sizeType); // its boundary
        }
}

void GmshData::readElementData(Scanner& in)
{
    for (std::size_t record = recordOfTag_.size(); record < elements_.size(); ++record)
        recordOfTag_.emplace(elements_[record].tag, record);
    readValues(in, builder_.columns(), [this](std::int64_t tag) {
        const auto found = recordOfTag_.find(tag);
        return found == recordOfTag_.end() ? std::nullopt : std::optional(found->second);
    });
}

// Of several time steps, the last one stays.
void GmshData::readValues(Scanner& in, CellColumns& into,
                          const std::function<std::optional<std::size_t>(std::int64_t tag)>& recordOf)
{
    std::string name = "data";
    const std::size_t strings = in.fitting(in.integer("a number of strings"), "strings", 1, 1);
    in.line();
    for (std::size_t k = 0; k < strings; ++k)
        if (const std::string text = quotedName(in); k == 0)
            name = text;
    for (std::size_t left = in.fitting(in.integer("a number of reals"), "reals", 1, 1); left > 0; --left)
        in.real("a time");
    std::vector<std::int64_t> numbers(in.fitting(in.integer("a number of integers"), "integers", 1, 1));
    for (std::int64_t& number : numbers)
        number = in.integer("an integer");
    numbers.resize(3); // the time step, the components and the rows
    in.line();

    const std::size_t components = in.fitting(numbers[1], "components", 1, 8);
    std::vector<std::size_t> columns;
    columns.reserve(components);
    for (std::size_t k = 0; k < components; ++k)
        columns.push_back(into.numbers(components == 1 ? name : name + "_" + std::to_string(k)));
    for (std::size_t left = in.fitting(numbers[2], "values", 1 + components, 4 + 8 * components); left > 0;
         --left) {
        const std::optional<std::size_t> record =
            recordOf(in.integer(Scalar::I32, "the number of an element or node"));
        for (const std::size_t column : columns)
            if (const double value = in.real(Scalar::F64, "a value"); record)
                into.set(column, *record, value);
    }
}

void GmshData::beginElement(std::int64_t tag, int dimension, std::int64_t entity, std::int64_t physical)
{
    builder_.setRecord(elements_.size());
    elements_.push_back(
        {tag, static_cast<std::int32_t>(entity), static_cast<std::int32_t>(physical), dimension});
}

void GmshData::merge(std::size_t kept, std::size_t dropped)
{
    if (const std::int64_t group = elements_[dropped].physical;
        group != 0 && group != elements_[kept].physical)
        furtherGroups_[kept].push_back(group);
}

// An element of several groups gets a label of its own, so that no sum by group counts it twice or lacks it
// unseen.
std::string GmshData::labelOf(int dimension, const std::vector<std::int64_t>& groups) const
{
    std::string label;
    for (const std::int64_t group : groups) {
        const auto named = names_.find({dimension, group});
        label +=
            (label.empty() ? "" : " & ") + (named != names_.end() ? named->second : std::to_string(group));
    }
    return label.empty() ? "none" : label;
}

void GmshData::finish()
{
    const auto isShared = [](const auto& entry) { return entry.second.size() > 1; };
    const bool labelled =
        !names_.empty() || !furtherGroups_.empty() || std::ranges::any_of(groupsOfEntity_, isShared);
    CellColumns& columns = builder_.columns();
    const std::size_t numbers = columns.numbers("group");
    const std::size_t labels = columns.texts("group");
    const std::size_t entities = columns.numbers("entity");
    std::vector<std::int64_t> groups;
    for (std::size_t record = elements_.size(); record-- > 0;) {
        const Element& element = elements_[record];
        groups.assign(element.physical != 0 ? 1 : 0, element.physical);
        if (const auto found = groupsOfEntity_.find({element.dimension, element.entity});
            found != groupsOfEntity_.end())
            groups = found->second;
        if (const auto found = furtherGroups_.find(record); found != furtherGroups_.end())
            groups.insert(groups.end(), found->second.begin(), found->second.end());
        columns.set(numbers, record, groups.empty() ? 0.0 : static_cast<double>(groups[0]));
        columns.set(entities, record, element.entity);
        if (labelled)
            columns.set(labels, record, labelOf(element.dimension, groups));
    }
}

} // namespace tessera::io::meshfile
