#include "ui/pages/functions/function_plots.h"

#include "ui/common/contours.h"
#include "ui/common/ticks.h"
#include "ui/pages/functions/function_maths.h"

#include <QCoreApplication>

#include <numeric>

namespace tessera::ui {
namespace {

using Samples = std::span<const double>;

// The finite values, less a share of them at each end, so that a pole does not set the scale.
std::pair<double, double> bulkOf(std::vector<double> values, double share)
{
    std::erase_if(values, [](double x) { return !(std::fabs(x) < 1e290); });
    if (values.empty())
        return {-1, 1};
    std::ranges::sort(values);
    const auto skipped = static_cast<std::size_t>(share * values.size());
    const double low = values[skipped];
    const double high = values[values.size() - 1 - skipped];
    const double reach = 0.6 * (high - low); // extremes that are no outliers count
    return {values.front() > low - reach ? values.front() : low,
            values.back() < high + reach ? values.back() : high};
}

// With zero, and with room for the partial sums to be seen to leave.
std::pair<double, double> heightsFor(const std::vector<double>& values)
{
    constexpr double usual = 6;
    auto [low, high] = bulkOf(values, 0.08);
    const auto modest = std::ranges::count_if(values, [](double y) { return std::fabs(y) < usual; });
    if (4 * modest > std::ssize(values))
        std::tie(low, high) = std::pair(std::max(low, -usual), std::min(high, usual));
    low = std::min(low, 0.0);
    high = std::max(high, 0.0);
    const double room = high - low > 1e-290 ? 0.5 * (high - low) : 1;
    return {low - room, high + room};
}

// A step against the way of both its neighbours, and larger than they, has crossed a pole or a jump.
QList<QPointF> brokenAtJumps(Samples x, Samples y)
{
    QList<QPointF> points;
    for (std::size_t k = 0; k < x.size(); ++k) {
        points.append({x[k], y[k]});
        if (k == 0 || k + 2 >= x.size())
            continue;
        const double step = y[k + 1] - y[k];
        const double before = y[k] - y[k - 1];
        const double after = y[k + 2] - y[k + 1];
        if (step * before <= 0 && step * after <= 0 && std::fabs(step) > std::fabs(before) + std::fabs(after))
            points.append({std::midpoint(x[k], x[k + 1]), NAN});
    }
    return points;
}

// A grid of cells over a rectangle, with its first row on top.
Raster gridOver(const QRectF& area, int rows, int columns)
{
    return {HostArray(DType::F64, {rows, columns}),
            {},
            {area.left(), area.bottom()},
            {area.width() / columns, -area.height() / rows}};
}

std::vector<double> centresOf(const Raster& grid)
{
    std::vector<double> pairs;
    for (std::int64_t k = 0; k < grid.values.size(); ++k) {
        const QPointF centre = grid.centreOf(k / grid.columns(), k % grid.columns());
        pairs.insert(pairs.end(), {centre.x(), centre.y()});
    }
    return pairs;
}

class FunctionPlotter {
    Q_DECLARE_TR_FUNCTIONS(FunctionPlotter)

public:
    FunctionPlotter(const FunctionRequest& request, DeviceRegistry& devices, const Progress& progress)
        : request_(request), inputs_(request.inputs), list_(inputs_.text.toStdString()),
          values_(inputs_.valuesOf(list_.parameters())), graphs_(list_, values_, devices, progress),
          chosen_(std::min<std::size_t>(inputs_.chosen, list_.functions().size() - 1)),
          made_{.plot = {},
                .view = inputs_.view,
                .home = request.home,
                .letters = list_.parameters(),
                .twoVariables = list_.hasTwoVariables()}
    {
        if (made_.twoVariables && made_.view < FunctionView::Surface)
            made_.view = FunctionView::Surface;
        order_ =
            inThePlane() ? std::min(inputs_.order, taylor::Graphs::highestOrderInThePlane) : inputs_.order;
        for (const taylor::FunctionList::Function& function : list_.functions())
            made_.names.append(QString::fromStdString(std::string(list_.source().slice(function.span))));
        made_.polynomials.resize(made_.names.size());
    }

    FunctionPlot run()
    {
        if (made_.view == FunctionView::Complex)
            addComplexPlane();
        else if (inThePlane())
            addPlane();
        else
            addGraphs();
        return std::move(made_);
    }

private:
    bool inThePlane() const { return made_.view >= FunctionView::Surface; }

