// The sum over a body's pieces of content * mgf(u) is its moment generating function, but for a factor.
// A curved cell enters as its Gauss points, which are simplices of one vertex.

#include "core/moments/moments.h"

#include "core/mesh/bend_quadrature.h"
#include "core/mesh/measures.h"
#include "core/moments/moment_series.h"
#include "core/moments/principal_axes.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::taylor {
namespace {

// Shifting can multiply an error by 3 for each degree. Past this, raw moments get a sum of their own.
constexpr int highestShiftedOrder = 4;

// Pieces go to the engine as (x - origin) * stretch.
struct Frame {
    std::vector<double> origin;
    std::vector<double> stretch{};
};

// Stretches each axis so that x^k / k! stays in range up to the order; by a power of two if there is room.
Frame frameAbout(std::vector<double> origin, const mesh::Extent& extent, int order, Type precision)
{
    Frame frame{std::move(origin)};
    for (std::size_t j = 0; j < frame.origin.size(); ++j) {
        const double reach = std::max(extent.high[j] - frame.origin[j], frame.origin[j] - extent.low[j]);
        const double size = reach > 0 ? reach : std::fabs(frame.origin[j]);
        const double stretch = size > 0 ? std::min(std::max(1.0, order / 4.0) / size, 1e305) : 1;
        frame.stretch.push_back(precision == Type::F64 ? std::ldexp(1.0, std::ilogb(stretch)) : stretch);
    }
    return frame;
}

// Good enough to sum about. What it misses by shows in the first moments, and is shifted away.
std::vector<double> roughCentroid(const mesh::Body& body, const mesh::Extent& extent)
{
    const mesh::Mesh& pieces = body.pieces;
    const std::size_t d = pieces.shape.dimension;
    const std::size_t n = pieces.shape.vertices;
    std::vector<double> centroid(d);
    for (std::size_t j = 0; j < d; ++j) {
        const double middle = extent.low[j] + (extent.high[j] - extent.low[j]) / 2;
        long double total = 0;
        long double moment = 0;
        for (std::size_t k = 0; k < body.contents.size(); ++k) {
            long double sum = 0;
            for (std::size_t i = 0; i < n; ++i)
                sum += pieces.points[pieces.cells[n * k + i] * d + j] - middle;
            total += body.contents[k];
            moment += body.contents[k] * sum;
        }
        centroid[j] = static_cast<double>(middle + moment / (total * n));
    }
    return centroid;
}

// Feeds the pieces to the engine a batch at a time, so that no copy of the whole body is made.
class Summation {
public:
    Summation(const mesh::Body& body, const MomentsJob& job, int order, DeviceRegistry& devices,
              Report& report, const Progress& progress)
        : body_(body), devices_(devices), report_(report), progress_(progress),
          job_{.expansion = {.formula = {"content * mgf(u)"}, .order = order, .precision = job.precision},
               .device = job.device,
               .threads = job.threads,
               .sum = true,
               .repeat = job.repeat},
          batch_{body.pieces.shape, {}, {{"content", {}}}, {}}, passes_(order > highestShiftedOrder ? 2 : 1)
    {
        const auto [least, most] = std::ranges::minmax(body.contents);
        unit_ = std::ldexp(1.0, std::max(-1000, std::ilogb(std::max(-least, most))));
    }

    // The series of the sum, in the frame's coordinates.
    std::vector<long double> about(const Frame& frame)
    {
        std::vector<long double> sums(1);
        const std::size_t pieces = body_.contents.size();
        for (std::size_t next = 0; next < pieces;) {
            const Stopwatch watch;
            const std::size_t first = next;
            next = stagePieces(frame, first);
            report_.timings.upload += watch.seconds();
            addBatch(first, next, sums);
        }
        mesh::BendQuadrature quadrature(body_, job_.expansion.order, frame.origin);
        for (std::size_t next = 0; next < body_.bends.patches.size();) {
            const Stopwatch watch;
            const std::size_t first = next;
            next = stagePatches(frame, quadrature, first);
            report_.timings.upload += watch.seconds();
            addBatch(pieces + first, pieces + next, sums);
        }
        ++pass_;
        return sums;
    }

private:
    static constexpr std::size_t batchCoordinates = std::size_t{3} << 20;

    std::vector<double>& beginBatch(int vertices)
    {
        batch_.shape.vertices = vertices;
        batch_.coordinates.clear();
        std::vector<double>& contents = batch_.parameters.begin()->second;
        contents.clear();
        return contents;
    }

