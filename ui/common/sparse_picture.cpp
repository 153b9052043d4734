#include "ui/common/sparse_picture.h"

#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"

#include <QImage>

#include <array>

namespace tessera::ui {
namespace {

// A shade is 0 for no entry, 1 for fill-in, 2 for a zero, and above that rises with the magnitude.
constexpr int fillShade = 1;
constexpr int zeroShade = 2;
constexpr int lastShade = 255;

// One axis of a view, in which block k covers the coordinates from k to k + 1.
class PixelAxis {
public:
    PixelAxis(double start, double length, int shift, int pixels, int leastMark)
        : start_(std::ldexp(start + 0.5, -shift)), density_(std::ldexp(pixels / length, shift)),
          pixels_(pixels), leastMark_(leastMark), gap_(density_ >= 8 * leastMark ? 1 : 0)
    {
    }

    std::pair<int, int> blocksInSight(int count) const
    {
        return {within(start_, count), within(start_ + pixels_ / density_ + 1, count)};
    }

    // A block that is in sight gets at least a pixel.
    std::pair<int, int> pixelsOf(int block) const
    {
        const double from = (block - start_) * density_;
        const int end = std::max(within(from + leastMark_, pixels_), within(from + density_ - gap_, pixels_));
        return {within(from, pixels_), end};
    }

private:
    static int within(double x, int end) { return static_cast<int>(std::clamp<double>(x, 0, end)); }