    std::vector<std::string> variablesOf(std::size_t index) const
    {
        std::vector<std::string> variables = list_.functions()[index].variables;
        variables.resize(2, "y");
        return variables;
    }

    QString variableLabel(std::size_t axis) const
    {
        return "$" + nameInTex(variablesOf(inThePlane() ? chosen_ : 0)[axis]) + "$";
    }

    // Writes its polynomial too.
    taylor::LocalSeries expand(std::size_t index)
    {
        std::vector<double> point{inputs_.point.x()};
        if (inThePlane())
            point.push_back(inputs_.point.y());
        taylor::LocalSeries local = graphs_.series(index, point, order_, request_.thorough);
        made_.polynomials[index] = local.coefficients.empty()
                                       ? tr("No series at this point: %1")
                                             .arg(QString::fromStdString(local.obstacle))
                                             .replace("$", "\\$")
                                       : polynomialText(local, order_, variablesOf(index));
        return local;
    }

    // Unless the request has one.
    void setHome(const QRectF& fitting)
    {
        if (made_.home.isEmpty())
            made_.home = fitting;
        made_.plot.xLimits = {made_.home.left(), made_.home.right()};
        made_.plot.yLimits = {made_.home.top(), made_.home.bottom()};
    }

    // About the origin, or about the point if that lies far off.
    QRectF around(double across, double up) const
    {
        const auto middle = [](double at, double reach) { return std::fabs(at) > 0.9 * reach ? at : 0; };
        const QPointF centre(middle(inputs_.point.x(), across),
                             inThePlane() ? middle(inputs_.point.y(), up) : 0);
        return {centre - QPointF(across, up), QSizeF(2 * across, 2 * up)};
    }

    QRectF sampledArea() const
    {
        PlotData framed = made_.plot;
        const FunctionWindow& window = request_.window;
        const Limits& x = made_.plot.xLimits;
        const Limits& y = made_.plot.yLimits;
        framed.xLimits = {window.x.from ? window.x.from : x.from, window.x.to ? window.x.to : x.to};
        framed.yLimits = {window.y.from ? window.y.from : y.from, window.y.to ? window.y.to : y.to};
        framed.frame = made_.home;
        return framed.bounds();
    }

    std::vector<double> sample(std::size_t index, const HostArray& places) const
    {
        const HostArray found = graphs_.values(index, places);
        std::vector<double> values(found.size());
        for (std::int64_t k = 0; k < found.size(); ++k)
            values[k] = found.at(k).real();
        return values;
    }

    static std::vector<double> spread(double from, double to, bool byLogs)
    {
        constexpr int count = 1001;
        std::vector<double> places(count);
        for (int k = 0; k < count; ++k)
            places[k] = byLogs ? from * std::pow(to / from, k / (count - 1.0))
                               : std::lerp(from, to, k / (count - 1.0));
        return places;
    }

    QRectF homeOfGraphs() const
    {
        QRectF home = around(7, 1);
        const HostArray places = HostArray::of(spread(home.left(), home.right(), false));
        std::vector<double> all;
        for (std::size_t index = 0; index < list_.functions().size(); ++index)
            std::ranges::copy(sample(index, places), std::back_inserter(all));
        const auto [low, high] = heightsFor(all);
        return {home.left(), low, home.width(), high - low};
    }

    void addGraphs()
    {
        PlotData& plot = made_.plot;
        const bool errors = made_.view == FunctionView::Error;
        setHome(made_.home.isEmpty() ? homeOfGraphs() : made_.home);
        if (request_.window.logX)
            plot.xLimits = {0.01, 100};
        if (errors)
            plot.yLimits = {1e-16, 1e4};
        plot.xTitle = variableLabel(0);
        plot.yTitle = errors ? tr("Error of the partial sum") : QString();
        plot.wantsLogY = errors;
        plot.originLines = true;
        const QRectF area = sampledArea();
        const std::vector<double> x =
            spread(area.left(), area.right(), request_.window.logX && area.left() > 0);
        for (std::size_t index = 0; index < list_.functions().size(); ++index) {
            const std::vector<double> y = sample(index, HostArray::of(x));
            if (!errors)
                plot.series.push_back({.name = made_.names[index],
                                       .points = brokenAtJumps(x, y),
                                       .colour = index,
                                       .label = functionLabel(list_, index),
                                       .weight = 1.3,
                                       .parametric = true});
            if (inputs_.series || errors)
                addPartialSums(index, x, y);
        }
    }

