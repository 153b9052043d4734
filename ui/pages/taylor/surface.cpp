#include "ui/pages/taylor/surface.h"

#include "ui/common/ticks.h"
#include "ui/plots/colour_bar.h"

#include <QPainter>

namespace tessera::ui {
namespace {

constexpr float halfHeight = Surface::halfHeight;

float heightOf(double value, const ColourScale& scale)
{
    if (!std::isfinite(value))
        return NAN;
    const double rise =
        scale.low < scale.high ? (value / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2) : 0.5;
    return static_cast<float>(2 * rise - 1) * halfHeight;
}

// The light is fixed to the surface, so that turning it changes no colour.
void shade(Surface& surface)
{
    const QVector3D light = QVector3D(-0.5F, -0.4F, 0.8F).normalized();
    const auto at = [&](int row, int column) {
        return surface.at(std::clamp(row, 0, surface.rows - 1), std::clamp(column, 0, surface.columns - 1))
            .position;
    };
    for (int row = 0; row < surface.rows; ++row)
        for (int column = 0; column < surface.columns; ++column) {
            const QVector3D normal = QVector3D::crossProduct(at(row, column + 1) - at(row, column - 1),
                                                             at(row - 1, column) - at(row + 1, column));
            const float facing = QVector3D::dotProduct(normal, light) / normal.length();
            surface.vertices[row * surface.columns + column].colour *=
                std::isnan(facing) ? 1 : std::min(1.0F, 0.72F + 0.35F * facing);
        }
}

// From the far corner to the near one, which orders the cells of a height field.
void paintCells(QPainter& painter, const Surface& surface, const QMatrix4x4& projection)
{
    const bool rowsRecede = projection(2, 1) < 0;
    const bool columnsRecede = projection(2, 0) > 0;
    for (int i = 0; i < surface.rows - 1; ++i)
        for (int j = 0; j < surface.columns - 1; ++j) {
            const auto corners = surface.cell(rowsRecede ? surface.rows - 2 - i : i,
                                              columnsRecede ? surface.columns - 2 - j : j);
            if (!corners)
                continue;
            QPointF points[4];
            QVector3D mean;
            for (int k = 0; k < 4; ++k) {
                points[k] = projection.map(surface.vertices[(*corners)[k]].position).toPointF();
                mean += surface.vertices[(*corners)[k]].colour / 4;
            }
            const QColor colour = QColor::fromRgbF(mean.x(), mean.y(), mean.z());
            painter.setPen(QPen(colour, 0)); // closes the seams
            painter.setBrush(colour);
            painter.drawConvexPolygon(points, 4);
        }
}

// The floor and the two far walls of the box, with their grid and labels.
class Axes {
public:
    Axes(QPainter& painter, const QMatrix4x4& projection, const Surface& surface, const QColor& ink)
        : painter_(painter), projection_(projection), ink_(ink),
          far_(std::copysign(surface.half.x(), projection(2, 0)),
               std::copysign(surface.half.y(), projection(2, 1)), halfHeight),
          half_(surface.half)
    {
    }

    void paint(const PlotData& plot)
    {
        const Raster& raster = *plot.raster;
        const float x = far_.x();
        const float y = far_.y();
        const float z = halfHeight;
        const double lastColumn = raster.columns() - 1.0;
        const double lastRow = raster.rows() - 1.0;
        line({{x, y, z}, {x, y, -z}});
        line({{x, -y, -z}, {x, y, -z}, {-x, y, -z}});
        line({{x, y, z}, {-x, y, z}, {-x, y, -z}, {-x, -y, -z}, {x, -y, -z}, {x, -y, z}, {x, y, z}}, 80);
        for (const Tick& tick : ticksBetween(0, lastColumn, length({x, 0, 0}) / 30, true)) {
            const auto at = static_cast<float>((2 * tick.value / lastColumn - 1) * half_.x());
            line({{at, -y, -z}, {at, y, -z}, {at, y, z}});
            label({at, -y, -z}, {0, -y, 0}, 6, tick.label);
        }
        for (const Tick& tick : ticksBetween(0, lastRow, length({0, y, 0}) / 30, true)) {
            const auto at = static_cast<float>((1 - 2 * tick.value / lastRow) * half_.y());
            line({{-x, at, -z}, {x, at, -z}, {x, at, z}});
            label({-x, at, -z}, {-x, 0, 0}, 6, tick.label);
        }
        label({0, -y, -z}, {0, -y, 0}, 32, plot.xTitle);
        label({-x, 0, -z}, {-x, 0, 0}, 32, plot.yTitle);

        const QVector3D side =
            place({x, -y, 0}).x() < place({-x, y, 0}).x() ? QVector3D(x, -y, 0) : QVector3D(-x, y, 0);
        if (const double room = length({0, 0, z}); room > 20) // not from straight above
            for (const Tick& tick :
                 ticksBetween(raster.scale.low, raster.scale.high, room / 12, raster.scale.whole)) {
                const float at = heightOf(tick.value, raster.scale);
                line({{x, -y, at}, {x, y, at}, {-x, y, at}});
                text(place(side + QVector3D(0, 0, at)), {-1, -0.25}, 8, tick.label);
            }
    }

private:
    QPointF place(QVector3D point) const { return projection_.map(point).toPointF(); }
    double length(QVector3D direction) const { return QLineF(place({}), place(direction)).length(); }