    // Returns the first piece that is left for the next batch.
    std::size_t stagePieces(const Frame& frame, std::size_t first)
    {
        const mesh::Mesh& pieces = body_.pieces;
        const std::vector<bool>& replaced = body_.bends.replaced;
        const std::size_t d = pieces.shape.dimension;
        const std::size_t n = pieces.shape.vertices;
        const std::size_t end = std::min(body_.contents.size(), first + batchCoordinates / (n * d));
        std::vector<double>& contents = beginBatch(pieces.shape.vertices);
        batch_.coordinates.resize((end - first) * n * d);
        double* next = batch_.coordinates.data();
        for (std::size_t piece = first; piece < end; ++piece) {
            if (!replaced.empty() && replaced[piece])
                continue;
            for (std::size_t k = piece * n; k < (piece + 1) * n; ++k)
                for (std::size_t j = 0; j < d; ++j)
                    *next++ = (pieces.points[pieces.cells[k] * d + j] - frame.origin[j]) * frame.stretch[j];
            contents.push_back(body_.contents[piece] / unit_);
        }
        batch_.coordinates.resize(contents.size() * n * d);
        return end;
    }

    // Likewise for patches.
    std::size_t stagePatches(const Frame& frame, mesh::BendQuadrature& quadrature, std::size_t first)
    {
        const std::vector<mesh::Bends::Patch>& patches = body_.bends.patches;
        const std::size_t d = frame.stretch.size();
        std::vector<double>& contents = beginBatch(1);
        std::size_t end = first;
        for (; end < patches.size() && batch_.coordinates.size() < batchCoordinates; ++end)
            quadrature.add(patches[end], batch_.coordinates, contents);
        for (std::size_t k = 0; k < contents.size(); ++k) {
            contents[k] /= unit_;
            for (std::size_t j = 0; j < d; ++j)
                batch_.coordinates[k * d + j] *= frame.stretch[j];
        }
        return end;
    }

    // The batch holds the parts from `first` to `end`, counting the pieces and then the patches.
    void addBatch(std::size_t first, std::size_t end, std::vector<long double>& sums)
    {
        if (batch_.size() == 0)
            return;
        const auto all = static_cast<double>(body_.contents.size() + body_.bends.patches.size());
        const auto advanced = [&](double fraction) {
            progress_.report((pass_ + (double(first) + fraction * double(end - first)) / all) / passes_);
        };
        RowTable sum;
        const Report report = run(job_, batch_, devices_, sum, {progress_.cancelled, advanced});
        report_.timings += report.timings;
        if (!report_.device.gpu)
            report_.device = report.device;
        for (const std::string& note : report.deviceNotes)
            if (std::ranges::count(report_.deviceNotes, note) == 0)
                report_.deviceNotes.push_back(note);
        sums.resize(sum.columns().size());
        for (std::size_t k = 0; k < sums.size(); ++k)
            sums[k] += static_cast<long double>(sum.at(0, k)) * unit_;
    }

    const mesh::Body& body_;
    DeviceRegistry& devices_;
    Report& report_;
    const Progress& progress_;
    Job job_;
    SimplexSet batch_;
    int passes_;
    int pass_ = 0;
    double unit_ = 1; // of the contents that the engine sees
};

// `covariance` is in long double, whose range holds the square of any length.
void describeShape(const std::vector<long double>& covariance, long double measure, Moments& moments)
{
    const int d = moments.dimension;
    const auto sumWithout = [&](int left, const auto& term) {
        long double sum = 0;
        for (int j = 0; j < d; ++j)
            sum += j == left ? 0 : term(j);
        return sum;
    };
    const PrincipalAxes principal = principalAxesOf(covariance, d);
    const auto rank = std::ranges::count_if(
        principal.variances, [&](long double variance) { return variance > 1e-14 * principal.variances[0]; });
    moments.principalAxes = principal.axes;
    for (int i = 0; i < d; ++i) {
        for (int j = 0; j < d; ++j) {
            const long double entry = covariance[i * d + j];
            moments.covariance.push_back(static_cast<double>(entry));
            moments.inertia.push_back(static_cast<double>(
                measure *
                (i == j ? sumWithout(i, [&](int k) { return covariance[k * d + k]; }) : 0 - entry)));
        }
        moments.principalVariances.push_back(static_cast<double>(principal.variances[i]));
        moments.principalInertia.push_back(
            static_cast<double>(measure * sumWithout(i, [&](int k) { return principal.variances[k]; })));
        moments.semiAxes.push_back(static_cast<double>(std::sqrt((rank + 2) * principal.variances[i])));
    }
}

// Rounds to double, and remembers whether anything left its range.
struct Narrower {
    bool overflowed = false;
    bool underflowed = false;

