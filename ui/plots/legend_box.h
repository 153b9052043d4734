#pragma once

#include "ui/common/typeset.h"
#include "ui/plots/marks.h"

namespace tessera::ui {

/// Where a text of a plot lies, for a double click to edit it.
struct LabelPlace {
    enum class Kind { Title, X, Y, Series };

    Kind kind;
    QRectF box;
    std::size_t series = 0;
};

/// The names of a plot's series and strips, in rows that fill a width or else in one column.
class LegendBox {
public:
    LegendBox() = default;

    /// What does not fit the room is counted in a last entry.
    LegendBox(const PlotData& data, const QFont& font, QSizeF room, bool inRows);

    QSizeF size() const { return size_; }
    void moveTo(QPointF corner) { corner_ = corner; }
    QRectF box() const { return {corner_, size_}; }

    void paint(QPainter& painter, Marks& marks, const Paper& paper) const;
    std::vector<LabelPlace> labels() const;

private:
    struct Entry {
        Typeset text;
        std::optional<std::size_t> series{};
        std::optional<Strip> strip{};
        QRectF box{};
    };

    void arrange(double width, bool inRows);

    std::vector<Entry> entries_;
    double em_ = 0;
    QPointF corner_;
    QSizeF size_{0, 0};
};

} // namespace tessera::ui
