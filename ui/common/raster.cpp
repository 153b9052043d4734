#include "ui/common/raster.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "ui/common/sparse_picture.h"

#include <QImage>

namespace tessera::ui {
namespace {

// Along one axis, the elements that each pixel takes its colour from.
struct Samples {
    int each = 1;
    std::vector<std::int64_t> indices; // -1 outside the matrix
};

// `from` and `to` count cells. A pixel that covers several cells blends two, against moiré.
Samples samplesAlong(double from, double to, int pixels, std::int64_t length)
{
    Samples samples;
    samples.each = to - from > pixels ? 2 : 1;
    const int count = pixels * samples.each;
    for (int k = 0; k < count; ++k) {
        const double at = std::lerp(from, to, (k + 0.5) / count);
        samples.indices.push_back(at >= 0 && at < length ? static_cast<std::int64_t>(at) : -1);
    }
    return samples;
}

template <class ColourOf>
void fill(QImage& image, const Samples& down, const Samples& across, std::int64_t columns, ColourOf colourOf)
{
    const int shift = down.each / 2 + across.each / 2;
    for (int y = 0; y < image.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
        for (int x = 0; x < image.width(); ++x) {
            // Two channels to a word, with room for their sums.
            constexpr QRgb mask = 0x00FF00FF;
            QRgb even = 0;
            QRgb odd = 0;
            for (int i = 0; i < down.each; ++i)
                for (int j = 0; j < across.each; ++j) {
                    const std::int64_t row = down.indices[y * down.each + i];
                    const std::int64_t column = across.indices[x * across.each + j];
                    const QRgb colour = row < 0 || column < 0 ? 0 : colourOf(row * columns + column);
                    even += colour & mask;
                    odd += colour >> 8 & mask;
                }
            line[x] = (even >> shift & mask) | (odd >> shift & mask) << 8;
        }
    }
}

template <class T>
QRgb pixelOf(const T* channels, std::int64_t count, const ColourScale& scale)
{
    const auto byte = [&](int k) {
        const double light = (channels[k] - scale.low) / (scale.high - scale.low);
        return light > 0 ? qRound(255 * std::min(light, 1.0)) : 0;
    };
    return qPremultiply(qRgba(byte(0), byte(1), byte(2), count == 4 ? byte(3) : 255));
}

} // namespace

std::int64_t Raster::rows() const
{
    return entries ? entries->matrix().rows() : values.shape()[0];
}

std::int64_t Raster::columns() const
{
    return entries ? entries->matrix().columns() : values.shape()[1];
}

QRectF Raster::extent() const
{
    return QRectF(corner, QSizeF(cell.width() * columns(), cell.height() * rows())).normalized();
}

QImage Raster::render(const QRectF& view, QSize pixels) const
{
    if (entries)
        return entries->render(view, pixels);
    const double first = (view.top() - corner.y()) / cell.height();
    const double last = (view.bottom() - corner.y()) / cell.height();
    const Samples down = samplesAlong(std::min(first, last), std::max(first, last), pixels.height(), rows());
    const Samples across =
        samplesAlong((view.left() - corner.x()) / cell.width(), (view.right() - corner.x()) / cell.width(),
                     pixels.width(), columns());
    QImage image(pixels, QImage::Format_ARGB32_Premultiplied);
    withDType(values.dtype(), [&]<class T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            const T* elements = values.elements<T>().data();
            const std::int64_t depth = values.shape().back();
            if (inColour())
                fill(image, down, across, columns(),
                     [&](std::int64_t k) { return pixelOf(elements + k * depth, depth, scale); });
            else
                fill(image, down, across, columns(),
                     [&](std::int64_t k) { return scale.colour(elements[k]); });
        }
    });
    return image;
}

QString Raster::describe(QPointF point, QSizeF reach) const
{
    if (entries)
        return entries->describe(point, reach);
    const double across = (point.x() - corner.x()) / cell.width();
    const double down = (point.y() - corner.y()) / cell.height();
    if (!(across >= 0 && across < columns() && down >= 0 && down < rows()))
        return {};
    const auto row = static_cast<std::int64_t>(down);
    const auto column = static_cast<std::int64_t>(across);
    const std::int64_t position = row * columns() + column;
    const QString index = QStringLiteral("[%1, %2] = ").arg(row).arg(column);
    if (!inColour())
        return index + QString::fromStdString(io::formatElement(values, position));
    QStringList channels;
    for (std::int64_t k = 0, depth = values.shape().back(); k < depth; ++k)
        channels.append(QString::number(values.at(position * depth + k).real(), 'g', 4));
    return index + "(" + channels.join(", ") + ")";
}

} // namespace tessera::ui
