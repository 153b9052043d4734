#include "ui/pages/arrays/presentation.h"

#include "core/script/script.h"

#include <QCoreApplication>

namespace tessera::ui {
namespace {

constexpr std::int64_t mostSeries = 6; // that colours tell apart
constexpr std::int64_t mostPoints = 50'000'000;

// Elements of an array under another shape, without a copy.
HostArray portion(const HostArray& array, Shape shape, std::int64_t first = 0)
{
    char* start = static_cast<char*>(array.memory().get()) + first * sizeOf(array.dtype());
    return {array.dtype(), std::move(shape), {array.memory(), start}};
}

bool isColourImage(const HostArray& array)
{
    return array.isFromPicture() && array.rank() >= 3 && !isComplex(array.dtype()) &&
           couldHoldColours({array.shape().end() - 3, array.shape().end()});
}

// The last two axes of an array as curves, which run along the longer one.
struct Curves {
    explicit Curves(HostArray array) : values(std::move(array))
    {
        const std::int64_t columns = values.rank() > 0 ? values.shape().back() : 1;
        const std::int64_t rows = values.rank() > 1 ? values.shape().rbegin()[1] : 1;
        areRows = rows <= columns;
        count = std::min(rows, columns);
        length = std::max(rows, columns);
    }

    // Calls visit(position, value) along one curve, of the real parts if they are complex.
    template <class Visit>
    void along(std::int64_t curve, Visit visit) const
    {
        withDType(values.dtype(), [&]<class T>(T) {
            const T* first = values.elements<T>().data() + curve * (areRows ? length : 1);
            for (std::int64_t k = 0; k < length; ++k)
                visit(k, static_cast<double>(std::real(first[k * (areRows ? 1 : count)])));
        });
    }

    bool firstRises() const
    {
        bool rises = true;
        double previous = -INFINITY;
        along(0,
              [&](std::int64_t, double x) { rises &= x > std::exchange(previous, x) && std::isfinite(x); });
        return rises;
    }

    QString name(std::int64_t curve) const
    {
        return (areRows ? QStringLiteral("Row %1") : QStringLiteral("Column %1")).arg(curve);
    }

    HostArray values;
    bool areRows;
    std::int64_t count;
    std::int64_t length;
};

// Of the finite elements.
struct Range {
    double low = 0;
    double high = 1;
    std::int64_t count = 0;
};

class Presenter {
    Q_DECLARE_TR_FUNCTIONS(Presenter)

public:
    Presenter(const ViewSettings& settings, DeviceRegistry& devices, const Progress& progress)
        : settings_(settings), devices_(devices), progress_(progress)
    {
    }

    Presentation run(const HostArray& array, const QString& title)
    {
        shown_.view = settings_.view ? *settings_.view : viewFor(array);
        shown_.plot.title = title;
        facts_.append(QString::fromStdString(std::string(nameOf(array.dtype())) + " " +
                                             (array.rank() > 0 ? describe(array.shape()) : "scalar")));
        if (array.size() == 0)
            shown_.obstacle = tr("The result has no elements.");
        else
            fill(array);
        shown_.summary = facts_.join(QStringLiteral("  ·  "));
        return std::move(shown_);
    }

private:
    void fill(const HostArray& array)
    {
        switch (shown_.view) {
        case View::Table:
            shown_.table = slice(array, 2);
            if (array.rank() > 0 && !isComplex(array.dtype()))
                measure(shown_.table);
            return;
        case View::Line: return addCurves(slice(array, 2), PlotSeries::Style::Line);
        case View::Scatter: return addScatter(slice(array, 2));
        case View::Histogram: return addHistogram(realPart(array));
        case View::HeatMap:
        case View::Surface: return addRaster(array);
        case View::Plot:
            shown_.obstacle =
                tr("The script draws nothing. Call plot(x, y), scatter, hist, imshow or contour.");
        }
    }

    HostArray evaluate(std::string script, const HostArray& x, std::map<std::string, double> parameters = {})
    {
        return array::run({.source = {std::move(script), "view"},
                           .inputs = {{"x", x}},
                           .parameters = std::move(parameters),
                           .device = "cpu"},
                          devices_, progress_)
            .value;
    }

