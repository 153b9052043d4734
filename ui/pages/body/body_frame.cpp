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

QRgb dimmed(QRgb colour, float share)
{
    const auto by = static_cast<QRgb>(256 * share);
    return 0xFF000000 | ((colour & 0xFF00FF) * by >> 8 & 0xFF00FF) | ((colour & 0xFF00) * by >> 8 & 0xFF00);
}

// The shading is that of the shaders in body_renderer.cpp.
class Rasteriser {
public:
    Rasteriser(const BodyFrame& frame, QSize pixels)
        : frame_(frame), image_(pixels, QImage::Format_ARGB32_Premultiplied),
          depths_(static_cast<std::size_t>(pixels.width()) * pixels.height(), INFINITY),
          projection_(frame.orbit().projection(image_.rect())), light_(frame.light()),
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
        const float facing =
            std::fabs(QVector3D::dotProduct(normal, light_)) / std::max(normal.length(), 1e-30F);
        const QRgb colour =
            section ? frame_.inks.section.rgb()
                    : dimmed(frame_.colourOf(facet.simplex), 0.5F + 0.5F * std::min(facing, 1.0F));
        QVector3D altitudes(1e6, 1e6, 1e6); // in units of the frame's size
        const bool edges = frame_.display.edges && !section;
        for (int k = 0; k < 3 && edges; ++k)
            if ((facet.innerSides >> k & 1) == 0)
                altitudes[k] =
                    static_cast<float>(std::fabs(area) / std::sqrt(slope[k] * slope[k] + rise[k] * rise[k])) /
                    unit_;
        const float edgeShade =
            0.45F * std::clamp((std::max({altitudes[0], altitudes[1], altitudes[2]}) - 2) / 6, 0.0F, 1.0F);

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
                const float toEdge =
                    std::min({w[0] * altitudes[0], w[1] * altitudes[1], w[2] * altitudes[2]});
                pixels[column] = edges && toEdge < 1 ? dimmed(colour, 1 - edgeShade * (1 - toEdge)) : colour;
            }
        }
    }

    const BodyFrame& frame_;
    QImage image_;
    std::vector<float> depths_;
    QMatrix4x4 projection_;
    QVector3D light_;
    float unit_; // pixels
};

} // namespace

BodyInks::BodyInks(const QPalette& palette)
    : paper(palette.color(QPalette::Active, QPalette::Base)),
      text(palette.color(QPalette::Active, QPalette::Text)),
      accent(palette.color(QPalette::Active, QPalette::Highlight))
{
    plain = mixed(accent, paper.lightness() > text.lightness() ? paper : text, 0.55F);
    section = mixed(paper, text, 0.22F);
    open = turnedHue(accent, 170, paper);
    flat = turnedHue(accent, 105, paper);
}

ColourScale BodyFrame::scale() const
{
    ColourScale scale = result->colours->scale;
    scale.map = &colourMaps().at(display.colourMap);
    scale.missing = inks.section.rgb();
    return scale;
}

QRgb BodyFrame::colourOf(std::uint32_t simplex) const
{
    if (simplex == mesh::Body::noSource)
        return inks.section.rgb();
    return result->colours ? scale().colour(result->colours->values[simplex]) : inks.plain.rgb();
}

QVector3D BodyFrame::light() const
{
    return orbit().rotation().transposed().map(QVector3D(-0.3F, 0.45F, 1).normalized());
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
