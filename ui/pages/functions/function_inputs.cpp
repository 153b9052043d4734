#include "ui/pages/functions/function_inputs.h"

#include "core/taylor/graphs.h"
#include "ui/common/command_line.h"
#include "ui/common/workspace.h"

#include <QJsonArray>

namespace tessera::ui {

QStringList functionViewNames()
{
    return {"graph", "error", "complex", "surface", "contours"};
}

std::map<std::string, double> FunctionInputs::valuesOf(const std::vector<std::string>& letters) const
{
    std::map<std::string, double> all;
    for (const std::string& letter : letters)
        all[letter] = values.contains(letter) ? values.at(letter) : 1;
    return all;
}

// The point's dials have names that no letter can have.
std::vector<Dial> FunctionInputs::dials(const std::vector<std::string>& letters, bool inThePlane) const
{
    const auto open = [](const QString& name, const QString& label, double reach, double value) {
        Dial dial{.name = name,
                  .label = label,
                  .low = -reach,
                  .high = reach,
                  .step = 0.05,
                  .typed = Dial::Typed::Free};
        dial.setWidening(value);
        return dial;
    };
    const int highest = inThePlane ? taylor::Graphs::highestOrderInThePlane : taylor::Graphs::highestOrder;
    std::vector<Dial> all{
        {"order", QObject::tr("Order"), 0, 1.0 * highest, 1, 1.0 * std::min(order, highest)},
        open("point", QObject::tr("Point x₀"), inThePlane ? 3 : 6, point.x())};
    if (inThePlane)
        all.push_back(open("point-y", QObject::tr("Point y₀"), 3, point.y()));
    const std::map<std::string, double> known = valuesOf(letters);
    for (const std::string& letter : letters)
        all.push_back(
            open(QString::fromStdString(letter), QString::fromStdString(letter), 5, known.at(letter)));
    return all;
}

void FunctionInputs::turn(const QString& dial, double value)
{
    if (dial == "order")
        order = static_cast<int>(value);
    else if (dial == "point")
        point.setX(value);
    else if (dial == "point-y")
        point.setY(value);
    else
        values[dial.toStdString()] = value;
}

FunctionInputs FunctionInputs::fromJson(const QJsonObject& state)
{
    FunctionInputs inputs;
    inputs.text = state["text"].toString(inputs.text);
    inputs.point = {storedNumber(state["point"][0], -1e300, 1e300, 0),
                    storedNumber(state["point"][1], -1e300, 1e300, 0)};
    inputs.order = std::clamp(state["order"].toInt(inputs.order), 0, taylor::Graphs::highestOrder);
    const QJsonObject sliders = state["sliders"].toObject();
    for (const QString& name : sliders.keys())
        inputs.values[name.toStdString()] = storedNumber(sliders[name], -1e300, 1e300, 1);
    inputs.view = storedChoice(state["view"], functionViewNames(), inputs.view);
    inputs.chosen = std::max(0, state["chosen"].toInt());
    inputs.series = state["series"].toBool(true);
    inputs.lowerOrders = state["lowerOrders"].toBool(true);
    return inputs;
}

QJsonObject FunctionInputs::toJson() const
{
    QJsonObject sliders;
    for (const auto& [name, value] : values)
        sliders[QString::fromStdString(name)] = value;
    return {{"text", text},
            {"point", QJsonArray{point.x(), point.y()}},
            {"order", order},
            {"sliders", sliders},
            {"view", functionViewNames()[static_cast<int>(view)]},
            {"chosen", chosen},
            {"series", series},
            {"lowerOrders", lowerOrders}};
}

QStringList FunctionInputs::command() const
{
    const taylor::FunctionList list(text.toStdString());
    const bool inThePlane = list.hasTwoVariables() || view >= FunctionView::Surface;
    const QString place =
        inThePlane ? "[" + exactText(point.x()) + ", " + exactText(point.y()) + "]" : exactText(point.x());
    const int reached = inThePlane ? std::min(order, taylor::Graphs::highestOrderInThePlane) : order;
    const std::string script =
        list.script(std::min<std::size_t>(chosen, list.functions().size() - 1), inThePlane,
                    QStringLiteral("taylor(function, %1, %2)").arg(place).arg(reached).toStdString());
    return evalWords(QString::fromStdString(script), {}, valuesOf(list.parameters()));
}

const std::vector<FunctionExample>& functionExamples()
{
    using enum FunctionView;
    static const std::vector<FunctionExample> examples{
        {QObject::tr("The sine and its partial sums"), {}},
        {QObject::tr("A logarithm converges only so far"), {.text = "log(1 + x)", .order = 8}},
        {QObject::tr("Poles off the real line"), {.text = "1 / (1 + x^2)", .order = 12, .view = Complex}},
        {QObject::tr("Two functions, with sliders"),
         {.text = "f(x) = a * cos(k * x)\ng(x) = f(x) * exp(-x^2 / 8)",
          .order = 6,
          .values = {{"a", 2}, {"k", 1.5}}}},
        {QObject::tr("The error of each order"), {.text = "exp(x)", .order = 6, .view = Error}},
        {QObject::tr("A surface"), {.text = "cos(x) * cos(y)", .order = 2, .view = Surface}},
        {QObject::tr("Contours"),
         {.text = "sin(x) + cos(y) + x * y / 4", .point = {0.5, 0.5}, .order = 3, .view = Contours}}};
    return examples;
}

} // namespace tessera::ui