    // One function's sums have a colour of their own, and with several each keeps its function's.
    void addPartialSums(std::size_t index, Samples x, Samples y)
    {
        constexpr int mostLower = 8;
        PlotData& plot = made_.plot;
        const bool alone = list_.functions().size() == 1;
        const bool errors = made_.view == FunctionView::Error;
        const taylor::LocalSeries local = expand(index);
        if (index == 0) {
            const double height = errors ? 1 : local.coefficients.empty() ? 0 : local.coefficients[0];
            plot.handle = {inputs_.point.x(), height};
        }
        if (local.coefficients.empty())
            return;
        const auto sum = [&](int order, const QString& name) {
            PlotSeries series{.name = name, .colour = alone ? 1 : index, .parametric = true, .framed = false};
            series.points.reserve(std::ssize(x));
            for (std::size_t k = 0; k < x.size(); ++k) {
                const double value = local.partialSum(order, x[k]).real();
                series.points.append({x[k], errors ? std::max(std::fabs(y[k] - value), 1e-300) : value});
            }
            return series;
        };
        const auto adds = [&](int order) {
            return local.coefficients[order] != 0 && !local.isRoundingNoise(order);
        };
        int highest = order_;
        while (highest > 0 && !adds(highest))
            --highest;
        for (int order = highest - 1, count = 0;
             alone && inputs_.lowerOrders && order >= 0 && count < mostLower; --order)
            if (adds(order)) {
                PlotSeries& lower = plot.series.emplace_back(
                    sum(order, tr("order %1 of %2").arg(order).arg(made_.names[index])));
                lower.weight = 0.55;
                lower.opacity = 0.55 - 0.045 * count++;
                lower.listed = false;
            }
        PlotSeries& whole = plot.series.emplace_back(
            sum(order_, (errors ? tr("error of %1") : tr("series of %1")).arg(made_.names[index])));
        whole.style = alone || errors ? PlotSeries::Style::Line : PlotSeries::Style::DashedLine;
        whole.label =
            QStringLiteral("$T_{%1}$").arg(order_) + (errors ? tr(" of ") + functionLabel(list_, index) : "");
        if (!local.radius)
            return;
        const double at = inputs_.point.x();
        if (std::isfinite(*local.radius) || alone)
            plot.strips.push_back(
                {radiusText(*local.radius), at - *local.radius, at + *local.radius, alone ? 2 : index});
    }

    static QString radiusText(double radius)
    {
        return std::isinf(radius) ? tr("Converges, with no bound in sight")
                                  : tr("Converges, $R \\approx %1$")
                                        .arg(QString::number(radius, 'g', 3).replace("e", "\\text{e}"));
    }

    void addComplexPlane()
    {
        constexpr int rows = 220;
        constexpr int columns = 330;
        const taylor::LocalSeries local = expand(chosen_);
        const double radius = local.radius.value_or(INFINITY);
        const double reach = radius < 2 ? 2 : 4;
        setHome(around(1.5 * reach, reach));
        Raster grid = gridOver(sampledArea(), rows, columns);
        std::vector<std::complex<double>> z(grid.values.size());
        for (std::int64_t k = 0; k < grid.values.size(); ++k)
            z[k] = {grid.centreOf(0, k % columns).x(), grid.centreOf(k / columns, 0).y()};
        const HostArray found = graphs_.values(chosen_, HostArray::of(z));
        std::vector<std::complex<double>> f(z.size());
        const std::span<double> errors = grid.values.elements<double>();
        for (std::size_t k = 0; k < z.size(); ++k) {
            f[k] = found.at(static_cast<std::int64_t>(k));
            errors[k] = local.coefficients.empty()
                            ? NAN
                            : std::log10(std::norm(f[k] - local.partialSum(order_, z[k]))) / 2;
        }
        grid.scale = {.low = -8, .high = 4, .logarithmic = true};

        PlotData& plot = made_.plot;
        plot.title = tr("The error of $T_{%1}$ for %2").arg(order_).arg(functionLabel(list_, chosen_));
        plot.xTitle = tr("Real part");
        plot.yTitle = tr("Imaginary part");
        plot.handle = {inputs_.point.x(), 0};
        plot.originLines = true;
        plot.equalUnits = true;
        PlotSeries rim{.name = tr("circle of convergence"),
                       .colour = 1,
                       .label = radiusText(radius),
                       .parametric = true};
        for (int degree = 0; degree <= 360 && std::isfinite(radius); ++degree) {
            const std::complex<double> turn = std::polar(radius, degree * M_PI / 180);
            rim.points.append({inputs_.point.x() + turn.real(), turn.imag()});
        }
        PlotSeries poles{.name = tr("Singularities"),
                         .style = PlotSeries::Style::Circles,
                         .ink = QColor(0xC0, 0x10, 0x40),
                         .weight = 1.1};
        for (const std::int64_t k : taylor::peaksOf(f, columns))
            poles.points.append({z[k].real(), z[k].imag()});
        plot.series = {std::move(rim), std::move(poles)};
        plot.raster = std::move(grid);
    }

