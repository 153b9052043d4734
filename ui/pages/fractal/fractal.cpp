#include "ui/pages/fractal/fractal.h"

#include "core/base/files.h"
#include "ui/common/command_line.h"

#include <QIODevice>

#include <cfloat>

namespace tessera::ui {
namespace {

constexpr QRgb inside = 0xFF000000;

ColourScale scaleOf(const ColourMap& map)
{
    return {.map = &map, .cyclic = true, .missing = inside};
}

QList<QRgb> colourTable(const ColourMap& map)
{
    return map.colours + QList<QRgb>{inside};
}

template <class Coordinate>
HostArray coordinates(int count, Type precision, Coordinate coordinate)
{
    HostArray values(dtypeOf(precision), {count});
    withRealType(precision, [&]<class T>(T) {
        for (int k = 0; k < count; ++k)
            values.elements<T>()[k] = static_cast<T>(coordinate(k));
    });
    return values;
}

// Runs the script on a rectangle of samples, each of which is `coarseness` pixels wide.
array::Outcome escapeCounts(const FractalRequest& request, const QRect& samples, int coarseness,
                            DeviceRegistry& devices, const Progress& progress)
{
    const FractalSettings& settings = request.settings;
    const auto centreOf = [&](int column, int row) {
        return request.viewport.pointAt((samples.topLeft() + QPointF(column + 0.5, row + 0.5)) * coarseness);
    };
    const array::Script script{.source = {settings.script.toStdString(), "script"},
                               .inputs = {{"x", coordinates(samples.width(), settings.precision,
                                                            [&](int k) { return centreOf(k, 0).x(); })},
                                          {"y", coordinates(samples.height(), settings.precision,
                                                            [&](int k) { return centreOf(0, k).y(); })}},
                               .parameters = parametersOf(request),
                               .device = settings.device.toStdString(),
                               .precision = settings.precision};

    array::Outcome outcome = array::run(script, devices, progress);
    if (const Shape wanted{samples.height(), samples.width()}; outcome.value.shape() != wanted)
        throw InputError("the script's result has the shape " + describe(outcome.value.shape()),
                         "End it with one number for each pixel, in the shape (len(y), len(x)).");
    if (isComplex(outcome.value.dtype()))
        throw InputError("the script's result is complex", "End it with real numbers, such as abs(z).");
    return outcome;
}

QImage blankLevels(QSize size)
{
    QImage levels(size, QImage::Format_Indexed8);
    if (levels.isNull())
        throw LimitError("the picture is too large for memory", "Choose a smaller one.");
    return levels;
}

void putLevels(const HostArray& counts, QImage& levels, QPoint corner)
{
    const ColourScale scale = scaleOf(colourMaps().front());
    const std::int64_t columns = counts.shape()[1];
    withDType(counts.dtype(), [&]<class T>(T) {
        for (int row = 0; row < counts.shape()[0]; ++row)
            std::ranges::transform(counts.elements<T>().subspan(row * columns, columns),
                                   levels.scanLine(corner.y() + row) + corner.x(), [&](T count) {
                                       return static_cast<uchar>(scale.level(std::real(count)));
                                   });
    });
}

// Lets Qt's encoder write to a file, and keeps an error or a cancellation from unwinding through it.
class FileSink : public QIODevice {
public:
    FileSink(const std::filesystem::path& path, const Progress& progress) : file_(path), progress_(progress)
    {
        QIODevice::open(WriteOnly);
    }

    void save(const QImage& image)
    {
        const bool saved = image.save(this, "PNG");
        if (error_)
            std::rethrow_exception(error_);
        if (!saved)
            throw Error("the picture could not be encoded", "Choose a smaller one.");
        file_.commit();
    }

private:
    qint64 readData(char*, qint64) override { return -1; }

    qint64 writeData(const char* bytes, qint64 count) override
    {
        try {
            progress_.check();
            file_.write({bytes, static_cast<std::size_t>(count)});
            return count;
        } catch (const std::exception&) {
            error_ = std::current_exception();
            return -1;
        }
    }

