#include "ui/pages/body/body_frame.h"

#include <QPainter>
#include <QPalette>

namespace tessera::ui {
namespace {

QColor mixed(const QColor& a, const QColor& b, float share)
{
    return QColor::fromRgbF(std::lerp(a.redF(), b.redF(), share), std::lerp(a.greenF(), b.greenF(), share),
                            std::lerp(a.blueF(), b.blueF(), share));
}

QColor turnedHue(const QColor& colour, int degrees, const QColor& paper)
{
    return QColor::fromHsl((colour.hslHue() + 360 + degrees) % 360, 235, paper.lightness() > 127 ? 120 : 165);
}

QVector3D channelsOf(QRgb colour)
{
    return QVector3D(float(qRed(colour)), float(qGreen(colour)), float(qBlue(colour))) / 255;
}

QRgb packed(const QVector3D& channels)
{
    const auto byte = [&](int k) { return qRound(std::min(channels[k], 1.0F) * 255); };
    return qRgb(byte(0), byte(1), byte(2));
}

mesh::Vector firstThreeOf(const double* x, int dimension)
{
    return {x[0], dimension > 1 ? x[1] : 0, dimension > 2 ? x[2] : 0};
}

// The shading is that of the shaders in body_renderer.cpp.
class Rasteriser {
public:
    Rasteriser(const BodyFrame& frame, QSize pixels)
        : frame_(frame), image_(pixels, QImage::Format_ARGB32_Premultiplied),
          depths_(static_cast<std::size_t>(pixels.width()) * pixels.height(), INFINITY),
          projection_(frame.orbit().projection(image_.rect())), rotation_(frame.orbit().rotation()),
          glass_(frame.glass()), tint_(channelsOf(frame.inks.glass.rgb())), stepToCut_(frame.stepToCut()),
          unit_(static_cast<float>(pixels.width() / frame.size.width()))
    {
        image_.fill(0);
    }

    void draw(const std::vector<Facet>& facets, const QVector4D& plane, const Progress& progress)
    {
        const std::array rows{projection_.row(0), projection_.row(1), projection_.row(2)};
        for (std::size_t k = 0; k < facets.size(); ++k) {
            if (k % 256 == 0)
                progress.check();
            const auto along = [&v = facets[k].corners](const QVector4D& row) {
                return QVector3D(heightOver(row, v[0]), heightOver(row, v[1]), heightOver(row, v[2]));
            };
            const QVector3D heights = along(plane);
            if (std::min({heights[0], heights[1], heights[2]}) <= 0)
                fill(facets[k], along(rows[0]), along(rows[1]), along(rows[2]), heights);
        }
    }

    const QImage& image() const { return image_; }

private:
    // The sides of a facet that are drawn. An altitude is in units of the frame's size, and vast for other
    // sides.
    struct Lines {
        QVector3D edgeAltitudes{1e6, 1e6, 1e6};
        QVector3D creaseAltitudes{1e6, 1e6, 1e6};
        float edgeShade = 0;
        float creaseShade = 0;

        // How much darker they make the point with these weights of the corners.
        float shadeAt(const QVector3D& w) const
        {
            if (edgeShade == 0 && creaseShade == 0)
                return 0;
            const QVector3D toEdges = w * edgeAltitudes;
            const QVector3D toCreases = w * creaseAltitudes;
            const float nearEdge = 1 - std::min({toEdges[0], toEdges[1], toEdges[2], 1.0F});
            const float nearCrease =
                std::clamp(1.9F - 2 * std::min({toCreases[0], toCreases[1], toCreases[2]}), 0.0F, 1.0F);
            return std::min(1.0F, std::max(edgeShade * nearEdge, creaseShade * nearCrease));
        }
    };

    // Edges fade out as a facet shrinks to a few pixels.
    Lines linesOf(const Facet& facet, const std::array<double, 3>& slope, const std::array<double, 3>& rise,
                  double area) const
    {
        Lines lines;
        const bool creased = frame_.display.creases && facet.creases != 0;
        if (!frame_.display.edges && !creased)
            return lines;
        for (int k = 0; k < 3; ++k) {
            const float altitude =
                static_cast<float>(std::fabs(area) / std::sqrt(slope[k] * slope[k] + rise[k] * rise[k])) /
                unit_;
            if ((facet.innerSides >> k & 1) == 0)
                lines.edgeAltitudes[k] = altitude;
            if ((facet.creases >> k & 1) != 0)
                lines.creaseAltitudes[k] = altitude;
        }
        const float size = std::max({lines.edgeAltitudes[0], lines.edgeAltitudes[1], lines.edgeAltitudes[2]});
        lines.edgeShade = frame_.display.edges ? 0.3F * std::clamp((size - 2) / 6, 0.0F, 1.0F) : 0;
        lines.creaseShade = creased ? 0.6F : 0;
        return lines;
    }

