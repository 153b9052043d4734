#include "ui/plots/plot_styles.h"

#include <QJsonArray>

namespace tessera::ui {
namespace {

void setUnlessEmpty(QJsonObject& object, const QString& name, const QJsonObject& members)
{
    if (members.isEmpty())
        object.remove(name);
    else
        object[name] = members;
}

} // namespace

void PlotStyles::setStyle(const QString& subject, const PlotStyle& style)
{
    setUnlessEmpty(styles_, subject, style.toJson());
    emit changed();
}

void PlotStyles::setPinned(const QString& subject, const QJsonObject& pin)
{
    setUnlessEmpty(pins_, subject, pin);
    emit changed();
}

QList<double> PlotStyles::zoomOf(const QString& subject, const QRectF& bounds) const
{
    QList<double> numbers;
    if (zooms_[subject]["of"] == QJsonArray{bounds.left(), bounds.right()})
        for (const QJsonValue number : zooms_[subject]["view"].toArray())
            numbers.append(number.toDouble());
    return numbers;
}

void PlotStyles::setZoom(const QString& subject, const QRectF& bounds, const QList<double>& numbers)
{
    QJsonArray view;
    for (const double number : numbers)
        view.append(number);
    setUnlessEmpty(zooms_, subject,
                   numbers.isEmpty()
                       ? QJsonObject()
                       : QJsonObject{{"of", QJsonArray{bounds.left(), bounds.right()}}, {"view", view}});
}

void PlotStyles::clearStyles()
{
    zooms_ = {};
    if (!std::exchange(styles_, {}).isEmpty())
        emit changed();
}

void PlotStyles::addTo(QJsonObject& state, bool withZooms) const
{
    setUnlessEmpty(state, "styles", styles_);
    setUnlessEmpty(state, "pins", pins_);
    if (withZooms)
        setUnlessEmpty(state, "zooms", zooms_);
}

void PlotStyles::restore(const QJsonObject& state)
{
    const QJsonObject styles = state["styles"].toObject();
    const QJsonObject pins = state["pins"].toObject();
    holding_ = false;
    zooms_ = state["zooms"].toObject(zooms_);
    if (styles == styles_ && pins == pins_)
        return;
    styles_ = styles;
    pins_ = pins;
    emit changed();
}

} // namespace tessera::ui
