#include "ui/plots/surface.h"

#include "ui/common/ticks.h"
#include "ui/plots/colour_bar.h"

#include <QPainter>
#include <QVarLengthArray>

namespace tessera::ui {
namespace {

constexpr float halfHeight = Surface::halfHeight;
constexpr QRgb secondColour = 0xF08A3C;

float heightOf(double value, const ColourScale& scale)
{
    if (!std::isfinite(value))
        return NAN;
    const double rise =
        scale.low < scale.high ? (value / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2) : 0.5;
    return static_cast<float>(std::clamp(2 * rise - 1, -1e3, 1e3)) * halfHeight;
}

// The light is fixed to the surface, so that turning it changes no colour.
void shade(Surface& surface)
{
    const QVector3D light = QVector3D(-0.5F, -0.4F, 0.8F).normalized();
    for (int row = 0; row < surface.sheets * surface.rows; ++row)
        for (int column = 0; column < surface.columns; ++column) {
            const auto at = [&, first = row - row % surface.rows](int i, int j) {
                return surface
                    .at(std::clamp(i, first, first + surface.rows - 1), std::clamp(j, 0, surface.columns - 1))
                    .position;
            };
            const QVector3D normal = QVector3D::crossProduct(at(row, column + 1) - at(row, column - 1),
                                                             at(row - 1, column) - at(row + 1, column));
            const float facing = QVector3D::dotProduct(normal, light) / normal.length();
            surface.vertices[row * surface.columns + column].colour *=
                std::isnan(facing) ? 1 : std::min(1.0F, 0.72F + 0.35F * facing);
        }
}

// The part of a polygon that lies under the box's lid, or with a `side` of -1 over its floor.
using Outline = QVarLengthArray<QVector3D, 8>;
Outline cutAtLid(const Outline& whole, float side)
{
    Outline kept;
    for (qsizetype k = 0; k < whole.size(); ++k) {
        const QVector3D from = whole[k];
        const QVector3D to = whole[(k + 1) % whole.size()];
        const float a = 1.001F * halfHeight - side * from.z();
        const float b = 1.001F * halfHeight - side * to.z();
        if (a >= 0)
            kept.append(from);
        if ((a < 0) != (b < 0))
            kept.append(from + (to - from) * (a / (a - b)));
    }
    return kept;
}

void paintCell(QPainter& painter, const Surface& surface, const QMatrix4x4& projection, int row, int column)
{
    const auto corners = surface.cell(row, column);
    if (!corners)
        return;
    Outline outline;
    QVector3D mean;
    for (const unsigned corner : *corners) {
        outline.append(surface.vertices[corner].position);
        mean += surface.vertices[corner].colour / 4;
    }
    QVarLengthArray<QPointF, 8> points;
    for (const QVector3D corner : cutAtLid(cutAtLid(outline, 1), -1))
        points.append(projection.map(corner).toPointF());
    const QColor colour = QColor::fromRgbF(mean.x(), mean.y(), mean.z());
    if (painter.testRenderHint(QPainter::Antialiasing))
        painter.setPen(QPen(colour, 0)); // closes the seams
    painter.setBrush(colour);
    painter.drawConvexPolygon(points.data(), static_cast<int>(points.size()));
}

// From the far corner to the near one, which orders the cells of a height field, and of two the lower first.
void paintCells(QPainter& painter, const Surface& surface, const QMatrix4x4& projection)
{
    const bool rowsRecede = projection(2, 1) < 0;
    const bool columnsRecede = projection(2, 0) > 0;
    painter.setRenderHint(QPainter::Antialiasing,
                          painter.device()->devType() != QInternal::Widget); // for speed
    painter.setPen(Qt::NoPen);
    for (int i = 0; i < surface.rows - 1; ++i)
        for (int j = 0; j < surface.columns - 1; ++j) {
            const int row = rowsRecede ? surface.rows - 2 - i : i;
            const int column = columnsRecede ? surface.columns - 2 - j : j;
            const auto height = [&](int at) {
                return surface.at(at, column).position.z() + surface.at(at + 1, column + 1).position.z();
            };
            const int other = row + (surface.sheets - 1) * surface.rows;
            const bool otherFirst = height(other) < height(row);
            paintCell(painter, surface, projection, otherFirst ? other : row, column);
            if (other != row)
                paintCell(painter, surface, projection, otherFirst ? row : other, column);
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

    std::vector<LabelPlace> paint(const PlotData& plot)
    {
        const Raster& raster = *plot.raster;
        const float x = far_.x();
        const float y = far_.y();
        const float z = halfHeight;
        const QPointF first = raster.centreOf(0, 0);
        const QPointF last = raster.centreOf(raster.rows() - 1, raster.columns() - 1);
        const double em = painter_.font().pixelSize();
        const auto ticks = [&](double from, double to, double room) {
            return ticksBetween(std::min(from, to), std::max(from, to), room / (2.2 * em), plot.wholeX);
        };
        line({{x, y, z}, {x, y, -z}});
        line({{x, -y, -z}, {x, y, -z}, {-x, y, -z}});
        line({{x, y, z}, {-x, y, z}, {-x, y, -z}, {-x, -y, -z}, {x, -y, -z}, {x, -y, z}, {x, y, z}}, 80);
        for (const Tick& tick : ticks(first.x(), last.x(), length({x, 0, 0}))) {
            const auto at =
                static_cast<float>((2 * (tick.value - first.x()) / (last.x() - first.x()) - 1) * half_.x());
            line({{at, -y, -z}, {at, y, -z}, {at, y, z}});
            label({at, -y, -z}, {0, -y, 0}, em / 2, tick.label);
        }
        for (const Tick& tick : ticks(first.y(), last.y(), length({0, y, 0}))) {
            const auto at =
                static_cast<float>((1 - 2 * (tick.value - first.y()) / (last.y() - first.y())) * half_.y());
            line({{-x, at, -z}, {x, at, -z}, {x, at, z}});
            label({-x, at, -z}, {-x, 0, 0}, em / 2, tick.label);
        }
        std::vector<LabelPlace> places{
            {LabelPlace::Kind::X, label({0, -y, -z}, {0, -y, 0}, 2.6 * em, plot.xTitle)},
            {LabelPlace::Kind::Y, label({-x, 0, -z}, {-x, 0, 0}, 2.6 * em, plot.yTitle)}};

        const QVector3D side =
            place({x, -y, 0}).x() < place({-x, y, 0}).x() ? QVector3D(x, -y, 0) : QVector3D(-x, y, 0);
        if (const double room = length({0, 0, z}); room > 20) // not from straight above
            for (const Tick& tick :
                 ticksBetween(raster.scale.low, raster.scale.high, room / em, raster.scale.whole)) {
                const float at = heightOf(tick.value, raster.scale);
                line({{x, -y, at}, {x, y, at}, {-x, y, at}});
                text(place(side + QVector3D(0, 0, at)), {-1, -0.25}, 8, tick.label);
            }
        return places;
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

    QRectF label(QVector3D at, QVector3D outwards, double distance, const QString& words)
    {
        const double reach = length(outwards);
        return reach > 1 ? text(place(at), (place(outwards) - place({})) / reach, distance, words) : QRectF();
    }

    QRectF text(QPointF at, QPointF direction, double distance, const QString& words)
    {
        const Typeset set(words, painter_.font(), 1.6 * length({1, 0, 0}) + 60);
        QRectF box({}, set.size());
        box.moveCenter(at + QPointF(direction.x() * (distance + box.width() / 2),
                                    direction.y() * (distance + box.height() / 2)));
        painter_.setPen(ink_);
        set.paint(painter_, box);
        return box;
    }

    QPainter& painter_;
    QMatrix4x4 projection_;
    QColor ink_;
    QVector3D far_; // the corner
    QPointF half_;
};

} // namespace

QMatrix4x4 Camera::projection(const QRectF& area, double em) const
{
    const double fitting = std::min((area.width() - 8 * em) / 2.85, (area.height() - 2.5 * em) / 2.35);
    const float size = zoom * static_cast<float>(std::max(fitting, em));
    QMatrix4x4 matrix;
    matrix.translate(QVector3D(area.center() - QPointF(0, em)));
    matrix.scale(size, -size, -0.5F);
    matrix.rotate(pitch - 90, 1, 0, 0);
    matrix.rotate(yaw, 0, 0, 1);
    return matrix;
}

Surface::Surface(const PlotData& plot, int most)
    : rows(static_cast<int>(std::min<std::int64_t>(plot.raster->rows(), most))),
      columns(static_cast<int>(std::min<std::int64_t>(plot.raster->columns(), most))),
      sheets(plot.secondSurface ? 2 : 1)
{
    const Raster& raster = *plot.raster;
    const double aspect = std::clamp(static_cast<double>(raster.columns()) / raster.rows(), 0.5, 2.0);
    half = {std::min(aspect, 1.0), std::min(1 / aspect, 1.0)};
    for (int row = 0; row < sheets * rows; ++row)
        for (int column = 0; column < columns; ++column) {
            const std::int64_t i = row % rows * (raster.rows() - 1) / std::max(rows - 1, 1);
            const std::int64_t j = column * (raster.columns() - 1) / std::max(columns - 1, 1);
            const double value =
                (row < rows ? raster : *plot.secondSurface).values.at(i * raster.columns() + j).real();
            const QColor colour(row < rows ? raster.scale.colour(value) : secondColour);
            const QPointF ground((2.0 * j / (raster.columns() - 1) - 1) * half.x(),
                                 (1 - 2.0 * i / (raster.rows() - 1)) * half.y());
            const float lift = row < rows ? 0 : 0.002F; // so that it shows where the two agree
            vertices.push_back({{QVector2D(ground), heightOf(value, raster.scale) + lift},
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

SurfaceChart::SurfaceChart(const PlotData& plot, const Camera& camera, const QRectF& area, const QFont& font)
    : plot_(plot), camera_(camera), font_(scalableFont(font))
{
    const double em = font_.pixelSize();
    QFont bold = font_;
    bold.setBold(true);
    title_ = Typeset(plot.title, bold, area.width() - em);
    if (plot.secondSurface && plot.legend != Legend::None)
        second_ = Typeset(plot.secondName, font_, area.width() - 4 * em);
    titleBox_ = {area.left(), area.top() + 0.6 * em, area.width(), title_.height()};
    const double bar = 1.6 * em + colourBarWidth(plot.raster->scale, area.height(), font_);
    inner_ = area.adjusted(0, 0.8 * em + title_.height() + second_.height(), -bar, 0);
}

std::vector<LabelPlace> SurfaceChart::paint(QPainter& painter, const Surface& surface, const Paper& paper,
                                            const QImage& picture) const
{
    const double em = font_.pixelSize();
    const QMatrix4x4 projection = camera_.projection(inner_, em);
    painter.save();
    painter.setFont(font_);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(paper.text);
    title_.paint(painter, titleBox_);
    paintColourBar(painter, inner_.translated(inner_.width() + em, 0).adjusted(0, em, 0, -2.5 * em),
                   plot_.raster->scale);
    if (second_.height() > 0) {
        const QRectF row(titleBox_.center().x() - second_.width() / 2 + em, titleBox_.bottom() + 0.2 * em, 0,
                         second_.height());
        painter.fillRect(QRectF(row.left() - 2 * em, row.center().y() - 0.4 * em, 1.6 * em, 0.8 * em),
                         QColor(secondColour));
        second_.paint(painter, row, Qt::AlignLeft);
    }

    painter.setClipRect(inner_);
    std::vector<LabelPlace> places = Axes(painter, projection, surface, paper.text).paint(plot_);
    places.push_back({LabelPlace::Kind::Title, titleBox_.adjusted(0, -0.6 * em, 0, 0.4 * em)});
    if (picture.isNull())
        paintCells(painter, surface, projection);
    else
        painter.drawImage(inner_, picture);
    painter.restore();
    return places;
}

} // namespace tessera::ui
