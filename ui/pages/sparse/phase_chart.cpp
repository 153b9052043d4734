#include "ui/pages/sparse/phase_chart.h"

#include "core/base/files.h"
#include "ui/common/plot_data.h"
#include "ui/pages/sparse/sparse_plots.h"

#include <QPainter>

namespace tessera::ui {
namespace {

QString phaseChartTitle()
{
    return QFrame::tr("Time of each phase; bars compare within a column");
}

QString threeDigitTime(double seconds)
{
    const auto [factor, unit] = seconds >= 0.9995      ? std::pair(1.0, " s")
                                : seconds >= 0.9995e-3 ? std::pair(1e3, " ms")
                                                       : std::pair(1e6, " µs");
    const double value = factor * seconds;
    return QString::number(value, 'f', value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + unit;
}

void paintPhases(QPainter& painter, const QRectF& area, const Comparison& comparison, const QFont& plain,
                 const QColor& ink)
{
    constexpr double padding = 14;
    const std::vector<MethodTimes>& methods = comparison.methods;
    const QFontMetricsF metrics(plain);
    const double line = metrics.lineSpacing() + 2;
    const auto write = [&](QPointF corner, const QString& text, double opacity = 1) {
        painter.setPen(QColor::fromRgbF(ink.redF(), ink.greenF(), ink.blueF(), opacity));
        painter.drawText(corner + QPointF(0, metrics.ascent()), text);
    };
    QFont bold = plain;
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(ink);
    painter.drawText(area.adjusted(0, 8, 0, 0), Qt::AlignHCenter, phaseChartTitle());
    painter.setFont(plain);

    double namesWidth = 0;
    for (const MethodTimes& one : methods)
        namesWidth = std::max(namesWidth, metrics.horizontalAdvance(one.method) + 2 * padding);
    const auto longest = [&](double sparse::Phases::*phase) {
        double most = 0;
        for (const MethodTimes& one : methods)
            most = std::max(most, one.phases.*phase);
        return most;
    };
    auto phases = comparedPhases();
    std::erase_if(phases, [&](const auto& phase) { return longest(phase.second) == 0; });

    const QRectF body = area.adjusted(padding, 4 * line, -padding, -padding);
    const double errorWidth = metrics.horizontalAdvance(QStringLiteral("0.0e-000"));
    const double width = (body.width() - namesWidth - errorWidth) / std::max<double>(std::ssize(phases), 1);
    const double height = std::min(3.4 * line, body.height() / std::max<double>(std::ssize(methods), 1));
    const auto cornerOf = [&](std::size_t row, std::size_t column) {
        return body.topLeft() + QPointF(namesWidth + column * width, row * height + (height - 2 * line) / 2);
    };
    for (std::size_t column = 0; column <= phases.size(); ++column)
        write({cornerOf(0, column).x(), body.top() - 1.3 * line},
              column < phases.size() ? phases[column].first : QFrame::tr("Error"));
    for (std::size_t row = 0; row < methods.size(); ++row) {
        painter.setPen(QColor(ink.red(), ink.green(), ink.blue(), 40));
        painter.drawLine(QLineF(body.topLeft(), body.topRight()).translated(0, row * height));
        const QPointF start(body.left(), cornerOf(row, 0).y());
        write(start, methods[row].method);
        write(start + QPointF(0, line), QFrame::tr("on %1").arg(methods[row].device), 0.6);
        for (std::size_t column = 0; column < phases.size(); ++column) {
            const double seconds = methods[row].phases.*phases[column].second;
            const QPointF corner = cornerOf(row, column);
            write(corner, seconds > 0 ? threeDigitTime(seconds) : QStringLiteral("–"), seconds > 0 ? 1 : 0.6);
            const double length = (width - padding) * seconds / longest(phases[column].second);
            if (seconds > 0)
                painter.fillRect(
                    QRectF(corner + QPointF(0, line + 2), QSizeF(std::max(length, 1.5), line - 6)),
                    seriesColour(0));
        }
        write(cornerOf(row, phases.size()), QString::number(methods[row].backwardError, 'g', 2));
    }
}

} // namespace

PhaseChart::PhaseChart()
{
    setFrameShape(StyledPanel);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setAccessibleName(phaseChartTitle());
}

void PhaseChart::setComparison(const Comparison& comparison)
{
    comparison_ = comparison;
    setAccessibleDescription(QString::fromStdString(csvOf(comparison)));
    update();
}

void PhaseChart::paintEvent(QPaintEvent* event)
{
    QFrame::paintEvent(event);
    QPainter painter(this);
    paintPhases(painter, contentsRect(), comparison_, font(), palette().color(QPalette::Text));
}

Figure PhaseChart::figure() const
{
    return {phaseChartTitle(),
            [comparison = comparison_, plain = font()](QPainter& painter, const QRectF& area) {
                paintPhases(painter, area, comparison, plain, Qt::black);
            },
            [text = csvOf(comparison_)](const std::filesystem::path& path, const Progress&) {
                writeFile(path, text);
            }};
}

} // namespace tessera::ui
