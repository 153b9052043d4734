#include "ui/plots/plot_export.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "ui/plots/chart.h"

#include <QBuffer>
#include <QGraphicsScene>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace tessera::ui {
namespace {

constexpr QSize paperSize(880, 550);
constexpr int dotsPerInch = 96;
constexpr int sharpness = 2; // of a PNG, and of the images inside a drawing

void paintPlot(const PlotData& data, const QRectF& view, QPainter& painter, const QRectF& area)
{
    QPalette paper(Qt::white);
    paper.setColor(QPalette::Base, Qt::white);
    paper.setColor(QPalette::Text, Qt::black);
    QGraphicsScene scene;
    auto* chart = new Chart;
    scene.addItem(chart);
    chart->applyPalette(paper);
    chart->display(data, view, area.size(), sharpness);
    scene.render(&painter, area, {{}, area.size()});
}

void paint(const Figure& figure, QPaintDevice& device)
{
    QPainter painter(&device);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::LosslessImageRendering);
    const QRectF area(QPointF(), paperSize);
    painter.fillRect(area, Qt::white);
    figure.paint(painter, area);
}

void writePicture(const Figure& figure, const std::string& extension, QIODevice& out)
{
    if (extension == ".png") {
        imageOf(figure).save(&out, "PNG");
    } else if (extension == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&out);
        svg.setResolution(dotsPerInch);
        svg.setSize(paperSize);
        svg.setViewBox(QRect(QPoint(), paperSize));
        svg.setTitle(QStringLiteral("Tessera plot")); // Qt 6.4 does not escape this, so it holds no user text
        svg.setDescription(QString());
        paint(figure, svg);
    } else {
        QPdfWriter pdf(&out);
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(
            QPageSize(QSizeF(paperSize) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setTitle(figure.title);
        paint(figure, pdf);
    }
}

// XML has no way to write most control characters.
PlotData withPrintableText(PlotData data)
{
    const auto clean = [](QString& text) {
        std::replace_if(
            text.begin(), text.end(), [](QChar c) { return c < u' ' || c.unicode() >= 0xFFFE; }, u' ');
    };
    for (QString* text : {&data.title, &data.xTitle, &data.yTitle})
        clean(*text);
    for (PlotSeries& series : data.series)
        clean(series.name);
    std::ranges::for_each(data.categories, clean);
    return data;
}

} // namespace

Figure figureOf(const PlotData& data, const QRectF& view)
{
    const PlotData printable = withPrintableText(data);
    return {printable.title,
            [printable, view](QPainter& painter, const QRectF& area) {
                paintPlot(printable, view, painter, area);
            },
            [data](const std::filesystem::path& path, const Progress& progress) {
                data.saveAsCsv(path, progress);
            }};
}

QImage imageOf(const Figure& figure)
{
    QImage image(paperSize * sharpness, QImage::Format_RGB32);
    image.setDevicePixelRatio(sharpness);
    paint(figure, image);
    return image;
}

void checkPlotExtension(const QString& path)
{
    const std::string extension = extensionOf(path.toStdString());
    if (extension != ".png" && extension != ".svg" && extension != ".pdf" && extension != ".csv")
        throw InputError("the extension names no plot format", "End the name with .png, .svg, .pdf or .csv.",
                         path.toStdString());
}

void exportFigure(const Figure& figure, const QString& path)
{
    checkPlotExtension(path);
    const std::filesystem::path file = path.toStdString();
    if (extensionOf(file) == ".csv")
        return figure.saveData(file, {});
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    writePicture(figure, extensionOf(file), buffer);
    writeFile(file, buffer.data().toStdString());
}

} // namespace tessera::ui
