#pragma once

#include <QList>
#include <QPointF>
#include <QRectF>
#include <QString>

#include <functional>
#include <string>
#include <vector>

namespace tessera::ui {

struct PlotSeries {
    enum class Style { Line, DashedLine, Circles, Squares };

    QString name;
    Style style = Style::Line;
    QList<QPointF> points{}; // a line's go by rising x; one that is not finite is left out
    std::function<QString(qsizetype index)> describe{}; // what hovering says; the coordinates if absent

    bool isLine() const { return style == Style::Line || style == Style::DashedLine; }
};

/// What a plot shows. All text is plain text.
struct PlotData {
    QString title;
    QString xTitle;
    QString yTitle;
    std::vector<PlotSeries> series{};
    bool wholeX = false; // x has ticks at whole numbers only
    QString leftOutAs = QStringLiteral("not finite");

    /// A view of every finite point, with a margin.
    QRectF bounds() const;

    /// How many points are not finite.
    qsizetype leftOut() const;

    /// Every point: series, x, y, and its description.
    std::string toCsv() const;
};

bool isFinite(QPointF point);

/// The points worth drawing in a view of so many pixels, as runs that a line joins: for a line the
/// ends and extremes of each pixel column, and for markers one in each patch that a marker covers.
QList<QList<QPointF>> thin(const PlotSeries& series, const QRectF& view, QSizeF pixels);

} // namespace tessera::ui
