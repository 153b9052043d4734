// The terminal's taylor and moments, and its readers. A flag is a keyword here.

#include "core/array/ops/elementwise.h"
#include "core/array/transforms/series_run.h"
#include "core/base/tuning.h"
#include "core/embed/functions.h"
#include "core/io/data_formats.h"
#include "core/io/mesh/meshes.h"
#include "core/moments/moments_text.h"
#include "core/taylor/settings_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <numeric>

namespace tessera::embed {
namespace {

// A job's arguments, by their names.
class Flags {
public:
    Flags(const Builtin& function, const Values& values) : function_(function), values_(values) {}

    const Value& operator[](std::string_view name) const { return values_.at(function_.positionOf(name)); }

    int whole(std::string_view name, int otherwise = 0) const
    {
        const std::int64_t n = (*this)[name].optional(&Value::integer).value_or(otherwise);
        return static_cast<int>(std::clamp<std::int64_t>(n, INT32_MIN, INT32_MAX));
    }

    std::string text(std::string_view name, const char* otherwise = "") const
    {
        return (*this)[name].isNone() ? otherwise : (*this)[name].text();
    }

    Type precision() const
    {
        const DType type = (*this)["precision"].dtype();
        if (type != DType::F64 && type != DType::F32)
            throw InputError("the precision must be f64 or f32");
        return partOf(type);
    }

    io::TableOptions table() const
    {
        if (whole("skip_lines") < 0)
            throw InputError("skip_lines cannot be negative");
        return {.separator = text("separator").empty() ? '\0' : io::parseSeparator(text("separator")),
                .decimal = text("decimal").empty() ? '\0' : io::parseDecimalMark(text("decimal")),
                .header = (*this)["header"].optional(&Value::flag),
                .indexColumn = (*this)["index_column"].optional(&Value::flag),
                .skipLines = static_cast<std::size_t>(whole("skip_lines")),
                .encoding = text("encoding")};
    }

private:
    const Builtin& function_;
    const Values& values_;
};

// Each has the options of a text table after its own.
Builtin job(const std::string& head, Value (*run)(const Flags&))
{
    const std::string signature =
        head + ", separator=None, decimal=None, header=None, index_column=None, skip_lines=0, encoding=None)";
    return {signature, [names = Builtin(signature, {}), run](const Values& a) { return run({names, a}); }};
}

const Progress& jobProgress()
{
    return Engine::current()->progress();
}

std::vector<double> realsIn(const Value& x, std::string_view what)
{
    array::requireReal(x.array().dtype(), what);
    const HostArray values = array::doublesOf(x.array());
    std::vector<double> copy;
    copy.reserve(values.size());
    preferHugePages(copy.data(), values.bytes());
    copy.assign(values.elements<const double>().begin(), values.elements<const double>().end());
    return copy;
}

Array arrayOf(const std::vector<double>& values, Shape shape)
{
    return HostArray::of(values, std::move(shape));
}

Value field(const std::string& name, const Value& value)
{
    return Value({Value(name), value}, true);
}

std::vector<std::pair<std::string, Value>> fieldsIn(const Value& record)
{
    std::vector<std::pair<std::string, Value>> fields;
    if (record.isNone())
        return fields;
    const auto isPair = [](const Value& item) { return item.list() && item.list()->items.size() == 2; };
    if (!record.list() || !std::ranges::all_of(record.list()->items, isPair))
        throw InputError("expected pairs of a name and a value");
    for (const Value& item : record.list()->items)
        fields.emplace_back(item.list()->items[0].text(), item.list()->items[1]);
    return fields;
}

// From a file or an array.
SimplexSet simplicesIn(const Value& input, int dimension, const io::TableOptions& options)
{
    if (const auto* path = input.as<std::string>()) {
        io::LoadedSimplices loaded = io::readSimplices(*path, dimension, jobProgress(), options);
        tell(loaded.notes);
        return std::move(loaded.simplices);
    }
    const Shape shape = input.array().shape();
    try {
        SimplexSet simplices = io::simplicesOfArray(
            "simplices", {{shape.begin(), shape.end()}, realsIn(input, "a simplex")}, std::max(dimension, 0));
        simplices.validate();
        if (dimension != 0 && dimension != simplices.shape.dimension)
            throw InputError(fmt::format("the array has dimension {}, but `dim` says {}",
                                         simplices.shape.dimension, dimension),
                             "Leave `dim` out.");
        return simplices;
    } catch (const ParseError& error) {
        throw InputError(error.cause(), error.remedy());
    }
}

// Gives the input one more column, and returns its name.
std::string withColumn(SimplexSet& input, const std::string& name, const Value& values)
{
    const Shape shape = values.array().shape();
    const std::size_t rows = input.shape.vertices > 0   ? input.size()
                             : input.parameters.empty() ? values.array().size()
                                                        : input.parameters.begin()->second.size();
    if (shape != Shape{static_cast<std::int64_t>(rows)})
        throw InputError(
            fmt::format("{} has shape {}, but there are {} rows", quote(name), describe(shape), rows),
            "Give one number, or one for each row.");
    input.parameters[name] = realsIn(values, quote(name));
    return name;
}

class ArraySink : public RowTable {
public:
    void begin(const RowLayout& layout) override
    {
        shape = layout.components;
        shape.insert(shape.begin(), static_cast<std::int64_t>(layout.rows / layout.rowsForALabel()));
        shape.push_back(std::ssize(layout.columns));
        RowTable::begin(layout);
    }

