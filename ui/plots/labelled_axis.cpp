#include "ui/plots/labelled_axis.h"

#include <QChart>

namespace tessera::ui {

LabelledAxis::LabelledAxis(QChart& chart, QValueAxis& plain) : plain_(plain)
{
    setLabelsPosition(AxisLabelsPositionOnValue);
    setTruncateLabels(false);
    chart.addAxis(this, plain.alignment());
}

void LabelledAxis::showPowers(const QString& title, double low, double high, double count)
{
    standIn(title, low, high, logTicksBetween(low, high, count));
    setGridLineVisible(true);
}

void LabelledAxis::showNames(const QString& title, double low, double high, const QStringList& names)
{
    std::vector<Tick> ticks;
    for (int k = 0; k < names.size(); ++k)
        if (k >= low && k <= high)
            ticks.push_back({static_cast<double>(k),
                             "<center>" + names[k].toHtmlEscaped().replace(u'\n', "<br>") + "</center>"});
    standIn(title, low, high, ticks);
    setGridLineVisible(false);
}

void LabelledAxis::standAside()
{
    hide();
    plain_.show();
}

void LabelledAxis::standIn(const QString& title, double low, double high, const std::vector<Tick>& ticks)
{
    for (const QStringList old = categoriesLabels(); const QString& label : old)
        remove(label);
    setStartValue(low - (high - low));
    for (const Tick& tick : ticks)
        append(tick.label, tick.value);
    setRange(low, high);
    setTitleText(title.toHtmlEscaped());
    setTitleFont(plain_.titleFont());
    setTitleBrush(plain_.titleBrush());
    setLabelsFont(plain_.labelsFont());
    setLabelsBrush(plain_.labelsBrush());
    setLinePen(plain_.linePen());
    setGridLinePen(plain_.gridLinePen());
    plain_.hide();
    show();
}

} // namespace tessera::ui
