#pragma once

#include <QFont>
#include <QPolygonF>

#include <optional>
#include <vector>

class QPainter;

namespace tessera::ui {

/// A piece of set type. Its origin is the left end of its baseline, and y runs down.
struct TypeBox {
    struct Run {
        QString text;
        QFont font;
        QPointF at{};
        double stretch = 1; // upwards, as for a tall bracket
    };

    struct Stroke {
        QPolygonF points;
        double width;
    };

    double width = 0;
    double ascent = 0;
    double descent = 0;
    std::vector<Run> runs{};
    std::vector<Stroke> strokes{};

    /// Puts another box's origin at a place in this one, which grows to hold it.
    void place(const TypeBox& other, QPointF at);
    void append(const TypeBox& other) { place(other, {width, 0}); }

    /// In the colour of the painter's pen.
    void paint(QPainter& painter, QPointF origin) const;
};

/// Sets TeX's notation, in the part that docs/plots.md lists; empty for anything else. The font has a pixel
/// size. `display` gives fractions and sums the full size that they have on a line of their own.
std::optional<TypeBox> setMaths(const QString& tex, const QFont& font, bool display);

} // namespace tessera::ui
