#include "ui/pages/body/body_state.h"

#include "core/base/limits.h"
#include "ui/common/colour_map.h"
#include "ui/common/command_line.h"
#include "ui/common/workspace.h"

namespace tessera::ui {
namespace {

// In the order of mesh::Treatment.
QStringList treatmentNames()
{
    return {"auto", "solid", "surface"};
}

QString bodyFileFor(const BodySource& source, const BodyResult* shown)
{
    constexpr std::size_t mostSimplices = 30'000; // more would keep the window waiting
    if (!source.file.isEmpty())
        return QFileInfo(source.file).absoluteFilePath();
    if (!shown || shown->loaded->source != source)
        throw InputError("the example has not been made yet", "Wait for it.");
    const std::size_t count = shown->loaded->mesh().size();
    if (count > mostSimplices)
        throw InputError("so large an example needs a file of its own",
                         "Export its table as .vtk, and open that.");
    return inputForCommand("body.csv", [&](const std::filesystem::path& path) {
        AtomicFile file(path);
        writeSimplices({shown->loaded, shown->settings}, 0, count, file, {});
        file.commit();
    });
}

} // namespace

QJsonObject toJson(const BodyInputs& inputs, const QDir& folder)
{
    const auto& [source, settings, display, picked] = inputs;
    QJsonObject state{{"dimension", source.dimension},
                      {"as", treatmentNames().at(static_cast<int>(source.treatment))},
                      {"order", settings.order},
                      {"device", settings.device},
                      {"precision", settings.precision == Type::F32 ? "f32" : "f64"},
                      {"formula", settings.formula},
                      {"coefficient", settings.coefficient},
                      {"colours", colourMaps().at(display.colourMap).name},
                      {"edges", display.edges},
                      {"axes", display.axes},
                      {"ellipsoid", display.ellipsoid},
                      {"faults", display.faults},
                      {"cutAxis", display.cut.axis},
                      {"cutKeepsHigh", display.cut.keepsHigh},
                      {"cutPosition", display.cut.position}};
    if (source.file.isEmpty())
        state["example"] = source.example;
    else
        state["file"] = pathToStore(folder, source.file);
    if (source.overlaps == mesh::Overlaps::Add)
        state["overlaps"] = "add";
    if (!display.creases)
        state["creases"] = false;
    if (!display.shadow)
        state["shadow"] = false;
    if (!source.reading.isEmpty())
        state["reading"] = source.reading.toJson();
    if (!settings.field.isEmpty())
        state["field"] = settings.field;
    if (const auto& orbit = display.orbit)
        state["orbit"] = QJsonObject{{"yaw", orbit->yaw},
                                     {"pitch", orbit->pitch},
                                     {"zoom", orbit->zoom},
                                     {"panX", orbit->pan.x()},
                                     {"panY", orbit->pan.y()}};
    if (picked)
        state["picked"] = qint64{*picked};
    return state;
}

BodyInputs bodyInputsFrom(const QJsonObject& state, const QDir& folder)
{
    const auto take = []<class Number>(const QJsonValue& value, Number& number, double low, double high) {
        if (value.isDouble() && value.toDouble() >= low && value.toDouble() <= high)
            number = static_cast<Number>(value.toDouble());
    };
    BodyInputs inputs;
    auto& [source, settings, display, picked] = inputs;
    source.file = storedPath(folder, state["file"]);
    take(state["example"], source.example, 0, static_cast<double>(bodyExamples().size() - 1));
    take(state["dimension"], source.dimension, 0, limits::dimension);
    source.treatment = storedChoice(state["as"], treatmentNames(), source.treatment);
    source.overlaps = state["overlaps"] == "add" ? mesh::Overlaps::Add : mesh::Overlaps::Union;
    source.reading = TableReading::fromJson(state["reading"]);

    take(state["order"], settings.order, 0, limits::order);
    settings.device = state["device"].toString(settings.device);
    settings.precision = state["precision"].toString() == "f32" ? Type::F32 : Type::F64;
    settings.formula = state["formula"].toString(settings.formula);
    take(state["coefficient"], settings.coefficient, -1, limits::coefficients);
    settings.field = settings.coefficient < 0 ? state["field"].toString() : QString();

    const auto map = std::ranges::find(colourMaps(), state["colours"].toString(), &ColourMap::name);
    display.colourMap = map == colourMaps().end() ? 0 : static_cast<int>(map - colourMaps().begin());
    for (const auto& [name, flag] : {std::pair{"edges", &display.edges},
                                     {"axes", &display.axes},
                                     {"ellipsoid", &display.ellipsoid},
                                     {"faults", &display.faults},
                                     {"creases", &display.creases},
                                     {"shadow", &display.shadow},
                                     {"cutKeepsHigh", &display.cut.keepsHigh}})
        *flag = state[name].toBool(*flag);
    take(state["cutAxis"], display.cut.axis, -1, 2);
    take(state["cutPosition"], display.cut.position, 0, 1);
    if (const QJsonValue saved = state["orbit"]; saved.isObject()) {
        Orbit& orbit = display.orbit.emplace();
        take(saved["yaw"], orbit.yaw, -180, 180);
        take(saved["pitch"], orbit.pitch, -90, 90);
        take(saved["zoom"], orbit.zoom, 0.1, 1000);
        take(saved["panX"], orbit.pan.rx(), -1e4, 1e4);
        take(saved["panY"], orbit.pan.ry(), -1e4, 1e4);
    }
    if (const int simplex = state["picked"].toInt(-1); simplex >= 0)
        picked = simplex;
    return inputs;
}

QStringList momentsCommand(const BodyInputs& inputs, const BodyResult* shown)
{
    const BodySource& source = inputs.source;
    QStringList words{"tessera", "moments", bodyFileFor(source, shown), "--order",
                      QString::number(inputs.settings.order)};
    if (source.treatment != mesh::Treatment::Automatic)
        words << "--as" << treatmentNames().at(static_cast<int>(source.treatment));
    if (source.overlaps == mesh::Overlaps::Add)
        words << "--overlaps"
              << "add";
    if (source.dimension > 0)
        words << "--dim" << QString::number(source.dimension);
    return words + source.reading.words() + deviceWords(inputs.settings.device, inputs.settings.precision);
}

} // namespace tessera::ui
