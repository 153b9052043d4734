#include "ui/pages/body/body_backdrop.h"

#include <QPainter>

namespace tessera::ui {
namespace {

// The ground is a square of cells round the scene's unit ball, with room for the blur.
constexpr int groundCells = 144;
constexpr float groundReach = 1.3F;

// How much of the light from straight above each cell of the ground loses, from 0 to 1.
class GroundShade {
public:
    explicit GroundShade(float level) : level_(level) {}

    // What lies nearer the ground casts a deeper shadow.
    void cast(const Facet& facet, const QVector4D& plane)
    {
        const auto& [a, b, c] = facet.corners;
        const auto [left, right] =
            cellsBetween(std::min({a.x(), b.x(), c.x()}), std::max({a.x(), b.x(), c.x()}));
        const auto [front, back] =
            cellsBetween(std::min({a.y(), b.y(), c.y()}), std::max({a.y(), b.y(), c.y()}));
        for (int row = front; row < back; ++row)
            for (int column = left; column < right; ++column) {
                const QVector3D x = QVector3D(a.x(), b.x(), c.x()) - QVector3D(1, 1, 1) * centreOf(column);
                const QVector3D y = QVector3D(a.y(), b.y(), c.y()) - QVector3D(1, 1, 1) * centreOf(row);
                const QVector3D areas = QVector3D::crossProduct(x, y);
                const QVector3D w = areas / (areas[0] + areas[1] + areas[2]);
                const QVector3D above = w[0] * a + w[1] * b + w[2] * c;
                if (w[0] >= 0 && w[1] >= 0 && w[2] >= 0 && heightOver(plane, above) <= 0) {
                    float& cell = cells_[row * groundCells + column];
                    cell = std::max(cell, 1 / (1 + 1.2F * (above.z() - level_)));
                }
            }
    }

    // Three box filters each way are nearly a Gaussian. Each pass also transposes.
    void soften()
    {
        constexpr int radius = 4;
        std::vector<float> next(cells_.size());
        for (int pass = 0; pass < 6; ++pass) {
            for (int row = 0; row < groundCells; ++row) {
                const float* line = &cells_[row * groundCells];
                float sum = 0;
                for (int column = -radius; column < groundCells; ++column) {
                    sum += column + radius < groundCells ? line[column + radius] : 0;
                    sum -= column > radius ? line[column - radius - 1] : 0;
                    if (column >= 0)
                        next[column * groundCells + row] = std::max(0.0F, sum) / (2 * radius + 1);
                }
            }
            cells_.swap(next);
        }
    }

    QImage image(float depth) const
    {
        QImage shade(groundCells, groundCells, QImage::Format_ARGB32_Premultiplied);
        std::ranges::transform(cells_, reinterpret_cast<QRgb*>(shade.bits()),
                               [&](float lost) { return qRgba(0, 0, 0, qRound(255 * depth * lost)); });
        return shade;
    }

private:
    static constexpr float cellSize = 2 * groundReach / groundCells;

    static float centreOf(int cell) { return (static_cast<float>(cell) + 0.5F) * cellSize - groundReach; }

    // Those whose centres lie between two coordinates, from the first to before the second.
    static std::pair<int, int> cellsBetween(float low, float high)
    {
        const auto from = [](float x) {
            return static_cast<int>(
                std::ceil(std::clamp<float>((x + groundReach) / cellSize - 0.5F, 0, groundCells)));
        };
        return {from(low), from(high)};
    }