    Shape shape;
};

Value expanded(const Flags& flags)
{
    taylor::Job job{.expansion = {.formula = {flags.text("formula", "mgf(u)")},
                                  .order = flags.whole("order"),
                                  .at = flags["at"].optional(&Value::reals).value_or(std::vector<double>()),
                                  .derivatives = flags["derivatives"].flag(),
                                  .precision = flags.precision(),
                                  .gradient = flags.text("gradient")},
                    .device = deviceIn(flags["device"]),
                    .threads = flags.whole("threads", settings().threads),
                    .sum = flags["sum"].flag(),
                    .shard = taylor::parseShard(flags.text("shard", "0/1"))};
    io::TableOptions table = flags.table();
    table.anyColumns = !flags["var"].isNone();
    SimplexSet input = flags["simplices"].isNone() && table.anyColumns
                           ? SimplexSet()
                           : simplicesIn(flags["simplices"], flags.whole("dim"), table);

    for (const auto& [name, value] : fieldsIn(flags["param"]))
        if (value.array().rank() == 0)
            job.expansion.parameters[name] = value.real();
        else
            withColumn(input, name, value);
    for (const auto& [name, value] : fieldsIn(flags["var"]))
        if (value.as<std::string>())
            job.expansion.variables.push_back({name, 0, value.text()});
        else if (value.array().rank() == 0)
            job.expansion.variables.push_back({name, value.real()});
        else
            job.expansion.variables.push_back({name, 0, withColumn(input, name, value)});
    if (const Value& group = flags["group"]; !group.isNone())
        job.group = group.as<std::string>() ? group.text() : withColumn(input, "_group", group);
    if (!flags["columns"].isNone())
        taylor::parseColumns(flags.text("columns"), job.columns);

    const auto rows = std::make_shared<ArraySink>();
    const taylor::Report report = taylor::run(job, input, devices(), *rows, jobProgress());
    tell(report.notes, report.warnings);
    return Array(HostArray(dtypeOf(rows->type()), rows->shape, {rows, const_cast<void*>(rows->data())}));
}

mesh::Mesh meshIn(const Value& input, const Flags& flags)
{
    if (const auto* path = input.as<std::string>()) {
        io::LoadedMesh loaded = io::readMesh(*path, flags.whole("dim"), jobProgress(), flags.table());
        tell(loaded.notes);
        return std::move(loaded.mesh);
    }
    SimplexSet simplices = simplicesIn(input, flags.whole("dim"), {});
    mesh::Mesh apart{simplices.shape, std::move(simplices.coordinates)};
    apart.cells.resize(apart.pointCount());
    std::iota(apart.cells.begin(), apart.cells.end(), 0);
    return apart;
}

// The text writes a whole real as it does a count.
Value valueOfJson(const nlohmann::ordered_json& json, bool isCount = false)
{
    if (json.is_string())
        return Value(json.get<std::string>());
    if (!json.is_structured())
        return isCount ? Array(json.get<std::int64_t>()) : Array(json.is_null() ? NAN : json.get<double>());
    Values items;
    for (const auto& [name, item] : json.items()) {
        const Value own = valueOfJson(item, json.contains("kind") && name != "overlap" && name != "measure");
        items.push_back(json.is_object() ? field(name, own) : own);
    }
    return json.is_object() ? Value(std::move(items), true) : Value(std::move(items)).array();
}

Value momentsRecord(const Flags& flags)
{
    const Value& input = flags["input"];
    const auto treatment = static_cast<mesh::Treatment>(flags["as"].choice({"auto", "solid", "surface"}));
    const auto overlaps = static_cast<mesh::Overlaps>(flags["overlaps"].choice({"union", "add"}));
    const taylor::MomentsJob job{flags.whole("order"), deviceIn(flags["device"]),
                                 flags.whole("threads", settings().threads), flags.precision()};
    const mesh::Body body =
        mesh::makeBody(meshIn(input, flags), treatment, input.as<std::string>() ? input.text() : "",
                       jobProgress(), overlaps);
    tell(body.notes, body.warnings);
    const taylor::Moments moments = taylor::momentsOf(body, job, devices(), jobProgress());
    tell({}, moments.report.warnings);
    return valueOfJson(nlohmann::ordered_json::parse(taylor::momentsAsJson(body, moments)));
}

Value arrayRead(const Flags& flags)
{
    const io::LoadedArray loaded =
        io::readArray(flags["path"].text(), jobProgress(), flags.table(), flags.text("name"));
    tell(loaded.notes);
    return Array(loaded.array);
}

Value matrixRead(const Flags& flags)
{
    io::TableOptions table = flags.table();
    table.triplets = flags["triplets"].optional(&Value::flag);
    const io::LoadedMatrix loaded = io::readMatrix(flags["path"].text(), jobProgress(), table);
    tell(loaded.notes);
    return Value(sparse::Operator::create(loaded.matrix));
}

Value simplicesRead(const Flags& flags)
{
    const SimplexSet set = simplicesIn(Value(flags["path"].text()), flags.whole("dim"), flags.table());
    return arrayOf(set.coordinates,
                   {static_cast<std::int64_t>(set.size()), set.shape.vertices, set.shape.dimension});
}

Value columnsRead(const Flags& flags)
{
    io::TableOptions table = flags.table();
    table.anyColumns = true;
    const SimplexSet set = simplicesIn(Value(flags["path"].text()), flags.whole("dim"), table);
    Values fields;
    for (const auto& [name, values] : set.parameters)
        fields.push_back(field(name, arrayOf(values, {std::ssize(values)})));
    for (const auto& [name, texts] : set.texts)
        fields.push_back(field(name, Value(Values(texts.begin(), texts.end()))));
    return Value(std::move(fields), true);
}

Value meshRead(const Flags& flags)
{
    const mesh::Mesh mesh = meshIn(Value(flags["path"].text()), flags);
    if (!mesh.curved.empty())
        tell({}, {"the mesh has curved cells, for which these simplices only stand in. moments() of the file "
                  "keeps the curves."});
    return array::Arrays{
        arrayOf(mesh.points, {static_cast<std::int64_t>(mesh.pointCount()), mesh.shape.dimension}),
        HostArray::of(std::vector<std::int64_t>(mesh.cells.begin(), mesh.cells.end()),
                      {static_cast<std::int64_t>(mesh.size()), mesh.shape.vertices})};
}

} // namespace

std::vector<Builtin> jobFunctions()
{
    const std::string common = R"(dim=0, precision="f64", device=None, threads=None)";
    return {job("expand(simplices, order, formula=None, at=None, param=None, var=None, gradient=None, "
                "derivatives=False, "
                "sum=False, group=None, columns=None, shard=None, " +
                    common,
                expanded),
            job(R"(moments(input, order=2, as|as_="auto", overlaps="union", )" + common, momentsRecord),
            job("read_array(path, name=None", arrayRead),
            job("read_matrix(path, triplets=None", matrixRead),
            job("read_simplices(path, dim=0", simplicesRead),
            job("read_columns(path, dim=0", columnsRead),
            job("read_mesh(path, dim=0", meshRead)};
}

} // namespace tessera::embed
