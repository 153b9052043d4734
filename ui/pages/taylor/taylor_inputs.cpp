#include "ui/pages/taylor/taylor_inputs.h"

#include "core/io/table/csv_writer.h"
#include "core/taylor/settings_text.h"
#include "ui/common/command_line.h"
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

// From -reach to reach, or a power of ten times that if the value needs it.
Dial dialAround(const QString& name, double value, double reach)
{
    constexpr int notches = 100; // to either side
    if (const double size = std::fabs(value); size > reach || (size > 0 && size < reach / notches))
        reach *= std::pow(10, std::clamp(std::ceil(std::log10(size / reach)), -290.0, 300.0));
    return {name, name, -reach, reach, reach / notches, value};
}

// No parameter can have these names.
const QString orderDial = QStringLiteral("the order");

QString pointDial(int axis)
{
    return QStringLiteral("u[%1]").arg(axis);
}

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
           dimension == other.dimension;
}

TaylorInputs TaylorInputs::withSource(const TaylorInputs& other) const
{
    TaylorInputs result = *this;
    std::tie(result.file, result.table, result.random, result.moves, result.dimension) =
        std::tie(other.file, other.table, other.random, other.moves, other.dimension);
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
    if (!inputs.table.isEmpty()) // whose name may end as that of another format does
        return io::parseSimplices(inputs.file.contains('.') ? name + " (text)" : name,
                                  inputs.table.toStdString(), inputs.dimension, progress);
    if (QFile resource(inputs.file); inputs.file.startsWith(":/") && resource.open(QIODevice::ReadOnly))
        return io::parseSimplices(name, resource.readAll().toStdString(), inputs.dimension, progress);
    return io::readSimplices(name, inputs.dimension, progress);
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
    io::CsvWriter writer(file);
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

taylor::Job jobOf(const TaylorInputs& inputs)
{
    taylor::Job job{.expansion = {.formula = {inputs.formula.toStdString()},
                                  .order = inputs.order,
                                  .derivatives = inputs.derivatives,
                                  .precision = inputs.precision,
                                  .adjustable = true,
                                  .scalar = true},
                    .device = inputs.device.toStdString(),
                    .sum = inputs.sum};
    if (!inputs.at.trimmed().isEmpty())
        job.expansion.at = taylor::parsePoint(inputs.at.toStdString());
    if (!inputs.parameters.trimmed().isEmpty())
        taylor::parseParameters(inputs.parameters.toStdString(), job.expansion.parameters);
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
    taylor::Expansion expansion = jobOf(inputs).expansion;
    QStringList items;
    if (name.endsWith(']')) {
        expansion.at.resize(dimension);
        for (int axis = 0; axis < dimension; ++axis)
            items.append(settingText(name == pointDial(axis) ? value : expansion.at[axis]));
        inputs.at = items.join(", ");
    } else {
        expansion.parameters[name.toStdString()] = value;
        for (const auto& [each, x] : expansion.parameters)
            items.append(QString::fromStdString(each) + "=" + settingText(x));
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
                        .formula = state["formula"].toString(usual.formula),
                        .order = state["order"].toInt(usual.order),
                        .at = state["at"].toString(),
                        .parameters = state["parameters"].toString(),
                        .derivatives = state["derivatives"].toBool(),
                        .sum = state["sum"].toBool(),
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
    if (onDisk && inputs.dimension != 0)
        words << "--dim" << QString::number(inputs.dimension);
    return words + deviceWords(inputs.device, inputs.precision);
}

} // namespace tessera::ui