    // The chosen one of the sub-arrays that the last `kept` axes make.
    HostArray slice(const HostArray& array, int kept)
    {
        if (array.rank() <= kept)
            return array;
        const Shape inner(array.shape().end() - kept, array.shape().end());
        shown_.slices = array.size() / elementCount(inner);
        shown_.slice = std::clamp<std::int64_t>(settings_.slice, 0, shown_.slices - 1);
        QStringList index(kept, QStringLiteral(":"));
        std::int64_t rest = shown_.slice;
        for (int axis = array.rank() - kept - 1; axis >= 0; --axis) {
            index.prepend(QString::number(rest % array.shape()[axis]));
            rest /= array.shape()[axis];
        }
        shown_.sliceIndex = "[" + index.join(", ") + "]";
        shown_.plot.title += " " + shown_.sliceIndex;
        return portion(array, inner, shown_.slice * elementCount(inner));
    }

    HostArray realPart(const HostArray& array)
    {
        if (!isComplex(array.dtype()))
            return array;
        constexpr const char* functions[] = {"abs", "real", "imag", "angle"};
        const int part = static_cast<int>(settings_.part);
        shown_.takesPart = true;
        valueTitle_ = QStringList{tr("Magnitude"), tr("Real part"), tr("Imaginary part"), tr("Phase")}[part];
        shown_.plot.title += ", " + valueTitle_.toLower();
        return evaluate(functions[part] + std::string("(x)"), array);
    }

    Range measure(const HostArray& array)
    {
        const HostArray found =
            evaluate("y = astype(x, 'f64')\n"
                     "finite = isfinite(y)\n"
                     "[min(where(finite, y, inf)), max(where(finite, y, -inf)), sum(finite)]",
                     portion(array, {array.size()}));
        Range range{.count = std::llround(found.at(2).real())};
        if (range.count > 0) {
            range.low = found.at(0).real();
            range.high = found.at(1).real();
            facts_.append(tr("%1 to %2").arg(range.low).arg(range.high));
        }
        if (range.count < array.size())
            facts_.append(tr("%1 not finite").arg(array.size() - range.count));
        return range;
    }

    bool tooMany(std::int64_t points)
    {
        if (points > mostPoints)
            shown_.obstacle =
                tr("This plot holds at most %1 points. Take fewer, as in x[::10], or choose the "
                   "histogram or the heat map.")
                    .arg(mostPoints);
        return points > mostPoints;
    }

    void addCurves(const HostArray& matrix, PlotSeries::Style style)
    {
        const Curves curves(realPart(matrix));
        measure(curves.values);
        if (curves.count > 1 && (style != PlotSeries::Style::Line || curves.firstRises()))
            shown_.firstAsX = curves.areRows ? tr("row") : tr("column");
        const int first = settings_.firstIsX && !shown_.firstAsX.isEmpty() ? 1 : 0;
        const std::int64_t end = std::min(curves.count, first + mostSeries);
        if (tooMany((end - first) * curves.length))
            return;
        if (end < curves.count)
            facts_.append((curves.areRows ? tr("the first %1 rows") : tr("the first %1 columns")).arg(end));

        PlotData& plot = shown_.plot;
        plot.xTitle = first ? curves.name(0) : tr("Index");
        plot.yTitle = first && end == 2 ? curves.name(1) : valueTitle_;
        plot.wholeX = !first;
        for (std::int64_t curve = first; curve < end; ++curve) {
            progress_.check();
            PlotSeries series{end - first > 1 ? curves.name(curve) : QString(), style};
            series.points.resize(curves.length);
            QPointF* points = series.points.data();
            curves.along(curve, [&](std::int64_t k, double y) { points[k] = QPointF(k, y); });
            if (first)
                curves.along(0, [&](std::int64_t k, double x) { points[k].setX(x); });
            plot.series.push_back(std::move(series));
        }
    }

    // Complex numbers lie in their plane.
    void addScatter(const HostArray& matrix)
    {
        if (!isComplex(matrix.dtype()))
            return addCurves(matrix, PlotSeries::Style::Dots);
        if (tooMany(matrix.size()))
            return;
        PlotSeries series{{}, PlotSeries::Style::Dots};
        series.points.reserve(matrix.size());
        for (std::int64_t k = 0; k < matrix.size(); ++k) {
            const std::complex<double> z = matrix.at(k);
            series.points.append({z.real(), z.imag()});
        }
        shown_.plot.xTitle = tr("Real part");
        shown_.plot.yTitle = tr("Imaginary part");
        shown_.plot.series = {std::move(series)};
    }

