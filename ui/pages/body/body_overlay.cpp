#include "ui/pages/body/body_overlay.h"

#include "core/base/text.h"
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
        : painter_(painter), area_(area), frame_(frame), moments_(*frame.result->moments),
          projection_(frame.orbit().projection(area)),
          centre_(projection_.map(frame.scene().place(firstThree(moments_.centroid.data()))).toPointF())
    {
        const std::size_t d = moments_.dimension;
        for (std::size_t i = 0; i < d && d <= 3; ++i) {
            const mesh::Vector axis = firstThree(&moments_.principalAxes[i * d]);
            const float length = frame.scene().placeLength(moments_.semiAxes[i]);
            if (length > 1e-6F && std::isfinite(length))
                arms_.push_back(
                    projection_.mapVector(QVector3D(float(axis.x), float(axis.y), float(axis.z)) * length)
                        .toPointF());
        }
    }

    // Its three principal ellipses, and its outline, which is the ellipse of the sum of arm * arm'.
    void paintEllipsoid()
    {
        double xx = 0;
        double xy = 0;
        double yy = 0;
        for (std::size_t i = 0; i < arms_.size(); ++i) {
            xx += arms_[i].x() * arms_[i].x();
            xy += arms_[i].x() * arms_[i].y();
            yy += arms_[i].y() * arms_[i].y();
            if (arms_.size() == 3)
                stroke(ellipse(arms_[i], arms_[(i + 1) % 3]), {frame_.inks.text, 0.7, Qt::DotLine}, false);
        }
        if (arms_.size() < 2 || xx <= 0)
            return;
        const QPointF first(std::sqrt(xx), xy / std::sqrt(xx));
        stroke(ellipse(first, {0, std::sqrt(std::max(0.0, yy - first.y() * first.y()))}),
               {frame_.inks.text, 1});
    }

    void paintAxes()
    {
        for (const QPointF& arm : arms_) {
            QPainterPath line(centre_ - arm);
            line.lineTo(centre_ + arm);
            stroke(line, {frame_.inks.text, 1.4});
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
    mesh::Vector firstThree(const double* x) const
    {
        return {x[0], moments_.dimension > 1 ? x[1] : 0, moments_.dimension > 2 ? x[2] : 0};
    }

    QPainterPath ellipse(QPointF a, QPointF b) const
    {
        constexpr int steps = 120;
        QPainterPath path(centre_ + a);
        for (int k = 1; k <= steps; ++k) {
            const double angle = 2 * std::numbers::pi * k / steps;
            path.lineTo(centre_ + std::cos(angle) * a + std::sin(angle) * b);
        }
        return path;
    }

    void stroke(const QPainterPath& path, const QPen& pen, bool halo = true)
    {
        QColor light = frame_.inks.paper;
        light.setAlpha(150);
        if (halo)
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
    const taylor::Moments& moments_;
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

} // namespace

QRectF bodyArea(const QRectF& area, const BodyResult& result, const QFont& font)
{
    const int line = QFontMetrics(font).height();
    const double bar =
        result.colours ? colourBarWidth(result.colours->scale, area.height() / 2, font) + 16 : 0;
    return area.adjusted(1, 2 * line, -1 - std::ceil(bar), -2 * line);
}

void paintBody(QPainter& painter, const QRectF& area, const BodyFrame& frame, const QImage& picture,
               std::optional<std::uint32_t> picked)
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
    if (frame.result->colours) {
        title += ": " + frame.result->colours->name + " of " + frame.result->settings.formula;
        paintColourBar(painter, {inner.right() + 8, area.top() + area.height() / 4, 0, area.height() / 2},
                       frame.scale());
    }
    QFont bold = painter.font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.drawText(area.adjusted(0, 8, 0, 0), Qt::AlignHCenter,
                     QFontMetricsF(bold).elidedText(printable(title), Qt::ElideMiddle, area.width() - 16));
    painter.restore();
}

} // namespace tessera::ui
