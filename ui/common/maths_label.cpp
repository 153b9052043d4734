#include "ui/common/maths_label.h"

#include "ui/common/plot_data.h"
#include "ui/common/typeset.h"

#include <QPainter>

namespace tessera::ui {

MathsLabel::MathsLabel()
{
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
}

void MathsLabel::setLines(const QList<Line>& lines)
{
    if (std::exchange(lines_, lines).size() != lines.size())
        updateGeometry();
    QStringList all;
    for (const Line& line : lines)
        all.append(line.text);
    setAccessibleDescription(all.join(u'\n'));
    update();
}

// Several lines share the room of two.
double MathsLabel::lineHeight() const
{
    return 3.2 * fontMetrics().height() * std::min(1.0, 2.0 / std::max<qsizetype>(lines_.size(), 1));
}

QSize MathsLabel::sizeHint() const
{
    return {1, qRound(lineHeight() * std::max<qsizetype>(lines_.size(), 1))};
}

void MathsLabel::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QFont sized = scalableFont(font());
    sized.setPixelSize(qRound(lineHeight() / 3));
    const double margin = fontMetrics().height();
    QRectF row(1.6 * margin, 0, width() - 3.6 * margin, lineHeight());
    for (const Line& line : std::as_const(lines_)) {
        painter.fillRect(
            QRectF(0.6 * margin, row.top() + 0.2 * row.height(), 0.25 * margin, 0.6 * row.height()),
            seriesColour(line.colour));
        painter.setPen(palette().color(QPalette::Text));
        Typeset(line.text, sized, row.width(), 1).paint(painter, row, Qt::AlignLeft);
        row.translate(0, row.height());
    }
}

} // namespace tessera::ui
