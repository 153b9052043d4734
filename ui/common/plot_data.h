#pragma once

#include "core/base/progress.h"
#include "ui/common/raster.h"

#include <QColor>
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
    QString label{};                          // what the legend shows, if not the name
    std::optional<QColor> ink{};              // in place of `colour`
    double weight = 1;                        // of a line or a marker, against the usual
    double opacity = 1;
    QChar marker{};          // one of matplotlib's, on a line or in place of the style's own
    bool parametric = false; // a line's points may go any way, and one that is not finite is a gap on purpose
    bool framed = true;      // the view makes room for it
    bool listed = true;      // in the legend, if it has a name
    QList<double> edges{};   // of bars, in place of barWidth
    QList<QRgb> inks{};      // of each marker
    QList<double> weights{}; // of each marker

    bool isLine() const { return style == Style::Line || style == Style::DashedLine; }
};

/// Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
QColor seriesColour(std::size_t index);

/// The ends of an axis, in the values that its labels show. It runs backwards if `from` is the larger.
struct Limits {
    std::optional<double> from{};
    std::optional<double> to{};

    bool reversed() const { return from && to && *from > *to; }
    bool operator==(const Limits&) const = default;
};

/// A tinted strip of x, such as an interval of convergence.
struct Strip {
    QString name;
    double from;
    double to;
    std::size_t colour = 0;
};

enum class Legend { Above, Beside, UpperLeft, UpperRight, LowerLeft, LowerRight, None };

/// What a plot shows. Its text is plain, apart from maths between $ signs.
struct PlotData {
    QString title;
    QString xTitle;
    QString yTitle;
    std::vector<PlotSeries> series{};
    std::optional<Raster> raster{}; // under the series
    bool wholeX = false;            // x has ticks at whole numbers only
    QString leftOutAs = QStringLiteral("not finite");
    bool logX = false; // the points hold log10 of what the axis says
    bool logY = false;
    QStringList categories{}; // the labels of x = 0, 1, ...
    Legend legend = Legend::Above;
    std::optional<QRectF> frame{};      // in place of the bounds of the points
    std::function<std::string()> csv{}; // in place of the points, which may have lost digits to a logarithm
    bool wantsLogX = false;             // the points are plain, and PlotStyle takes their logarithms
    bool wantsLogY = false;
    Limits xLimits{};
    Limits yLimits{};
    std::optional<bool> grid{};       // else it has one unless it has a raster
    std::optional<bool> equalUnits{}; // on both axes; else only for a raster that is no long strip
    bool originLines = false;
    std::vector<Strip> strips{};
    std::optional<QPointF> handle{};       // a point that the user can drag
    std::optional<ColourScale> scale{};    // of the series' own colours, for a colour bar
    bool surface = false;                  // the raster is shown as heights
    std::optional<Raster> secondSurface{}; // of the same shape, in one colour
    QString secondName{};
    QRectF cell{0, 0, 1, 1}; // its share of a figure of several panels

    bool xRunsLeft() const { return xLimits.reversed(); }
    bool yRunsDown() const
    {
        return yLimits.from && yLimits.to ? yLimits.reversed() : raster && raster->cell.height() > 0;
    }

    /// Null if it has none.
    const ColourScale* colourBar() const;

    QColor colourOf(std::size_t index) const;

    /// A view of every finite point, with a margin, or of the raster, as far as the limits leave that open.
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

/// Every point and every cell of several panels, in the columns panel, series, x, y and value.
void savePanelsAsCsv(const std::vector<PlotData>& panels, const std::filesystem::path& path,
                     const Progress& progress = {});

/// The points of a line that are worth drawing in a view of so many pixels, as runs to join. Unless it is
/// parametric, these are the ends and extremes of each pixel column.
QList<QList<QPointF>> thinLine(const PlotSeries& series, const QRectF& view, QSizeF pixels);

/// The positions of the markers worth drawing: one in each of so many patches of a view.
QList<qsizetype> thinMarkers(const QList<QPointF>& points, const QRectF& view, QSizeF patches);

} // namespace tessera::ui
