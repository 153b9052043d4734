#include "ui/plots/plot_export.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "ui/common/workspace.h"
#include "ui/plots/chart.h"

#include <QBuffer>
#include <QGuiApplication>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

namespace tessera::ui {
namespace {

constexpr int dotsPerInch = 96; // of a drawing's own coordinates
constexpr double millimetresPerInch = 25.4;

// Qt's fonts come in whole pixels. So the figure is painted in the window's font, at the scale that gives
// this the size asked for. `size` is the device's.
void paintScaled(const Figure& figure, const FigureFormat& format, QPaintDevice& device, QSizeF size)
{
    QPainter painter(&device);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::LosslessImageRendering);
    painter.fillRect(QRectF({}, size), Qt::white);
    const QFont font = scalableFont(QGuiApplication::font());
    const double scale = size.width() / format.inches().width() * format.fontPoints / 72 / font.pixelSize();
    painter.scale(scale, scale);
    painter.setFont(font);
    figure.paint(painter, {{}, size / scale});
}

// Qt rounds the size to whole dots, so it is written anew.
QByteArray svgOf(const Figure& figure, const FigureFormat& format)
{
    const QSizeF dots = format.inches() * dotsPerInch;
    QBuffer out;
    QSvgGenerator svg;
    svg.setOutputDevice(&out);
    svg.setResolution(dotsPerInch);
    svg.setViewBox(QRectF({}, dots));
    svg.setTitle(QStringLiteral("Tessera plot")); // Qt 6.4 does not escape this, so it holds no user text
    svg.setDescription(QString());
    paintScaled(figure, format, svg, dots);
    const QString unit = FigureFormat::unitNames()[static_cast<int>(format.unit)];
    const QString size = QStringLiteral(R"( width="%1%3" height="%2%3")")
                             .arg(format.size.width())
                             .arg(format.size.height())
                             .arg(unit);
    QByteArray text = out.data();
    return text.insert(text.indexOf("<svg") + 4, size.toLatin1());
}

// Qt gives a page a whole number of points, so the figure takes the nearest.
QByteArray pdfOf(const Figure& figure, const FigureFormat& format)
{
    const QSize points = (format.inches() * 72).toSize();
    QBuffer out;
    out.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&out);
    pdf.setResolution(dotsPerInch);
    pdf.setPageSize(QPageSize(points, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    pdf.setTitle(figure.title);
    pdf.setCreator(QStringLiteral("Tessera"));
    paintScaled(figure, {QSizeF(points) / 72, FigureFormat::Unit::Inches, format.fontPoints}, pdf,
                QSizeF(points) / 72 * dotsPerInch);
    return out.data();
}

QByteArray pngOf(const Figure& figure, const FigureFormat& format)
{
    QImage image = imageOf(figure, format);
    const int dotsPerMetre = qRound(1000 / millimetresPerInch * image.width() / format.inches().width());
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    QBuffer out;
    image.save(&out, "PNG");
    return out.data();
}

} // namespace

void FigureFormat::setSize(const QString& text)
{
    static const QRegularExpression form(R"(^\s*(\d+\.?\d*)\s*[x×]\s*(\d+\.?\d*)\s*(mm|in|px)\s*$)");
    const QRegularExpressionMatch match = form.match(text.toLower());
    if (!match.hasMatch())
        throw InputError(quote(text.toStdString()) + " is not a figure's size",
                         "Give a width, a height and mm, in or px, as in 85x60mm.");
    size = {match.captured(1).toDouble(), match.captured(2).toDouble()};
    unit = static_cast<Unit>(unitNames().indexOf(match.captured(3)));
}

QSizeF FigureFormat::inches() const
{
    return size / (unit == Unit::Millimetres ? millimetresPerInch : unit == Unit::Pixels ? dotsPerInch : 1);
}

QSize FigureFormat::pixels() const
{
    constexpr int printedDotsPerInch = 300;
    constexpr int mostPixels = 8192;
    const QSize all = (unit == Unit::Pixels ? size : inches() * printedDotsPerInch).toSize();
    return all.scaled(all.boundedTo({mostPixels, mostPixels}), Qt::KeepAspectRatio);
}

void FigureFormat::check() const
{
    const double shorter = std::min(inches().width(), inches().height());
    const double longer = std::max(inches().width(), inches().height());
    if (!(fontPoints >= 3 && fontPoints <= 100))
        throw InputError("the font size is out of range", "Give from 3 to 100 points.");
    if (!(longer * dotsPerInch <= 8192))
        throw InputError("the figure is too large", "Keep each side within 2,160 mm, 85 in or 8,192 px.");
    if (!(shorter * 72 >= 7 * fontPoints))
        throw InputError("the figure is too small for its type",
                         "Make each side at least 7 times the font size, or choose a smaller font.");
}

std::optional<FigureFormat> FigureFormat::fromJson(const QJsonValue& stored)
{
    const FigureFormat format{{stored["width"].toDouble(), stored["height"].toDouble()},
                              storedChoice(stored["unit"], unitNames(), Unit::Millimetres),
                              stored["font"].toDouble()};
    try {
        format.check();
        return format;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

QJsonObject FigureFormat::toJson() const
{
    return {{"width", size.width()},
            {"height", size.height()},
            {"unit", unitNames()[static_cast<int>(unit)]},
            {"font", fontPoints}};
}

Figure figureOf(const PlotData& data, const QRectF& view)
{
    return {data.title,
            [data, view](QPainter& painter, const QRectF& area) {
                Chart(data, view, view, area, painter.font()).paint(painter, {});
            },
            [data](const std::filesystem::path& path, const Progress& progress) {
                data.saveAsCsv(path, progress);
            }};
}

QImage imageOf(const Figure& figure, const FigureFormat& format, QSize pixels)
{
    QImage image(pixels.isValid() ? pixels : format.pixels(), QImage::Format_RGB32);
    if (image.isNull())
        throw LimitError("the picture is too large for memory", "Choose a smaller one.");
    paintScaled(figure, format, image, image.size());
    return image;
}

void checkPlotExtension(const QString& path)
{
    const std::string extension = extensionOf(path.toStdString());
    if (extension != ".png" && extension != ".svg" && extension != ".pdf" && extension != ".csv")
        throw InputError("the extension names no plot format", "End the name with .png, .svg, .pdf or .csv.",
                         path.toStdString());
}

void exportFigure(const Figure& figure, const QString& path, const FigureFormat& format,
                  const Progress& progress)
{
    checkPlotExtension(path);
    const std::filesystem::path file = path.toStdString();
    const std::string extension = extensionOf(file);
    if (extension == ".csv")
        return figure.saveData(file, progress);
    format.check();
    const QByteArray bytes = (extension == ".png"   ? pngOf
                              : extension == ".svg" ? svgOf
                                                    : pdfOf)(figure, format);
    progress.check();
    writeFile(file, bytes.toStdString());
}

} // namespace tessera::ui
