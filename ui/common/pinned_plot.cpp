#include "ui/common/pinned_plot.h"

#include "ui/common/workspace.h"

#include <QImage>
#include <QJsonArray>

#include <cstring>

namespace tessera::ui {
namespace {

constexpr int mostPinnedRows = 400;

QStringList pinnedStyleNames()
{
    return {"line", "dashed", "circles", "squares", "dots", "bars"};
}

// Each item is one or two doubles, which keep all their bits so, and may be NaN.
template <class Item>
QString packed(const QList<Item>& items)
{
    const QByteArray bytes(reinterpret_cast<const char*>(items.constData()), items.size() * sizeof(Item));
    return QString::fromLatin1(bytes.toBase64());
}

template <class Item>
QList<Item> unpacked(const QJsonValue& text)
{
    const QByteArray bytes = QByteArray::fromBase64(text.toString().toLatin1());
    QList<Item> items(bytes.size() / sizeof(Item));
    if (!items.isEmpty())
        std::memcpy(static_cast<void*>(items.data()), bytes.constData(), items.size() * sizeof(Item));
    return items;
}

QList<QPointF> pointsToPin(const PlotSeries& series, const QRectF& view)
{
    constexpr qsizetype most = 50'000;
    if (series.points.size() <= most)
        return series.points;
    QList<QPointF> kept;
    if (series.isLine())
        for (const QList<QPointF>& run : thinLine(series, view, {4000, 4000}))
            kept << run << QPointF(NAN, NAN);
    else
        for (const qsizetype k : thinMarkers(series.points, view, {300, 160}))
            kept << series.points[k];
    const qsizetype stride = kept.size() / most + 1;
    for (qsizetype k = 0; k * stride < kept.size(); ++k)
        kept[k] = kept[k * stride];
    kept.resize((kept.size() + stride - 1) / stride);
    return kept;
}

// Colours and sparse matrices are kept as they look, in four channels.
QJsonObject rasterToPin(const Raster& raster)
{
    const int rows = static_cast<int>(std::min<std::int64_t>(raster.rows(), mostPinnedRows));
    const int columns = static_cast<int>(std::min<std::int64_t>(raster.columns(), mostPinnedRows));
    QJsonObject stored{{"rows", rows}, {"columns", columns}};
    stored["place"] = QJsonArray{raster.corner.x(), raster.corner.y(), raster.cell.width() * raster.columns(),
                                 raster.cell.height() * raster.rows()};
    if (raster.entries || raster.inColour()) {
        const QImage image =
            raster.render(raster.extent(), {columns, rows}).convertToFormat(QImage::Format_RGBA8888);
        stored["colours"] = packed(QList<uchar>(image.constBits(), image.constBits() + image.sizeInBytes()));
        return stored;
    }
    QList<double> values;
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column) {
            const std::int64_t i = (2 * row + 1) * raster.rows() / (2 * rows);
            const std::int64_t j = (2 * column + 1) * raster.columns() / (2 * columns);
            values.append(raster.values.at(i * raster.columns() + j).real());
        }
    stored["values"] = packed(values);
    stored["range"] = QJsonArray{raster.scale.low, raster.scale.high};
    return stored;
}

std::optional<Raster> pinnedRaster(const QJsonValue& stored)
{
    const int rows = stored["rows"].toInt();
    const int columns = stored["columns"].toInt();
    const QJsonValue place = stored["place"];
    const QSizeF cell(place[2].toDouble() / columns, place[3].toDouble() / rows);
    if (std::min(rows, columns) < 1 || std::max(rows, columns) > mostPinnedRows ||
        !std::isnormal(cell.width()) || !std::isnormal(cell.height()))
        return std::nullopt;
    Raster raster{.values = {}, .corner = {place[0].toDouble(), place[1].toDouble()}, .cell = cell};
    if (const QList<double> values = unpacked<double>(stored["values"]); values.size() == rows * columns) {
        raster.values = HostArray::of(std::vector(values.begin(), values.end()), {rows, columns});
        raster.scale = {.low = stored["range"][0].toDouble(), .high = stored["range"][1].toDouble(1)};
    } else if (const QList<uchar> bytes = unpacked<uchar>(stored["colours"]);
               bytes.size() == 4 * rows * columns) {
        raster.values =
            HostArray::of(std::vector<std::int32_t>(bytes.begin(), bytes.end()), {rows, columns, 4});
        raster.scale.high = 255;
    } else {
        return std::nullopt;
    }
    return raster;
}

} // namespace

QJsonObject pinOf(const PlotData& plot)
{
    constexpr qsizetype mostSeries = 50;
    QJsonArray all;
    const QRectF view = plot.bounds();
    for (std::size_t k = 0; k < plot.series.size() && all.size() < mostSeries; ++k) {
        const PlotSeries& series = plot.series[k];
        all.append(QJsonObject{{"name", series.name},
                               {"label", series.label},
                               {"style", pinnedStyleNames()[static_cast<int>(series.style)]},
                               {"colour", plot.colourOf(k).name()},
                               {"weight", series.weight},
                               {"opacity", series.opacity},
                               {"parametric", series.parametric},
                               {"framed", series.framed},
                               {"listed", series.listed},
                               {"barWidth", series.barWidth},
                               {"edges", packed(series.edges)},
                               {"points", packed(pointsToPin(series, view))}});
    }
    QJsonObject pin{{"title", plot.title}, {"series", all}};
    if (plot.raster)
        pin["raster"] = rasterToPin(*plot.raster);
    return pin;
}

PlotData pinnedPlot(const QJsonObject& pin)
{
    PlotData plot{
        .title = pin["title"].toString(), .xTitle = {}, .yTitle = {}, .raster = pinnedRaster(pin["raster"])};
    for (const QJsonValue stored : pin["series"].toArray()) {
        PlotSeries series{.name = stored["name"].toString(),
                          .style = storedChoice(stored["style"], pinnedStyleNames(), PlotSeries::Style::Line),
                          .points = unpacked<QPointF>(stored["points"]),
                          .barWidth = storedNumber(stored["barWidth"], 0, 1e300, 0),
                          .label = stored["label"].toString(),
                          .weight = storedNumber(stored["weight"], 0.1, 10, 1),
                          .opacity = storedNumber(stored["opacity"], 0, 1, 1),
                          .parametric = stored["parametric"].toBool(),
                          .framed = stored["framed"].toBool(true),
                          .listed = stored["listed"].toBool(true),
                          .edges = unpacked<double>(stored["edges"])};
        if (series.edges.size() != series.points.size() + 1)
            series.edges.clear();
        if (const QColor colour = QColor::fromString(stored["colour"].toString()); colour.isValid())
            series.ink = colour;
        plot.series.push_back(std::move(series));
    }
    return plot;
}

} // namespace tessera::ui