    AtomicFile file_;
    const Progress& progress_;
    std::exception_ptr error_;
};

} // namespace

// The division comes last, so that no device can fuse it with the sum: standaloneScript() gives the same
// bits.
QPointF Viewport::pointAt(QPointF position) const
{
    return centre + QPointF(position.x() - pixels.width() / 2.0, pixels.height() / 2.0 - position.y()) *
                        span / std::min(pixels.width(), pixels.height());
}

QPointF Viewport::positionOf(QPointF point) const
{
    return {pixels.width() / 2.0 + (point.x() - centre.x()) / pixelSize(),
            pixels.height() / 2.0 - (point.y() - centre.y()) / pixelSize()};
}

int Viewport::decimals() const
{
    return static_cast<int>(std::clamp(std::ceil(-std::log10(pixelSize())), 1.0, 16.0));
}

// Orbits are of about unit size wherever they start.
bool Viewport::outruns(Type precision) const
{
    const double size = std::max({1.0, std::fabs(centre.x()), std::fabs(centre.y())});
    return pixelSize() < size * (precision == Type::F32 ? FLT_EPSILON : DBL_EPSILON);
}

// QPointF's own comparison takes near for equal.
bool Viewport::operator==(const Viewport& other) const
{
    return centre.x() == other.centre.x() && centre.y() == other.centre.y() && span == other.span &&
           pixels == other.pixels;
}

std::optional<double> FractalFrame::countAt(QPointF point) const
{
    const QPointF sample = request.viewport.positionOf(point) / coarseness;
    if (!(sample.x() >= 0 && sample.x() < levels.width() && sample.y() >= 0 && sample.y() < levels.height()))
        return std::nullopt;
    return outcome.value
        .at(static_cast<std::int64_t>(sample.y()) * levels.width() + static_cast<int>(sample.x()))
        .real();
}

QImage FractalFrame::picture(const ColourMap& map) const
{
    QImage image = levels;
    image.setColorTable(colourTable(map));
    return image.convertToFormat(QImage::Format_RGB32);
}

PlotData FractalFrame::plot(const ColourMap& map) const
{
    const double side = coarseness * request.viewport.pixelSize();
    Raster raster{outcome.value, scaleOf(map), request.viewport.pointAt({}), {side, -side}};
    raster.scale.high = request.settings.iterations;
    const QString title = request.julia
                              ? "Julia set of " + pointText({request.julia->real(), request.julia->imag()}, 6)
                              : QStringLiteral("Mandelbrot set");
    return {.title = title, .xTitle = "Real part", .yTitle = "Imaginary part", .raster = std::move(raster)};
}

FractalFrame renderFrame(const FractalRequest& request, int coarseness, DeviceRegistry& devices,
                         const Progress& progress)
{
    const Stopwatch watch;
    const QSize samples((request.viewport.pixels.width() + coarseness - 1) / coarseness,
                        (request.viewport.pixels.height() + coarseness - 1) / coarseness);
    FractalFrame frame{request, coarseness,
                       escapeCounts(request, {{}, samples}, coarseness, devices, progress),
                       blankLevels(samples)};
    putLevels(frame.outcome.value, frame.levels, {});
    frame.seconds = watch.seconds() - frame.outcome.timings.compile;
    return frame;
}

// The centre moves in step with the span, so that one point of the picture stays where it is.
Viewport onTheWay(const Viewport& from, const Viewport& to, double share)
{
    const double span = from.span * std::pow(to.span / from.span, share);
    const double left = from.span == to.span ? 1 - share : (span - to.span) / (from.span - to.span);
    return {to.centre + left * (from.centre - to.centre), span, to.pixels};
}

void savePicture(const FractalRequest& request, const ColourMap& map, const std::filesystem::path& path,
                 DeviceRegistry& devices, const Progress& progress)
{
    constexpr int side = 1024;
    if (extensionOf(path) != ".png")
        throw InputError("a large picture is a PNG file", "End the name with .png.", path.string());
    FileSink sink(path, progress); // first, so that a bad path wastes no work
    const QSize size = request.viewport.pixels;
    requireHostMemory(DType::Bool, {size.height(), size.width()});
    QImage levels = blankLevels(size);
    levels.setColorTable(colourTable(map));
    double done = 0;
    for (int top = 0; top < size.height(); top += side)
        for (int left = 0; left < size.width(); left += side) {
            const QRect tile = QRect(left, top, side, side) & levels.rect();
            putLevels(escapeCounts(request, tile, 1, devices, {progress.cancelled, {}}).value, levels,
                      tile.topLeft());
            done += static_cast<double>(tile.width()) * tile.height();
            progress.report(done / size.width() / size.height());
        }
    sink.save(levels);
}

QString standaloneScript(const FractalRequest& request)
{
    const Viewport& view = request.viewport;
    const auto axis = [&](const char* form, double centre, int count) {
        QString values = QString(form)
                             .arg(exactText(centre))
                             .arg(count)
                             .arg(exactText((count - 1) / 2.0), exactText(view.span))
                             .arg(std::min(view.pixels.width(), view.pixels.height()));
        return request.settings.precision == Type::F32 ? "astype(" + values + ", f32)" : values;
    };
    return "x = " +
           axis("%1 + (astype(arange(%2), f64) - %3) * %4 / %5", view.centre.x(), view.pixels.width()) +
           "\ny = " +
           axis("%1 - (astype(arange(%2), f64) - %3) * %4 / %5", view.centre.y(), view.pixels.height()) +
           "\n" + request.settings.script;
}

std::map<std::string, double> parametersOf(const FractalRequest& request)
{
    std::map<std::string, double> parameters = request.settings.sliders;
    parameters["iterations"] = request.settings.iterations;
    parameters["julia"] = request.julia ? 1 : 0;
    parameters["px"] = request.julia.value_or(0).real();
    parameters["py"] = request.julia.value_or(0).imag();
    return parameters;
}

QString pointText(QPointF point, int decimals)
{
    return QString::number(point.x(), 'f', decimals) + (point.y() < 0 ? " - " : " + ") +
           QString::number(std::fabs(point.y()), 'f', decimals) + 'i';
}

} // namespace tessera::ui