    // The first pixel whose centre is at or past a coordinate.
    static int pixelFrom(double coordinate, int limit)
    {
        return static_cast<int>(std::ceil(std::clamp(coordinate - 0.5, 0.0, double(limit))));
    }

    // Each vector has a value for each corner.
    void fill(const Facet& facet, QVector3D x, QVector3D y, QVector3D z, QVector3D heights)
    {
        const int width = image_.width();
        const int top = pixelFrom(std::min({y[0], y[1], y[2]}), image_.height());
        const int bottom = pixelFrom(std::max({y[0], y[1], y[2]}), image_.height());
        const int left = pixelFrom(std::min({x[0], x[1], x[2]}), width);
        const int right = pixelFrom(std::max({x[0], x[1], x[2]}), width);
        if (top == bottom || left == right)
            return;

        // Twice the area between a pixel and side k is slope[k] * x + rise[k] * y + offset[k].
        std::array<double, 3> slope{}, rise{}, offset{};
        for (int k = 0; k < 3; ++k) {
            const int i = (k + 1) % 3;
            const int j = (k + 2) % 3;
            slope[k] = double(y[i]) - y[j];
            rise[k] = double(x[j]) - x[i];
            offset[k] = double(x[i]) * y[j] - double(x[j]) * y[i];
        }
        const double area = offset[0] + offset[1] + offset[2];
        if (area == 0)
            return;
        const bool section = area > 0 && frame_.paintsBacksAsSection();
        const auto& [a, b, c] = facet.corners;
        const QVector3D normal = QVector3D::crossProduct(b - a, c - a);
        const QVector3D colour =
            section ? channelsOf(frame_.inks.section.rgb())
                    : litColour(channelsOf(frame_.colourOf(facet.simplex)),
                                rotation_.mapVector(normal / std::max(normal.length(), 1e-30F)));
        const QRgb unmarked = packed(colour);
        const Lines lines = section ? Lines() : linesOf(facet, slope, rise, area);

        // A section is seen in the plane of the cut, and not where the facet behind it lies.
        std::array<QVector3D, 3> inBall{};
        for (int k = 0; k < 3 && glass_; ++k)
            inBall[k] = glass_->toBall.map(facet.corners[k] + (section ? heights[k] : 0) * stepToCut_);

        for (int row = top; row < bottom; ++row) {
            int begin = left;
            int end = right;
            std::array<double, 3> start{};
            for (int k = 0; k < 3; ++k) {
                start[k] = rise[k] * (row + 0.5) + offset[k];
                if (slope[k] * area > 0)
                    begin = std::max(begin, pixelFrom(-start[k] / slope[k], width));
                else if (slope[k] != 0)
                    end = std::min(end, pixelFrom(-start[k] / slope[k], width));
            }
            auto* pixels = reinterpret_cast<QRgb*>(image_.scanLine(row));
            float* depths = &depths_[static_cast<std::size_t>(row) * width];
            for (int column = begin; column < end; ++column) {
                const auto weight = [&, per = 1 / area](int k) {
                    return static_cast<float>((slope[k] * (column + 0.5) + start[k]) * per);
                };
                const QVector3D w(weight(0), weight(1), weight(2));
                const float depth = QVector3D::dotProduct(w, z) + (section ? 1e-5F : 0);
                if (depth >= depths[column] || QVector3D::dotProduct(w, heights) > 0)
                    continue;
                depths[column] = depth;
                const float shade = lines.shadeAt(w);
                const float opacity =
                    glass_ ? glass_->opacityBefore(w[0] * inBall[0] + w[1] * inBall[1] + w[2] * inBall[2])
                           : 0;
                pixels[column] = shade == 0 && opacity == 0
                                     ? unmarked
                                     : packed(colour * ((1 - shade) * (1 - opacity)) + tint_ * opacity);
            }
        }
    }

