#pragma once

#include "ui/common/type_box.h"

#include <QRectF>

namespace tessera::ui {

/// A stretch of a text between $ signs, or between $$ signs for display.
struct MathsSpan {
    qsizetype start;
    qsizetype length; // with the signs
    QString tex;
    bool display;
};

/// Prices such as "$5 or $10" are no maths, and neither is \$ or what stands between backticks.
std::vector<MathsSpan> mathsIn(const QString& text);

/// The font with a size in pixels and no hinting, so that it measures the same on every device.
QFont scalableFont(QFont font, double factor = 1);

/// A label, whose maths is typeset. All else is plain text, and so is maths that cannot be read.
class Typeset {
public:
    Typeset() = default;

    /// It fits `width` by breaking at spaces and then by shrinking. What is left after `mostLines` becomes
    /// "…".
    Typeset(const QString& text, const QFont& font, double width = INFINITY, int mostLines = 3);

    double width() const { return size_.width(); }
    double height() const { return size_.height(); }
    QSizeF size() const { return size_; }

    /// In the colour of the painter's pen, with each line aligned in the box. It is centred vertically.
    void paint(QPainter& painter, const QRectF& box, Qt::Alignment alignment = Qt::AlignHCenter) const;

private:
    std::vector<TypeBox> lines_;
    double scale_ = 1;
    QSizeF size_{0, 0};
};

} // namespace tessera::ui
