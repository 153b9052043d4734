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

constexpr QSize figure(880, 550);
constexpr int dotsPerInch = 96;

void paint(const PlotData& data, const QRectF& view, QPaintDevice& device)
{
    QPalette paper(Qt::white);
    paper.setColor(QPalette::Base, Qt::white);
    paper.setColor(QPalette::Text, Qt::black);
    QGraphicsScene scene;
    auto* chart = new Chart;
    scene.addItem(chart);
    chart->applyPalette(paper);
    chart->resize(figure);
    chart->display(data, view, figure);
    QPainter painter(&device);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF area(QPointF(), figure);
    scene.render(&painter, area, area);
}

void writePicture(const PlotData& data, const QRectF& view, const std::string& extension, QIODevice& out)
{
    if (extension == ".png") {
        constexpr int scale = 2;
        QImage image(figure * scale, QImage::Format_RGB32);
        image.setDevicePixelRatio(scale);
        image.fill(Qt::white);
        paint(data, view, image);
        image.save(&out, "PNG");
    } else if (extension == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&out);
        svg.setResolution(dotsPerInch);
        svg.setSize(figure);
        svg.setViewBox(QRect(QPoint(), figure));
        svg.setTitle(QStringLiteral("Tessera plot")); // Qt 6.4 does not escape this, so it holds no user text
        svg.setDescription(QString());
        paint(data, view, svg);
    } else {
        QPdfWriter pdf(&out);
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(figure) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setTitle(data.title);
        paint(data, view, pdf);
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
    return data;
}

} // namespace

void checkPlotExtension(const QString& path)
{
    const std::string extension = extensionOf(path.toStdString());
    if (extension != ".png" && extension != ".svg" && extension != ".pdf" && extension != ".csv")
        throw InputError("the extension names no plot format", "End the name with .png, .svg, .pdf or .csv.",
                         path.toStdString());
}

void exportPlot(const PlotData& data, const QRectF& view, const QString& path)
{
    checkPlotExtension(path);
    const std::filesystem::path file = path.toStdString();
    if (extensionOf(file) == ".csv")
        return writeFile(file, data.toCsv());
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    writePicture(withPrintableText(data), view, extensionOf(file), buffer);
    writeFile(file, buffer.data().toStdString());
}

} // namespace tessera::ui
