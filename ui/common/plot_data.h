#pragma once

#include "core/base/progress.h"
#include "ui/common/raster.h"

#include <QList>
#include <QPointF>
#include <QRectF>
#include <QString>

#include <functional>
#include <optional>
#include <vector>

namespace tessera::ui {

struct PlotSeries {
    /// Dots are small markers, of which there may be millions.
    enum class Style { Line, DashedLine, Circles, Squares, Dots, Bars };

    QString name;
    Style style = Style::Line;
    QList<QPointF> points{}; // a line's go by rising x; one that is not finite is left out
    std::function<QString(qsizetype index)> describe{}; // what hovering says; the coordinates if absent
    double barWidth = 0;
    QList<std::pair<double, double>> spans{}; // low and high y at each point: a line's band, or a bar's ends
    std::optional<std::size_t> colour{};      // in place of the series' position
    std::optional<Qt::PenStyle> pen{};        // in place of a line's style

    bool isLine() const { return style == Style::Line || style == Style::DashedLine; }
};

/// What a plot shows. All text is plain text.
struct PlotData {
    QString title;
    QString xTitle;
    QString yTitle;
    std::vector<PlotSeries> series{};
    std::optional<Raster> raster{}; // in place of series
    bool wholeX = false;            // x has ticks at whole numbers only
    QString leftOutAs = QStringLiteral("not finite");
    bool logX = false; // the points hold log10 of what the axis says
    bool logY = false;
    QStringList categories{}; // the labels of x = 0, 1, ...
    bool legendBeside = false;
    std::optional<QRectF> frame{};      // in place of the bounds of the points
    std::function<std::string()> csv{}; // in place of the points, which may have lost digits to a logarithm

    bool yRunsDown() const { return raster && raster->cell.height() > 0; }

    /// A view of every finite point, with a margin, or of the raster.
    QRectF bounds() const;

    /// How many points are not finite.
    qsizetype leftOut() const;

    /// Every point: series, x, y, and its description. Or the raster's matrix.
    void saveAsCsv(const std::filesystem::path& path, const Progress& progress = {}) const;
};

inline bool isFinite(QPointF point)
{
    return std::isfinite(point.x()) && std::isfinite(point.y());
}

/// The points worth drawing in a view of so many pixels, as runs that a line joins: for a line the
/// ends and extremes of each pixel column, and for markers one in each patch that a marker covers.
QList<QList<QPointF>> thin(const PlotSeries& series, const QRectF& view, QSizeF pixels);

} // namespace tessera::ui