    void addPlane()
    {
        const bool asSurface = made_.view == FunctionView::Surface;
        const int side = asSurface ? 72 : 160;
        setHome(around(3, 3));
        Raster heights = gridOver(asSurface ? made_.home : sampledArea(), side, side);
        const std::vector<double> places = centresOf(heights);
        const std::vector<double> f = sample(chosen_, HostArray::of(places, {heights.values.size(), 2}));
        heights.values = HostArray::of(f, {side, side});
        std::tie(heights.scale.low, heights.scale.high) = bulkOf(f, 0.02);
        std::optional<Raster> sums;
        if (const taylor::LocalSeries local = inputs_.series ? expand(chosen_) : taylor::LocalSeries();
            !local.coefficients.empty()) {
            sums = gridOver(heights.extent(), side, side);
            const std::span<double> values = sums->values.elements<double>();
            for (std::size_t k = 0; k < values.size(); ++k)
                values[k] = local.partialSum(order_, places[2 * k], places[2 * k + 1]);
        }

        PlotData& plot = made_.plot;
        plot.title = functionLabel(list_, chosen_);
        plot.xTitle = variableLabel(0);
        plot.yTitle = variableLabel(1);
        if (!asSurface)
            return addContours(heights, sums);
        const double room =
            0.25 * (heights.scale.high - heights.scale.low); // for the series to leave the surface
        heights.scale.low -= room;
        heights.scale.high += room;
        plot.raster = std::move(heights);
        plot.surface = true;
        plot.secondSurface = std::move(sums);
        plot.secondName = QStringLiteral("$T_{%1}$").arg(order_);
    }

    // Each level has its colour, solid for the function and dashed for the series.
    void addContours(const Raster& heights, const std::optional<Raster>& sums)
    {
        PlotData& plot = made_.plot;
        plot.scale = ColourScale{.map = &markColours(), .low = heights.scale.low, .high = heights.scale.high};
        plot.equalUnits = true;
        plot.handle = inputs_.series ? std::optional(inputs_.point) : std::nullopt;
        const auto place = [&](std::int64_t k) {
            return heights.centreOf(k / heights.columns(), k % heights.columns());
        };
        const auto addLevels = [&](const Raster& grid, const QString& name, const QString& label,
                                   PlotSeries::Style style) {
            bool listed = false;
            for (const Tick& level : ticksBetween(plot.scale->low, plot.scale->high, 14)) {
                PlotSeries series{.name = name + " = " + QString::number(level.value),
                                  .style = style,
                                  .points = contourLines(grid.values.elements<const double>(), grid.columns(),
                                                         level.value, place),
                                  .label = label,
                                  .ink = QColor(plot.scale->colour(level.value)),
                                  .weight = 0.85,
                                  .parametric = true};
                series.listed = !series.points.isEmpty() && !std::exchange(listed, true);
                plot.series.push_back(std::move(series));
            }
        };
        addLevels(heights, made_.names[chosen_], tr("The function"), PlotSeries::Style::Line);
        if (sums)
            addLevels(*sums, tr("series"), QStringLiteral("$T_{%1}$").arg(order_),
                      PlotSeries::Style::DashedLine);
    }

    const FunctionRequest& request_;
    const FunctionInputs& inputs_;
    const taylor::FunctionList list_;
    const std::map<std::string, double> values_;
    const taylor::Graphs graphs_;
    std::size_t chosen_;
    int order_ = 0;
    FunctionPlot made_;
};

} // namespace

FunctionPlot plotFunctions(const FunctionRequest& request, DeviceRegistry& devices, const Progress& progress)
{
    return FunctionPlotter(request, devices, progress).run();
}

} // namespace tessera::ui
