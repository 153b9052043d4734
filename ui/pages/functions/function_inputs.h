#pragma once

#include "ui/common/dial.h"

#include <QJsonObject>
#include <QPointF>
#include <QStringList>

#include <map>

namespace tessera::ui {

enum class FunctionView { Graph, Error, Complex, Surface, Contours };

/// What --view takes, in the order of FunctionView.
QStringList functionViewNames();

/// What the Functions page's controls say.
struct FunctionInputs {
    QString text = QStringLiteral("sin(x)");
    QPointF point{};
    int order = 5;
    std::map<std::string, double> values{}; // of the letters whose sliders have been moved
    FunctionView view = FunctionView::Graph;
    int chosen = 0; // the function, in a view that shows one
    bool series = true;
    bool lowerOrders = true;

    /// A letter is 1 until it is set.
    std::map<std::string, double> valuesOf(const std::vector<std::string>& letters) const;

    /// For the order, the point and each letter.
    std::vector<Dial> dials(const std::vector<std::string>& letters, bool inThePlane) const;
    void turn(const QString& dial, double value);

    static FunctionInputs fromJson(const QJsonObject& state);
    QJsonObject toJson() const;

    /// The words of the `tessera eval` that gives the chosen function's coefficients. Throws tessera::Error.
    QStringList command() const;
};

struct FunctionExample {
    QString name;
    FunctionInputs inputs;
};

const std::vector<FunctionExample>& functionExamples();

} // namespace tessera::ui