    double start_;
    double density_; // pixels for each block
    int pixels_;
    int leastMark_;
    int gap_;
};

// The positions of a row's entries in the columns from `first` to before `end`.
std::pair<int, int> entriesBetween(const sparse::Pattern& pattern, int row, int first, int end)
{
    const int* all = pattern.indices.data();
    const int* from = all + pattern.starts[row];
    const int* to = all + pattern.starts[row + 1];
    if (from != to && *from < first)
        from = std::lower_bound(from, to, first);
    if (from != to && to[-1] >= end)
        to = std::lower_bound(from, to, end);
    return {from - all, to - all};
}

} // namespace

SparsePicture::SparsePicture(QString name, sparse::Matrix matrix, const Progress& progress,
                             std::vector<bool> filled)
    : name_(std::move(name)), matrix_(std::move(matrix)), filled_(std::move(filled)), layers_(1)
{
    constexpr std::size_t quickToDraw = 100'000;
    constexpr int fewRows = 256;
    shadeEntries();
    const auto cost = [&](const Layer& layer) {
        return layer.shades.size() + patternOf(layer).starts.size();
    };
    Layer passedOver;
    for (const Layer* last = layers_.data();
         cost(*last) > quickToDraw && std::min(patternOf(*last).rows, patternOf(*last).columns) > fewRows;) {
        progress.check();
        passedOver = halved(*last);
        last = 2 * cost(passedOver) < cost(layers_.back())
                   ? &layers_.emplace_back(std::exchange(passedOver, {}))
                   : &passedOver;
    }
}

void SparsePicture::shadeEntries()
{
    constexpr double mostDecades = 20;
    std::vector<float> logs(matrix_.entries());
    float low = INFINITY;
    float high = -INFINITY;
    for (std::size_t k = 0; k < logs.size(); ++k) {
        const std::complex<double> z = matrix_.values().at(static_cast<std::int64_t>(k));
        logs[k] = static_cast<float>(std::log10(z.imag() == 0 ? std::fabs(z.real()) : std::abs(z)));
        if (std::isfinite(logs[k]) && !isFill(k)) {
            low = std::min(low, logs[k]);
            high = std::max(high, logs[k]);
        }
    }
    if (low > high)
        low = high = 0;
    const double margin = high - low < 1e-3 ? 0.5 : 0;
    scale_ = {.map = &markColours(),
              .low = std::max<double>(low, high - mostDecades) - margin,
              .high = high + margin,
              .missing = qRgb(150, 150, 150)};
    scale_.logarithmic = true;
    layers_[0].shades.resize(logs.size());
    for (std::size_t k = 0; k < logs.size(); ++k) {
        const int bySize =
            logs[k] == -INFINITY ? zeroShade : std::min(zeroShade + 1 + scale_.level(logs[k]), lastShade);
        layers_[0].shades[k] = isFill(k) ? fillShade : bySize;
    }
}

const sparse::Pattern& SparsePicture::patternOf(const Layer& layer) const
{
    return layer.shift == 0 ? matrix_.pattern() : layer.blocks;
}

SparsePicture::Layer SparsePicture::halved(const Layer& layer) const
{
    const sparse::Pattern& fine = patternOf(layer);
    Layer coarse{layer.shift + 1, {fine.rows - fine.rows / 2, fine.columns - fine.columns / 2}};
    std::vector<int>& columns = coarse.blocks.indices;
    for (int row = 0; row < coarse.blocks.rows; ++row) {
        // Merges two rows.
        const int middle = fine.starts[2 * row + 1];
        const int end = fine.starts[std::min(2 * row + 2, fine.rows)];
        for (int upper = fine.starts[2 * row], lower = middle; upper < middle || lower < end;) {
            const bool fromUpper =
                lower == end || (upper < middle && fine.indices[upper] < fine.indices[lower]);
            const int k = fromUpper ? upper++ : lower++;
            if (std::ssize(columns) == coarse.blocks.starts.back() || columns.back() != fine.indices[k] / 2) {
                columns.push_back(fine.indices[k] / 2);
                coarse.shades.push_back(0);
            }
            coarse.shades.back() = std::max(coarse.shades.back(), layer.shades[k]);
        }
        coarse.blocks.starts.push_back(static_cast<int>(columns.size()));
    }
    return coarse;
}

QImage SparsePicture::render(const QRectF& view, QSize pixels) const
{
    if (pixels.isEmpty())
        return {};
    const double cellsInAPixel = std::min(view.width() / pixels.width(), view.height() / pixels.height());
    const Layer& layer = *std::find_if(layers_.rbegin(), layers_.rend() - 1, [&](const Layer& candidate) {
        return std::ldexp(1, candidate.shift) <= cellsInAPixel;
    });
    const sparse::Pattern& pattern = patternOf(layer);
    const int leastMark = 1 + std::min(pixels.width(), pixels.height()) / 400;
    const PixelAxis across(view.left(), view.width(), layer.shift, pixels.width(), leastMark);
    const PixelAxis down(view.top(), view.height(), layer.shift, pixels.height(), leastMark);

    QImage shades(pixels, QImage::Format_Indexed8);
    shades.fill(0);
    std::uint8_t* const bits = shades.bits();
    const qsizetype stride = shades.bytesPerLine();
    const auto [firstRow, endRow] = down.blocksInSight(pattern.rows);
    const auto [firstColumn, endColumn] = across.blocksInSight(pattern.columns);
    for (int row = firstRow; row < endRow; ++row) {
        const auto [top, bottom] = down.pixelsOf(row);
        for (auto [k, end] = entriesBetween(pattern, row, firstColumn, endColumn); k < end; ++k) {
            const auto [left, right] = across.pixelsOf(pattern.indices[k]);
            const std::uint8_t shade = layer.shades[k];
            for (std::uint8_t* line = bits + top * stride; line < bits + bottom * stride; line += stride)
                for (int x = left; x < right; ++x)
                    line[x] = std::max(line[x], shade);
        }
    }
    shades.setColorTable(QList<QRgb>{0, fillColour, scale_.missing} +
                         scale_.map->colours.first(lastShade - zeroShade));
    return shades.convertToFormat(QImage::Format_ARGB32_Premultiplied);
}

QString SparsePicture::describe(QPointF point, QSizeF reach) const
{
    const auto around = [](double centre, double radius, int count) {
        return std::array{static_cast<int>(std::clamp<double>(centre - radius + 0.5, 0, count)),
                          static_cast<int>(std::clamp<double>(centre + radius + 1.5, 0, count))};
    };
    const sparse::Pattern& pattern = matrix_.pattern();
    const auto [firstRow, endRow] = around(point.y(), reach.height(), pattern.rows);
    const auto [firstColumn, endColumn] = around(point.x(), reach.width(), pattern.columns);
    double nearest = INFINITY;
    int row = 0;
    int position = -1;
    for (int i = firstRow; i < endRow; ++i)
        for (auto [k, end] = entriesBetween(pattern, i, firstColumn, endColumn); k < end; ++k) {
            const QPointF offset = QPointF(pattern.indices[k], i) - point;
            if (const double distance = QPointF::dotProduct(offset, offset); distance < nearest)
                std::tie(nearest, row, position) = std::tuple(distance, i, k);
        }
    if (position < 0)
        return {};
    return name_ + QStringLiteral("[%1, %2] = ").arg(row).arg(pattern.indices[position]) +
           QString::fromStdString(io::formatElement(matrix_.values(), position)) +
           (isFill(position) ? ", fill-in" : "");
}

} // namespace tessera::ui