    std::vector<double> operator()(const std::vector<long double>& values, int variables, int order)
    {
        std::vector<double> narrow;
        for (int degree = 0; degree <= order; ++degree) {
            long double largest = 0;
            for (int k = series::seriesSize(variables, degree - 1); k < series::seriesSize(variables, degree);
                 ++k) {
                narrow.push_back(static_cast<double>(values[k]) + 0.0);
                overflowed |= !std::isfinite(narrow.back());
                largest = std::max(largest, std::fabs(values[k]));
            }
            // An odd degree may be all rounding error.
            underflowed |= degree % 2 == 0 && largest > 0 && largest < std::numeric_limits<double>::min();
        }
        return narrow;
    }
};

} // namespace

Moments momentsOf(const mesh::Body& body, const MomentsJob& job, DeviceRegistry& devices,
                  const Progress& progress)
{
    const Stopwatch watch;
    if (job.order < 0)
        throw InputError(fmt::format("order {} is negative", job.order), "Orders start at 0.");
    const int d = body.pieces.shape.dimension;
    const int order = std::max(job.order, 2);
    Moments moments{.dimension = d, .order = job.order};
    Summation summation(body, job, order, devices, moments.report, progress);
    const mesh::Extent extent(body.pieces);
    const Frame frame = frameAbout(roughCentroid(body, extent), extent, order, job.precision);
    const std::vector<long double> sums = summation.about(frame);

    long double measure = sums[0];
    for (int k = 1; k < body.pieces.shape.vertices; ++k)
        measure /= static_cast<long double>(k) * body.scale;
    if (!(sums[0] > 0))
        throw InputError(
            fmt::format("the body is too thin for {} to find its measure", nameOf(job.precision)),
            "Use f64, or take it as a surface.");

    const MomentSeries series(d, order, progress);
    std::vector<long double> miss(d);
    std::vector<long double> centroid(d); // stretched
    for (int j = 0; j < d; ++j) {
        miss[j] = -sums[1 + j] / sums[0];
        centroid[j] = static_cast<long double>(frame.origin[j]) * frame.stretch[j] - miss[j];
        moments.centroid.push_back(static_cast<double>(frame.origin[j] - miss[j] / frame.stretch[j]));
    }
    std::vector<long double> centred = series.shifted(MomentSeries::normalised(sums), miss);
    std::fill_n(centred.begin() + 1, d, 0);

    Narrower narrow;
    const std::vector<long double> central = series.derivatives(centred, frame.stretch);
    moments.central = narrow(central, d, job.order);
    moments.cumulants = narrow(series.derivatives(series.logarithm(centred), frame.stretch), d, job.order);
    if (order > highestShiftedOrder) {
        const Frame zero = frameAbout(std::vector<double>(d), extent, order, job.precision);
        moments.raw = narrow(
            series.derivatives(MomentSeries::normalised(summation.about(zero)), zero.stretch), d, order);
    } else {
        moments.raw =
            narrow(series.derivatives(series.shifted(centred, centroid), frame.stretch), d, job.order);
    }
    for (int j = 0; j < d && job.order > 0; ++j)
        moments.raw[1 + j] = moments.cumulants[1 + j] = moments.centroid[j];

    std::vector<long double> covariance(static_cast<std::size_t>(d) * d);
    for (int i = 0, next = 1 + d; i < d; ++i)
        for (int j = i; j < d; ++j)
            covariance[i * d + j] = covariance[j * d + i] = central[next++];
    moments.measure = narrow({measure}, d, 0)[0];
    describeShape(covariance, measure, moments);
    narrow({measure * std::ranges::max(covariance)}, d, 0);

    moments.report.notes = moments.report.deviceNotes;
    std::vector<std::string>& warnings = moments.report.warnings;
    if (narrow.overflowed)
        warnings.emplace_back("some results overflow f64, and are inf. Use a larger unit of length.");
    if (narrow.underflowed)
        warnings.emplace_back("some results are too small for f64, and lose digits or are 0. Use a smaller "
                              "unit of length.");
    if (job.precision == Type::F32)
        warnings.emplace_back("each simplex's terms were computed in f32, so expect about 6 digits of the "
                              "largest moment of each degree, and fewer at high orders.");
    moments.report.timings.compute += std::max(0.0, watch.seconds() - moments.report.timings.total());
    return moments;
}

std::vector<std::string> momentNames(int variables, int order)
{
    std::vector<std::string> names = series::columnNames(variables, order);
    for (std::string& name : names)
        name[0] = 'm';
    return names;
}

} // namespace tessera::taylor