    void line(std::initializer_list<QVector3D> points, int alpha = 35)
    {
        QPolygonF path;
        for (const QVector3D point : points)
            path.append(place(point));
        painter_.setPen(QColor(ink_.red(), ink_.green(), ink_.blue(), alpha));
        painter_.drawPolyline(path);
    }

    void label(QVector3D at, QVector3D outwards, double distance, const QString& words)
    {
        if (const double reach = length(outwards); reach > 1)
            text(place(at), (place(outwards) - place({})) / reach, distance, words);
    }

    void text(QPointF at, QPointF direction, double distance, const QString& words)
    {
        QRectF box({}, QFontMetricsF(painter_.font()).size(0, words));
        box.moveCenter(at + QPointF(direction.x() * (distance + box.width() / 2),
                                    direction.y() * (distance + box.height() / 2)));
        painter_.setPen(ink_);
        painter_.drawText(box, Qt::AlignCenter | Qt::TextDontClip, words);
    }

    QPainter& painter_;
    QMatrix4x4 projection_;
    QColor ink_;
    QVector3D far_; // the corner
    QPointF half_;
};

} // namespace

QMatrix4x4 Camera::projection(const QRectF& area) const
{
    const float size = zoom * static_cast<float>(std::min(area.width() / 3.4, area.height() / 2.5));
    QMatrix4x4 matrix;
    matrix.translate(QVector3D(area.center()));
    matrix.scale(size, -size, -0.5F);
    matrix.rotate(pitch - 90, 1, 0, 0);
    matrix.rotate(yaw, 0, 0, 1);
    return matrix;
}

Surface::Surface(const Raster& raster, int most)
    : rows(static_cast<int>(std::min<std::int64_t>(raster.rows(), most))),
      columns(static_cast<int>(std::min<std::int64_t>(raster.columns(), most)))
{
    const double aspect = std::clamp(static_cast<double>(raster.columns()) / raster.rows(), 0.5, 2.0);
    half = {std::min(aspect, 1.0), std::min(1 / aspect, 1.0)};
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column) {
            const std::int64_t i = row * (raster.rows() - 1) / std::max(rows - 1, 1);
            const std::int64_t j = column * (raster.columns() - 1) / std::max(columns - 1, 1);
            const double value = raster.values.at(i * raster.columns() + j).real();
            const QColor colour(raster.scale.colour(value));
            const QPointF ground((2.0 * j / (raster.columns() - 1) - 1) * half.x(),
                                 (1 - 2.0 * i / (raster.rows() - 1)) * half.y());
            vertices.push_back({{QVector2D(ground), heightOf(value, raster.scale)},
                                {colour.redF(), colour.greenF(), colour.blueF()}});
        }
    shade(*this);
}

std::optional<std::array<unsigned, 4>> Surface::cell(int row, int column) const
{
    const unsigned first = row * columns + column;
    const std::array<unsigned, 4> corners{first, first + 1, first + columns + 1, first + columns};
    if (std::ranges::any_of(corners, [&](unsigned k) { return std::isnan(vertices[k].position.z()); }))
        return std::nullopt;
    return corners;
}

QRectF surfaceArea(const QRectF& area)
{
    return area.adjusted(0, 28, -100, 0);
}

void paintSurface(QPainter& painter, const QRectF& area, const PlotData& plot, const Surface& surface,
                  const Camera& camera, const QColor& ink, const QImage& picture)
{
    const QRectF inner = surfaceArea(area);
    const QMatrix4x4 projection = camera.projection(inner);
    painter.save();
    painter.setClipRect(inner);
    Axes(painter, projection, surface, ink).paint(plot);
    if (picture.isNull())
        paintCells(painter, surface, projection);
    else
        painter.drawImage(inner, picture);
    painter.restore();

    painter.setPen(ink);
    paintColourBar(painter, inner.translated(inner.width() + 12, 0).adjusted(0, 16, 0, -32),
                   plot.raster->scale);
    QFont bold = painter.font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.drawText(area.adjusted(0, 6, 0, 0), Qt::AlignHCenter, plot.title);
}

} // namespace tessera::ui
