#include "ui/pages/taylor/taylor_inputs.h"

#include "core/io/table/csv_writer.h"
#include "ui/common/command_line.h"
#include "ui/common/number_text.h"
#include "ui/common/workspace.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonObject>

namespace tessera::ui {
namespace {

QString settingText(double x)
{
    return QString::fromStdString(io::formatNumber(x));
}

QString nameInSetting(const QString& item)
{
    return item.section(u'=', 0, 0).trimmed();
}

// From -reach to reach, or a power of ten times that if the value needs it.
Dial dialAround(const QString& name, double value, double reach)
{
    constexpr int notches = 100; // to either side
    if (const double size = std::fabs(value); size > reach || (size > 0 && size < reach / notches))
        reach *= std::pow(10, std::clamp(std::ceil(std::log10(size / reach)), -290.0, 300.0));
    return {name, name, -reach, reach, reach / notches, value, false, Dial::Typed::Free};
}

// No parameter can have these names.
const QString orderDial = QStringLiteral("the order");

QString pointDial(int axis)
{
    return QStringLiteral("u[%1]").arg(axis);
}

// A mesh may have numbers and texts under one name, which a table cannot.
std::string textColumnName(const SimplexSet& simplices, const std::string& name)
{
    return simplices.texts.contains(name) && simplices.parameters.contains(name) ? name + "_name" : name;
}

// Ends each line of a CSV table with the simplex's texts, by which rows can be grouped.
class TextColumnsAdded : public Output {
public:
    TextColumnsAdded(Output& output, const SimplexSet& simplices) : output_(output), simplices_(simplices) {}