    float level_;
    std::vector<float> cells_ = std::vector<float>(groundCells * groundCells);
};

void paintGround(QPainter& painter, const QRectF& area, const BodyFrame& frame, const Progress& progress)
{
    constexpr float clearance = 0.04F;
    constexpr float fadingDegrees = 12;
    const BodyScene& scene = frame.scene();
    const Orbit orbit = frame.orbit();
    const std::vector<Facet>& facets = scene.coarse ? scene.coarse->facets : scene.fine.facets;
    // The ground is not seen from below. From straight above a shadow would be a smudge round the body.
    const float presence = std::min({orbit.pitch / fadingDegrees, (90 - orbit.pitch) / fadingDegrees, 1.0F});
    if (presence <= 0 || facets.empty() || scene.top - scene.bottom < 1e-6F)
        return;

    const float level = scene.bottom - clearance;
    GroundShade shade(level);
    const QVector4D plane = scene.plane(frame.display.cut);
    for (const Facet& facet : facets)
        shade.cast(facet, plane);
    for (const Facet& facet : scene.section(frame.display.cut))
        shade.cast(facet, scene.plane({}));
    progress.check();
    shade.soften();

    const QMatrix4x4 projection = orbit.projection(area);
    const QVector3D origin = projection.map(QVector3D(0, 0, level));
    const QVector4D x = projection.column(0);
    const QVector4D y = projection.column(1);
    painter.setTransform({x.x(), x.y(), y.x(), y.y(), origin.x(), origin.y()});
    const QRectF ground(-groundReach, -groundReach, 2 * groundReach, 2 * groundReach);
    const bool dark = frame.inks.paper.lightness() < frame.inks.text.lightness();
    painter.drawImage(ground, shade.image(presence * (dark ? 0.8F : 0.4F)));
    if (dark) { // a pool of light, for the shadow to be seen in
        QRadialGradient pool({0, 0}, groundReach);
        pool.setStops({{0, QColor::fromRgbF(1, 1, 1, 0.13F * presence)},
                       {0.55, QColor::fromRgbF(1, 1, 1, 0.09F * presence)},
                       {1, QColor(255, 255, 255, 0)}});
        painter.fillRect(ground, pool);
    }
}

void paintGlass(QPainter& painter, const QTransform& outline, QColor tint)
{
    constexpr int stops = 12;
    QRadialGradient gradient({0, 0}, 1);
    for (int k = 0; k <= stops; ++k) {
        const float along = static_cast<float>(k) / stops;
        const float distanceSquared = 1 - along * along;
        tint.setAlphaF(Glass::opacityAt(distanceSquared));
        gradient.setColorAt(std::sqrt(distanceSquared), tint);
    }
    painter.setTransform(outline);
    painter.setPen(Qt::NoPen);
    painter.setBrush(gradient);
    painter.drawEllipse(QPointF(), 1, 1);
}

} // namespace

// The outline is the ellipse of the sum of arm * arm', and the transform is that matrix's Cholesky factor.
std::optional<QTransform> outlineOfEllipsoid(const BodyFrame& frame, const QRectF& area)
{
    const QMatrix4x4 projection = frame.orbit().projection(area);
    const std::vector<QVector3D> axes = frame.semiAxes();
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (const QVector3D& axis : axes) {
        const QPointF arm = projection.mapVector(axis).toPointF();
        xx += arm.x() * arm.x();
        xy += arm.x() * arm.y();
        yy += arm.y() * arm.y();
    }
    if (axes.size() < 2 || xx <= 0)
        return std::nullopt;
    const QPointF first(std::sqrt(xx), xy / std::sqrt(xx));
    const QPointF centre = projection.map(frame.centroid()).toPointF();
    return QTransform(first.x(), first.y(), 0, std::sqrt(std::max(0.0, yy - first.y() * first.y())),
                      centre.x(), centre.y());
}

void paintBackdrop(QImage& image, const BodyFrame& frame, const Progress& progress)
{
    QPainter painter(&image);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.setCompositionMode(QPainter::CompositionMode_DestinationOver);
    if (const auto outline = outlineOfEllipsoid(frame, image.rect()); outline && frame.display.ellipsoid)
        paintGlass(painter, *outline, frame.inks.glass);
    if (frame.display.shadow)
        paintGround(painter, image.rect(), frame, progress);
}

} // namespace tessera::ui
