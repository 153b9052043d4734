#include "ui/pages/body/body_overlay.h"

#include "core/base/text.h"
#include "ui/common/monomial_text.h"
#include "ui/common/typeset.h"
#include "ui/pages/body/body_backdrop.h"
#include "ui/plots/colour_bar.h"

#include <QPainter>
#include <QPainterPath>

#include <numbers>

namespace tessera::ui {
namespace {

// XML has no way to write most control characters.
QString printable(QString text)
{
    std::replace_if(
        text.begin(), text.end(), [](QChar c) { return c < u' ' || c.unicode() >= 0xFFFE; }, u' ');
    return text;
}

class BodyMarks {
public:
    BodyMarks(QPainter& painter, const QRectF& area, const BodyFrame& frame)
        : painter_(painter), area_(area), frame_(frame), projection_(frame.orbit().projection(area)),
          centre_(projection_.map(frame.centroid()).toPointF())
    {
        for (const QVector3D& axis : frame.semiAxes())
            arms_.push_back(projection_.mapVector(axis).toPointF());
    }

    // Its outline, and the near halves of its three principal ellipses. The picture has its glass.
    void paintEllipsoid()
    {
        const QColor ink = frame_.inks.accent;
        const std::vector<QVector3D> axes = frame_.semiAxes();
        const QVector3D outward = frame_.glass().value_or(Glass()).outward;
        for (int i = 0; i < 3 && axes.size() == 3; ++i) {
            const int j = (i + 1) % 3;
            const double nearest = std::atan2(outward[j], outward[i]);
            QColor faint = ink;
            faint.setAlpha(130);
            painter_.strokePath(arc(arms_[i], arms_[j], nearest - std::numbers::pi / 2, std::numbers::pi),
                                {faint, 0.8});
        }
        if (const std::optional<QTransform> outline = outlineOfEllipsoid(frame_, area_))
            painter_.strokePath(arc({outline->m11(), outline->m12()}, {outline->m21(), outline->m22()}, 0,
                                    2 * std::numbers::pi),
                                {ink, 1});
    }

    void paintAxes()
    {
        for (const QPointF& arm : arms_) {
            QPainterPath line(centre_ - arm);
            line.lineTo(centre_ + arm);
            strokeWithHalo(line, {frame_.inks.text, 1.2});
        }
        for (std::size_t i = 0; i < arms_.size(); ++i) {
            const QPointF tip = centre_ + arms_[i];
            painter_.setPen(frame_.inks.text);
            painter_.setBrush(frame_.inks.paper);
            const double radius = 0.5 * painter_.fontMetrics().height();
            painter_.drawEllipse(tip, radius, radius);
            label(tip, QString::number(i + 1));
        }
        painter_.setPen({frame_.inks.paper, 1.5});
        painter_.setBrush(frame_.inks.text);
        painter_.drawEllipse(centre_, 5, 5);
    }

    void paintSimplex(std::uint32_t simplex)
    {
        const mesh::Mesh& mesh = frame_.result->loaded->mesh();
        QPolygonF corners;
        for (int k = 0; k < mesh.shape.vertices; ++k) {
            const std::uint32_t point = mesh.cells[std::size_t{simplex} * mesh.shape.vertices + k];
            corners.append(projection_.map(frame_.scene().place(pointOf(mesh, point))).toPointF());
        }
        QPainterPath edges;
        for (int i = 0; i < corners.size(); ++i)
            for (int j = 0; j < i; ++j) {
                edges.moveTo(corners[i]);
                edges.lineTo(corners[j]);
            }
        if (const QRectF box = corners.boundingRect(); std::max(box.width(), box.height()) < 8)
            edges.addEllipse(box.center(), 9, 9);
        painter_.strokePath(edges, {frame_.inks.paper, 5, Qt::SolidLine, Qt::RoundCap});
        painter_.strokePath(edges, {frame_.inks.text, 2, Qt::SolidLine, Qt::RoundCap});
    }

    void paintCompass()
    {
        const QPointF origin = area_.bottomLeft() + QPointF(44, -40);
        painter_.setPen(frame_.inks.text);
        for (int axis = 0; axis < 3; ++axis) {
            const QVector4D direction = frame_.orbit().rotation().column(axis);
            const QPointF arm(direction.x(), -direction.y());
            const double length = QLineF({}, arm).length();
            if (length < 0.1)
                continue;
            painter_.drawLine(origin, origin + 24 * arm);
            label(origin + (24 + 9 / length) * arm, QChar("xyz"[axis]));
        }
    }

private:
    QPainterPath arc(QPointF a, QPointF b, double start, double sweep) const
    {
        constexpr int steps = 120;
        QPolygonF points;
        for (int k = 0; k <= steps; ++k) {
            const double angle = start + sweep * k / steps;
            points.append(centre_ + std::cos(angle) * a + std::sin(angle) * b);
        }
        QPainterPath path;
        path.addPolygon(points);
        return path;
    }

    void strokeWithHalo(const QPainterPath& path, const QPen& pen)
    {
        QColor light = frame_.inks.paper;
        light.setAlpha(150);
        painter_.strokePath(path, {light, pen.widthF() + 1.6});
        painter_.strokePath(path, pen);
    }

    void label(QPointF centre, const QString& text)
    {
        painter_.drawText(QRectF(centre - QPointF(20, 20), QSizeF(40, 40)), Qt::AlignCenter, text);
    }