    void write(std::string_view bytes) override
    {
        std::string text;
        for (const char c : bytes) {
            inQuotes_ ^= c == '"';
            if (c == '\n' && !inQuotes_) {
                for (const auto& [name, texts] : simplices_.texts)
                    if (name != "simplex") // which the labels are
                        text += "," +
                                io::csvCell(line_ == 0 ? textColumnName(simplices_, name) : texts[line_ - 1]);
                ++line_;
            }
            text += c;
        }
        output_.write(text);
    }

private:
    Output& output_;
    const SimplexSet& simplices_;
    std::size_t line_ = 0;
    bool inQuotes_ = false;
};

QString fileForCommand(const TaylorInputs& inputs, const SimplexSet& simplices)
{
    constexpr std::size_t mostNumbers = 200'000; // that can be written without a pause
    if (simplices.coordinates.size() + simplices.parameters.size() * simplices.size() > mostNumbers)
        throw InputError("no file holds these simplices", "Choose “Save simplices…”, and open that file.");
    return inputForCommand("simplices.csv", [&](const std::filesystem::path& path) {
        saveSimplexTable(simplices, inputs.moves, path);
    });
}

} // namespace

bool TaylorInputs::sameSource(const TaylorInputs& other) const
{
    return file == other.file && table == other.table && random == other.random &&
           dimension == other.dimension && reading == other.reading;
}

TaylorInputs TaylorInputs::withSource(const TaylorInputs& other) const
{
    TaylorInputs result = *this;
    std::tie(result.file, result.table, result.random, result.moves, result.dimension, result.reading,
             result.group) = std::tie(other.file, other.table, other.random, other.moves, other.dimension,
                                      other.reading, other.group);
    return result;
}

const std::vector<TaylorExample>& taylorExamples()
{
    static const QString triangles = ":/examples/triangles.csv";
    static const QString cube = ":/examples/tetrahedra.csv";
    static const std::vector<TaylorExample> examples = {
        {"Moments of triangles", {.file = triangles, .formula = "volume * mgf(u)"}},
        {"Cumulants", {.file = triangles, .formula = "log(mgf(u))", .derivatives = true}},
        {"A norm, away from zero", {.file = triangles, .formula = "volume * norm(u)", .at = "1, 1"}},
        {"Functions and parameters",
         {.file = triangles,
          .formula = "def wave(x):\n    return exp(sin(k * x))\n\ndensity * wave(dot(u, v[0]))",
          .order = 12,
          .parameters = "k=2"}},
        {"A vector: mass and its centre",
         {.file = triangles,
          .formula = "m = density * volume * mgf(u)\n[m, m * centroid[0], m * centroid[1]]",
          .order = 3}},
        {"Shape derivatives of the moments",
         {.file = triangles, .formula = "volume * mgf(u)", .order = 3, .gradient = "v"}},
        {"A cube from six tetrahedra",
         {.file = cube, .formula = "volume * mgf(u)", .order = 6, .derivatives = true, .sum = true}},
    };
    return examples;
}

io::LoadedSimplices loadSimplices(const TaylorInputs& inputs, const Progress& progress)
{
    if (const RandomBatch& random = inputs.random; random.count > 0) {
        constexpr std::size_t mostCoordinates = 120'000'000;
        const SimplexShape shape{random.vertices, random.dimension};
        shape.validate();
        if (random.count * shape.coordinates() > mostCoordinates)
            throw LimitError("so many random simplices would take more than 1 GB", "Ask for fewer.");
        // The generator's first numbers are small for a small seed.
        constexpr unsigned scatter = 2654435761U;
        return {randomSimplices(shape, random.count, static_cast<unsigned>(random.seed) * scatter), {}};
    }
    const std::string name = inputs.file.toStdString();
    const io::TableOptions options = inputs.reading.options();
    if (!inputs.table.isEmpty()) // whose name may end as that of another format does
        return io::parseSimplices(inputs.file.contains('.') ? name + " (text)" : name,
                                  inputs.table.toStdString(), inputs.dimension, progress, options);
    if (QFile resource(inputs.file); inputs.file.startsWith(":/") && resource.open(QIODevice::ReadOnly))
        return io::parseSimplices(name, resource.readAll().toStdString(), inputs.dimension, progress);
    return io::readSimplices(name, inputs.dimension, progress, options);
}

void applyMoves(const Moves& moves, SimplexSet& simplices, std::size_t first)
{
    for (const auto& [index, coordinates] : moves)
        if (index >= first && index - first < simplices.size() &&
            coordinates.size() == simplices.shape.coordinates())
            std::ranges::copy(coordinates, &simplices.coordinates[(index - first) * coordinates.size()]);
}

void saveSimplexTable(SimplexSet simplices, const Moves& moves, const std::filesystem::path& path,
                      const Progress& progress)
{
    constexpr std::size_t rowsAtOnce = 4096;
    applyMoves(moves, simplices);
    RowLayout layout{
        "simplex", {}, simplices.size(), Type::F64, [&](std::size_t row) { return simplices.label(row); }};
    for (int vertex = 0; vertex < simplices.shape.vertices; ++vertex)
        for (int axis = 0; axis < simplices.shape.dimension; ++axis)
            layout.columns.push_back("v" + std::to_string(vertex) + "_" + std::to_string(axis));
    for (const auto& parameter : simplices.parameters)
        layout.columns.push_back(parameter.first);
    AtomicFile file(path);
    TextColumnsAdded output(file, simplices);
    io::CsvWriter writer(output);
    writer.begin(layout);
    const std::size_t each = simplices.shape.coordinates();
    for (std::size_t first = 0; first < layout.rows; first += rowsAtOnce) {
        progress.report(static_cast<double>(first) / static_cast<double>(layout.rows));
        const std::size_t end = std::min(layout.rows, first + rowsAtOnce);
        std::vector<double> values;
        for (std::size_t row = first; row < end; ++row) {
            std::copy_n(&simplices.coordinates[row * each], each, std::back_inserter(values));
            for (const auto& parameter : simplices.parameters)
                values.push_back(parameter.second[row]);
        }
        writer.write(values.data(), end - first);
    }
    file.commit();
}

QStringList parameterNames(const QString& parameters)
{
    QStringList names;
    for (const QString& item : itemsBetweenCommas(parameters))
        if (item.contains(u'='))
            names.append(nameInSetting(item));
    return names;
}

taylor::Job jobOf(const TaylorInputs& inputs)
{
    taylor::Job job{.expansion = {.formula = {inputs.formula.toStdString()},
                                  .order = inputs.order,
                                  .at = numbersFrom(inputs.at),
                                  .derivatives = inputs.derivatives,
                                  .precision = inputs.precision,
                                  .adjustable = true,
                                  .gradient = inputs.gradient.toStdString()},
                    .device = inputs.device.toStdString(),
                    .sum = inputs.sum,
                    .group = inputs.group.toStdString()};
    for (const QString& item : itemsBetweenCommas(inputs.parameters)) {
        if (!item.contains(u'='))
            throw InputError(quote(item.toStdString()) + " is not of the form name=value",
                             "Write a parameter as in a=2.5 or a=1/3.");
        job.expansion.parameters[nameInSetting(item).toStdString()] = numberFrom(item.section(u'=', 1));
    }
    return job;
}

std::vector<Dial> dialsOf(const TaylorInputs& inputs, int dimension)
{
    constexpr int usualOrders = 20;
    constexpr std::size_t mostDials = 64;
    taylor::Expansion expansion = jobOf(inputs).expansion;
    expansion.at.resize(dimension);
    std::vector<Dial> dials{{orderDial, QObject::tr("Order"), 0, 1.0 * std::max(usualOrders, inputs.order), 1,
                             1.0 * inputs.order}};
    for (int axis = 0; axis < dimension; ++axis)
        dials.push_back(dialAround(pointDial(axis), expansion.at[axis], 2));
    for (const auto& [name, value] : expansion.parameters)
        if (dials.size() < mostDials)
            dials.push_back(dialAround(QString::fromStdString(name), value, 5));
    return dials;
}

void turnDial(TaylorInputs& inputs, int dimension, const QString& name, double value)
{
    if (name == orderDial) {
        inputs.order = qRound(value);
        return;
    }
    jobOf(inputs); // throws for what is half typed
    // The other items stay as they were typed, so 2*pi does not become its digits.
    if (name.endsWith(']')) {
        QStringList items = itemsBetweenCommas(inputs.at).mid(0, dimension);
        while (items.size() < dimension)
            items.append("0");
        for (int axis = 0; axis < dimension; ++axis)
            if (name == pointDial(axis))
                items[axis] = settingText(value);
        inputs.at = items.join(", ");
    } else {
        QStringList items = itemsBetweenCommas(inputs.parameters);
        for (QString& item : items)
            if (nameInSetting(item) == name)
                item = name + "=" + settingText(value);
        inputs.parameters = items.join(", ");
    }
}

QJsonObject toJson(const Moves& moves)
{
    QJsonObject state;
    for (const auto& [index, coordinates] : moves)
        state[QString::number(index)] = QJsonArray::fromVariantList({coordinates.begin(), coordinates.end()});
    return state;
}

Moves movesFrom(const QJsonObject& state)
{
    Moves moves;
    for (const QString& key : state.keys()) {
        bool usable = false;
        const std::size_t index = key.toULongLong(&usable);
        std::vector<double> coordinates;
        for (const auto& x : state[key].toArray()) {
            usable &= x.isDouble();
            coordinates.push_back(x.toDouble());
        }
        if (usable && !coordinates.empty())
            moves[index] = std::move(coordinates);
    }
    return moves;
}

QJsonObject toJson(const TaylorInputs& inputs, const QDir& folder)
{
    QJsonObject state{{"file", inputs.fromFile() ? pathToStore(folder, inputs.file) : inputs.file},
                      {"dimension", inputs.dimension},
                      {"formula", inputs.formula},
                      {"order", inputs.order},
                      {"at", inputs.at},
                      {"parameters", inputs.parameters},
                      {"derivatives", inputs.derivatives},
                      {"sum", inputs.sum},
                      {"device", inputs.device},
                      {"precision", inputs.precision == Type::F32 ? "f32" : "f64"}};
    if (!inputs.group.isEmpty())
        state["group"] = inputs.group;
    if (!inputs.gradient.isEmpty())
        state["gradient"] = inputs.gradient;
    if (!inputs.reading.isEmpty())
        state["reading"] = inputs.reading.toJson();
    if (!inputs.table.isEmpty())
        state["table"] = inputs.table;
    if (const RandomBatch& random = inputs.random; random.count > 0)
        state["random"] = QJsonObject{{"count", random.count},
                                      {"vertices", random.vertices},
                                      {"dimension", random.dimension},
                                      {"seed", random.seed}};
    if (!inputs.moves.empty())
        state["moves"] = toJson(inputs.moves);
    return state;
}

TaylorInputs taylorInputsFrom(const QJsonObject& state, const QDir& folder)
{
    const TaylorInputs& usual = taylorExamples().front().inputs;
    const QJsonObject random = state["random"].toObject();
    TaylorInputs inputs{.file = state["file"].toString(usual.file),
                        .table = state["table"].toString(),
                        .random = {std::clamp(random["count"].toInt(), 0, RandomBatch::most),
                                   random["vertices"].toInt(3), random["dimension"].toInt(2),
                                   random["seed"].toInt(1)},
                        .moves = movesFrom(state["moves"].toObject()),
                        .dimension = state["dimension"].toInt(),
                        .reading = TableReading::fromJson(state["reading"]),
                        .formula = state["formula"].toString(usual.formula),
                        .order = state["order"].toInt(usual.order),
                        .at = state["at"].toString(),
                        .parameters = state["parameters"].toString(),
                        .derivatives = state["derivatives"].toBool(),
                        .sum = state["sum"].toBool(),
                        .group = state["sum"].toBool() ? QString() : state["group"].toString(),
                        .gradient = state["gradient"].toString(),
                        .device = state["device"].toString(usual.device),
                        .precision = state["precision"] == "f32" ? Type::F32 : Type::F64};
    inputs.file = inputs.fromFile() ? storedPath(folder, inputs.file) : QFileInfo(inputs.file).fileName();
    return inputs;
}

QStringList taylorCommand(const TaylorInputs& inputs, const SimplexSet& simplices)
{
    const taylor::Expansion expansion = jobOf(inputs).expansion;
    const bool onDisk = inputs.fromFile() && !inputs.file.startsWith(":/") && inputs.moves.empty();
    QStringList words{"tessera",
                      "taylor",
                      onDisk ? QFileInfo(inputs.file).absoluteFilePath() : fileForCommand(inputs, simplices),
                      "--order",
                      QString::number(inputs.order),
                      "--formula",
                      inputs.formula};
    QStringList point;
    for (const double x : expansion.at)
        point.append(settingText(x));
    if (!point.isEmpty())
        words << "--at" << point.join(',');
    for (const auto& [name, value] : expansion.parameters)
        words << "--param" << QString::fromStdString(name) + "=" + settingText(value);
    if (inputs.derivatives)
        words << "--derivatives";
    if (inputs.sum)
        words << "--sum";
    if (const std::string group = inputs.group.toStdString(); !group.empty())
        words << "--group" << QString::fromStdString(onDisk ? group : textColumnName(simplices, group));
    if (!inputs.gradient.isEmpty())
        words << "--gradient" << inputs.gradient;
    if (onDisk)
        words << inputs.reading.words();
    if (onDisk && inputs.dimension != 0)
        words << "--dim" << QString::number(inputs.dimension);
    return words + deviceWords(inputs.device, inputs.precision);
}

} // namespace tessera::ui
