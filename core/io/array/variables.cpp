#include "core/io/array/variables.h"

#include "core/base/text.h"
#include "core/io/data_formats.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io {
namespace {

std::vector<std::string> namesOf(const std::vector<Variable>& variables, const Variable* except = nullptr)
{
    std::vector<std::string> names;
    for (const Variable& variable : variables)
        if (&variable != except)
            names.push_back(variable.name);
    return names;
}

// The one variable of numbers that passes the test, or null if none or several do.
const Variable* onlyVariable(const std::vector<Variable>& variables,
                             const std::function<bool(const Variable&)>& test)
{
    const Variable* found = nullptr;
    for (const Variable& variable : variables)
        if (variable.read && test(variable)) {
            if (found)
                return nullptr;
            found = &variable;
        }
    return found;
}

// A and b, alone or as fields, as in Problem.A of the SuiteSparse collection.
bool hasUsualName(const Variable& variable, const Wanted& wanted)
{
    const std::string field = variable.name.substr(variable.name.rfind('.') + 1);
    switch (wanted.kind) {
    case Wanted::Kind::Matrix: return field == "A";
    case Wanted::Kind::Sides: return field == "b" || field == "rhs";
    default: return field == wanted.hint;
    }
}

// A matrix has two axes longer than 1, and a right-hand side most often one.
bool hasUsualShape(const Variable& variable, Wanted::Kind kind)
{
    const LoadedNumbers numbers = variable.read();
    const auto* listed = std::get_if<LoadedMatrix>(&numbers);
    const Shape shape = listed ? Shape{listed->matrix.rows(), listed->matrix.columns()}
                               : std::get<LoadedArray>(numbers).array.shape();
    const auto longAxes = std::ranges::count_if(shape, [](std::int64_t length) { return length > 1; });
    return shape.size() <= 2 && longAxes == (kind == Wanted::Kind::Matrix ? 2 : 1);
}

const Variable* evidentVariable(const std::vector<Variable>& variables, const Wanted& wanted)
{
    constexpr std::size_t mostToTry = 16;
    if (const Variable* only = onlyVariable(variables, [](const Variable&) { return true; }))
        return only;
    if (const Variable* usual =
            onlyVariable(variables, [&](const Variable& v) { return hasUsualName(v, wanted); }))
        return usual;
    if (wanted.kind == Wanted::Kind::Array || variables.size() > mostToTry)
        return nullptr;
    try {
        return onlyVariable(variables, [&](const Variable& v) { return hasUsualShape(v, wanted.kind); });
    } catch (const ParseError&) {
        return nullptr; // the one that cannot be read may be the one that is meant
    }
}

const Variable& namedVariable(const PlainFile& file, const std::vector<Variable>& variables)
{
    const std::string& name = file.wanted.name;
    const auto found = std::ranges::find(variables, name, &Variable::name);
    if (found == variables.end())
        throw ParseError(file.path, 0, "the file has no array " + quote(name),
                         "It holds " + listOfNames(namesOf(variables)) + ".");
    if (!found->read)
        throw ParseError(file.path, 0, quote(name) + " is no array of numbers",
                         "Save a cell array or a table as a plain matrix.");
    return *found;
}

} // namespace

LoadedNumbers readWanted(const PlainFile& file, const std::vector<Variable>& variables)
{
    if (std::ranges::none_of(variables, [](const Variable& v) { return v.read != nullptr; }))
        throw ParseError(file.path, 0,
                         "the file holds no array of numbers" +
                             (variables.empty() ? "" : ", only " + listOfNames(namesOf(variables))),
                         "Save a cell array or a table as a plain matrix.");
    if (!file.wanted.name.empty())
        return namedVariable(file, variables).read();
    const Variable* chosen = evidentVariable(variables, file.wanted);
    if (!chosen)
        throw ParseError(file.path, 0, "the file holds several arrays: " + listOfNames(namesOf(variables)),
                         "Name one, as in FILE:NAME.");
    LoadedNumbers numbers = chosen->read();
    if (variables.size() == 1 || chosen->name == file.wanted.hint)
        return numbers;
    std::string note = fmt::format("{}: {} is read, and not {}; FILE:NAME reads another.", file.path.string(),
                                   quote(chosen->name), listOfNames(namesOf(variables, chosen)));
    const Wanted sides{Wanted::Kind::Sides};
    if (file.wanted.kind == Wanted::Kind::Matrix &&
        onlyVariable(variables, [&](const Variable& v) { return hasUsualName(v, sides); }))
        note += " Give the file with `rhs` too, to use its right-hand side.";
    std::visit([&](auto& loaded) { loaded.notes.push_back(note); }, numbers);
    return numbers;
}

bool holdsVariables(const PlainFile& file)
{
    return formatOfContents(file.path, file.bytes, [](const DataFormat& format) {
               return format.holds == DataFormat::Holds::Variables;
           }) != nullptr;
}

LoadedNumbers parseVariable(const PlainFile& file, const Progress& progress)
{
    return Reading(file, AsArray, progress, {}).numbers();
}

} // namespace tessera::io