    const BodyFrame& frame_;
    QImage image_;
    std::vector<float> depths_;
    QMatrix4x4 projection_;
    QMatrix4x4 rotation_;
    std::optional<Glass> glass_;
    QVector3D tint_;
    QVector3D stepToCut_;
    float unit_; // pixels
};

} // namespace

BodyInks::BodyInks(const QPalette& palette)
    : paper(palette.color(QPalette::Active, QPalette::Base)),
      text(palette.color(QPalette::Active, QPalette::Text)),
      accent(palette.color(QPalette::Active, QPalette::Highlight))
{
    plain = mixed(accent, paper.lightness() > text.lightness() ? paper : text, 0.4F);
    section = mixed(paper, text, 0.22F);
    open = turnedHue(accent, 170, paper);
    flat = turnedHue(accent, 105, paper);
    glass = mixed(accent, Qt::white, 0.3F);
}

ColourScale BodyFrame::scale() const
{
    ColourScale scale = result->colours->scale;
    scale.map = &colourMaps().at(display.colourMap);
    if (!result->colours->categories.isEmpty() && !scale.map->diverging)
        scale.low -= 0.35 * (scale.high - scale.low); // the darkest colours would hide a group's shape
    scale.missing = inks.section.rgb();
    return scale;
}

QRgb BodyFrame::colourOf(std::uint32_t simplex) const
{
    if (simplex == mesh::Body::noSource)
        return inks.section.rgb();
    return result->colours ? scale().colour(result->colours->values[simplex]) : inks.plain.rgb();
}

QVector3D BodyFrame::centroid() const
{
    return scene().place(firstThreeOf(result->moments->centroid.data(), result->moments->dimension));
}

std::vector<QVector3D> BodyFrame::semiAxes() const
{
    const taylor::Moments& moments = *result->moments;
    const int d = moments.dimension;
    std::vector<QVector3D> arms;
    for (int i = 0; i < d && d <= 3; ++i) {
        const mesh::Vector axis = firstThreeOf(&moments.principalAxes[i * d], d);
        const float length = scene().placeLength(moments.semiAxes[i]);
        if (length > 1e-6F && std::isfinite(length))
            arms.push_back(QVector3D(float(axis.x), float(axis.y), float(axis.z)) * length);
    }
    return arms;
}

std::optional<Glass> BodyFrame::glass() const
{
    const std::vector<QVector3D> arms = semiAxes();
    if (!display.ellipsoid || arms.size() < 3 || arms[2].length() < 1e-3F) // thinner, floats lose the ball
        return std::nullopt;
    Glass made;
    for (int i = 0; i < 3; ++i)
        made.toBall.setRow(i, QVector4D(arms[i] / arms[i].lengthSquared(), 0));
    made.toBall.translate(-centroid());
    made.outward = made.toBall.mapVector(orbit().rotation().row(2).toVector3D()).normalized();
    return made;
}

QVector3D BodyFrame::stepToCut() const
{
    const QVector3D toViewer = orbit().rotation().row(2).toVector3D();
    const float rate = QVector3D::dotProduct(scene().plane(display.cut).toVector3D(), toViewer);
    return std::fabs(rate) > 1e-4F ? -toViewer / rate : QVector3D();
}

QImage rasterise(const BodyFrame& frame, const Progress& progress)
{
    const bool smoothed = !frame.moving && frame.sharpness < 1.5;
    Rasteriser rasteriser(frame, frame.pixels() * (smoothed ? 2 : 1));
    rasteriser.draw(frame.shapes().facets, frame.scene().plane(frame.display.cut), progress);
    rasteriser.draw(frame.scene().section(frame.display.cut), frame.scene().plane({}), progress);
    return rasteriser.image().scaled(frame.pixels(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

void paintStrokes(QImage& image, const BodyFrame& frame, const Progress& progress)
{
    constexpr std::size_t mostBold = 3000; // wide lines are slow
    const QMatrix4x4 projection = frame.orbit().projection(image.rect());
    const QVector4D plane = frame.scene().plane(frame.display.cut);
    QPainter painter(&image);
    const auto paint = [&](const std::vector<Stroke>& strokes, const QColor* colour) {
        const bool bold = strokes.size() <= mostBold;
        painter.setRenderHint(QPainter::Antialiasing, bold || !frame.moving);
        QPen pen(Qt::SolidPattern, bold ? 2.2 * frame.sharpness : 1, Qt::SolidLine, Qt::RoundCap);
        for (const Stroke& whole : strokes) {
            progress.check();
            const std::optional<Stroke> stroke = clipped(whole, plane);
            if (!stroke)
                continue;
            pen.setColor(colour                  ? *colour
                         : frame.result->colours ? QColor(frame.colourOf(stroke->simplex))
                                                 : frame.inks.accent);
            painter.setPen(pen);
            const QLineF line(projection.map(stroke->ends[0]).toPointF(),
                              projection.map(stroke->ends[1]).toPointF());
            if (line.length() >= 1)
                painter.drawLine(line);
            else if (bold)
                painter.drawEllipse(line.p1(), pen.widthF() / 2, pen.widthF() / 2);
            else
                painter.drawPoint(line.p1());
        }
    };
    paint(frame.shapes().strokes, nullptr);
    if (frame.display.faults) {
        paint(frame.scene().openEdges, &frame.inks.open);
        paint(frame.scene().flatEdges, &frame.inks.flat);
    }
}

} // namespace tessera::ui