    QPainter& painter_;
    QRectF area_;
    const BodyFrame& frame_;
    QMatrix4x4 projection_;
    QPointF centre_;
    std::vector<QPointF> arms_; // the semi-axes, on the screen
};

void paintKey(QPainter& painter, const QRectF& area, const BodyFrame& frame)
{
    const mesh::Body& body = frame.result->loaded->body;
    std::vector<std::pair<QColor, std::string>> entries;
    if (frame.display.axes)
        entries.emplace_back(frame.inks.text, "centroid");
    if (frame.display.faults && body.openEdges.size() > 0)
        entries.emplace_back(frame.inks.open, counted(body.openEdges.size(), "open edge"));
    if (frame.display.faults && !body.flat.empty())
        entries.emplace_back(frame.inks.flat, counted(body.flat.size(), "flat simplex", "flat simplices"));
    if (frame.paintsBacksAsSection())
        entries.emplace_back(frame.inks.section, "section");
    const QFontMetricsF metrics(painter.font());
    QPointF at(area.left() + 18, area.bottom() - 0.9 * metrics.height());
    for (const auto& [colour, words] : entries) {
        const QString text = QString::fromStdString(words);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawEllipse(at, 4.5, 4.5);
        painter.setPen(frame.inks.text);
        painter.drawText(at + QPointF(10, metrics.xHeight() / 2), text);
        at.rx() += metrics.horizontalAdvance(text) + 32;
    }
}

constexpr int mostLegendEntries = 12;

// The first categories of a field, as the legend names them.
QStringList legendEntries(const BodyColours& colours, const QFontMetricsF& metrics)
{
    QStringList entries;
    for (const QString& category : colours.categories.mid(0, mostLegendEntries))
        entries.append(
            metrics.elidedText(printable(category), Qt::ElideRight, 18 * metrics.averageCharWidth()));
    if (colours.categories.size() > mostLegendEntries)
        entries.append(QStringLiteral("%L1 more").arg(colours.categories.size() - mostLegendEntries));
    return entries;
}

double legendWidth(const BodyColours& colours, const QFont& font)
{
    const QFontMetricsF metrics(font);
    double widest = 0;
    for (const QString& entry : legendEntries(colours, metrics))
        widest = std::max(widest, metrics.horizontalAdvance(entry));
    return metrics.height() + widest;
}

// `middle` is that of its left side.
void paintLegend(QPainter& painter, QPointF middle, const BodyFrame& frame)
{
    const BodyColours& colours = *frame.result->colours;
    const QFontMetricsF metrics(painter.font());
    const QStringList entries = legendEntries(colours, metrics);
    const double line = metrics.height();
    const bool ends = colours.categories.size() > mostLegendEntries; // with a count of the others
    for (qsizetype k = 0; k < entries.size(); ++k) {
        const QPointF at = middle + QPointF(0, 1.25 * line * (k - (entries.size() - 1) / 2.0));
        if (!ends || k + 1 < entries.size())
            painter.fillRect(QRectF(at.x(), at.y() - 0.35 * line, 0.7 * line, 0.7 * line),
                             QColor(frame.scale().colour(static_cast<double>(k))));
        painter.drawText(at + QPointF(line, metrics.capHeight() / 2), entries[k]);
    }
}

} // namespace

QRectF bodyArea(const QRectF& area, const BodyResult& result, const QFont& font)
{
    const int line = QFontMetrics(font).height();
    double bar = 0;
    if (const auto& colours = result.colours)
        bar = 16 + (colours->categories.isEmpty() ? colourBarWidth(colours->scale, area.height() / 2, font)
                                                  : legendWidth(*colours, font));
    return area.adjusted(1, 2 * line, -1 - std::ceil(bar), -2 * line);
}

void paintBody(QPainter& painter, const QRectF& area, const BodyFrame& frame, const QImage& picture,
               std::optional<std::uint32_t> picked, const std::optional<QString>& ownTitle)
{
    const QRectF inner = bodyArea(area, *frame.result, painter.font());
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(inner);
    // While the widget is resized the picture is still of the old size, and is scaled as the marks are.
    QRectF target({}, frame.size * (std::min(inner.width(), inner.height()) /
                                    std::min(frame.size.width(), frame.size.height())));
    target.moveCenter(inner.center());
    painter.drawImage(target, picture);
    BodyMarks marks(painter, inner, frame);
    if (frame.display.ellipsoid)
        marks.paintEllipsoid();
    if (frame.display.axes)
        marks.paintAxes();
    if (picked && *picked < frame.result->loaded->mesh().size())
        marks.paintSimplex(*picked);
    marks.paintCompass();
    painter.setClipping(false);
    paintKey(painter, area, frame);

    painter.setPen(frame.inks.text);
    QString title = frame.result->loaded->name;
    if (const auto& colours = frame.result->colours) {
        const BodySettings& settings = frame.result->settings;
        title += ": " + (settings.coefficient < 0 ? colours->name
                                                  : withMonomial(colours->name) + " of " + settings.formula);
        if (colours->categories.isEmpty())
            paintColourBar(painter, {inner.right() + 8, area.top() + area.height() / 4, 0, area.height() / 2},
                           frame.scale());
        else
            paintLegend(painter, {inner.right() + 8, area.center().y()}, frame);
    }
    QFont bold = painter.font();
    bold.setBold(true);
    const Typeset heading(ownTitle.value_or(printable(title).replace("$", "\\$")), bold, area.width() - 16,
                          2);
    heading.paint(painter, {area.left(), area.top() + 8, area.width(), heading.height()});
    painter.restore();
}

} // namespace tessera::ui