    void addHistogram(const HostArray& array)
    {
        constexpr int mostBins = 100;
        auto [low, high, count] = measure(array);
        if (count == 0) {
            shown_.obstacle = tr("No element is finite, so there is nothing to count.");
            return;
        }
        double bins = settings_.bins;
        if (bins == 0)
            bins = std::clamp(std::ceil(2 * std::cbrt(count)), 5.0, 1.0 * mostBins);
        if (!isInexact(array.dtype()) && settings_.bins == 0) {
            // Each bin holds as many whole numbers as the next.
            const double width = std::ceil((high - low + 1) / mostBins);
            bins = std::ceil((high - low + 1) / width);
            low -= 0.5;
            high = low + bins * width;
            shown_.plot.wholeX = true;
        }
        if (const double size = std::fabs(low); high - low <= 1e-12 * size) {
            const double room = size > 0 ? size / 2 : 0.5;
            bins = 1;
            low -= room;
            high += room;
        }
        const HostArray counts =
            evaluate("counts, edges = histogram(astype(x, 'f64'), bins=bins, range=(low, high))\ncounts",
                     portion(array, {array.size()}), {{"bins", bins}, {"low", low}, {"high", high}});

        // In halves, since the range itself may overflow.
        const auto edge = [from = low / 2, step = (high / 2 - low / 2) / bins](double k) {
            return 2 * (from + k * step);
        };
        PlotSeries series{.name = {}, .style = PlotSeries::Style::Bars, .barWidth = edge(1) - edge(0)};
        for (std::int64_t k = 0; k < counts.size(); ++k)
            series.points.append({edge(k + 0.5), counts.at(k).real()});
        series.describe = [edge, counts](qsizetype k) {
            return tr("%1 from %2 to %3")
                .arg(std::llround(counts.at(k).real()))
                .arg(edge(k))
                .arg(edge(k + 1));
        };
        shown_.plot.xTitle = valueTitle_;
        shown_.plot.yTitle = tr("Count");
        shown_.plot.series = {std::move(series)};
    }

    void addRaster(const HostArray& array)
    {
        const bool image = isColourImage(array);
        HostArray values = realPart(slice(array, image ? 3 : 2));
        if (image && shown_.view == View::Surface) {
            values = evaluate("mean(x[:, :, :3], axis=2)", values);
            facts_.append(tr("mean of the colours"));
        } else if (values.rank() < 2) {
            values = portion(values, {1, values.size()});
        }
        const Range range = measure(values);
        Raster raster{values, {.low = range.low, .high = range.high, .whole = !isInexact(values.dtype())}};
        if (raster.inColour()) {
            const bool bytes = values.dtype() == DType::I32 || values.dtype() == DType::I64;
            raster.scale.low = std::min(range.low, 0.0);
            raster.scale.high = std::max(range.high, bytes ? 255.0 : 1.0);
        }
        if (shown_.view == View::Surface && std::min(raster.rows(), raster.columns()) < 2)
            shown_.obstacle = tr("A surface needs at least two rows and two columns.");
        shown_.plot.xTitle = tr("Column");
        shown_.plot.yTitle = tr("Row");
        shown_.plot.wholeX = true;
        shown_.plot.surface = shown_.view == View::Surface;
        shown_.plot.raster = std::move(raster);
    }

    const ViewSettings& settings_;
    DeviceRegistry& devices_;
    const Progress& progress_;
    Presentation shown_;
    QStringList facts_;
    QString valueTitle_ = tr("Value");
};

} // namespace

QStringList viewNames()
{
    return {"table", "line", "scatter", "histogram", "heatmap", "surface", "plot"};
}

View viewFor(const HostArray& array)
{
    constexpr int readable = 8; // numbers along an axis
    if (array.size() == 0)
        return View::Table;
    if (isColourImage(array))
        return View::HeatMap;
    const Curves curves(array);
    if (curves.length <= readable)
        return View::Table;
    if (curves.count > mostSeries)
        return View::HeatMap;
    if (curves.count * curves.length > mostPoints)
        return View::Histogram;
    return curves.count == 2 && !isComplex(array.dtype()) && !curves.firstRises() ? View::Scatter
                                                                                  : View::Line;
}

Presentation present(const HostArray& array, const QString& title, const ViewSettings& settings,
                     DeviceRegistry& devices, const Progress& progress)
{
    return Presenter(settings, devices, progress).run(array, title);
}

} // namespace tessera::ui
