#include "core/bench/taylor_benchmark.h"

#include "core/base/host.h"
#include "core/bench/compare.h"
#include "core/bench/plain_series.h"
#include "core/series/monomials.h"
#include "core/taylor/job.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::bench {
namespace {

using Series = PlainSeries::Series;
using Vertices = std::span<const double>;

struct TaylorWorkload {
    const char* name;
    const char* formula;
    Series (*plain)(const PlainSeries&, Vertices, int dimension);
};

Series plainW2(const PlainSeries& s, Vertices v, int d)
{
    const Series second = s.linear(v.subspan(d, d));
    Series radicand = s.add(s.constant(1), s.multiply(second, second));
    for (int j = 0; j < d; ++j) {
        std::vector<double> unit(d);
        unit[j] = 1;
        radicand = s.add(std::move(radicand), s.multiply(s.linear(unit), s.linear(unit)));
    }
    return s.divide(s.scale(s.exp(s.sin(s.linear(v.first(d)))), s.volume(v)), s.sqrt(radicand));
}

const TaylorWorkload taylorWorkloads[] = {
    {"W1", "volume * mgf(u)",
     [](const PlainSeries& s, Vertices v, int) { return s.scale(s.mgf(v), s.volume(v)); }},
    {"W2", "volume * exp(sin(dot(u, v[0]))) / sqrt(1 + dot(u, u) + dot(u, v[1])^2)", plainW2},
    {"W3", "log(mgf(u))", [](const PlainSeries& s, Vertices v, int) { return s.log(s.mgf(v)); }}};

// Keeps every so many rows.
class Sampler : public RowSink {
public:
    explicit Sampler(std::size_t stride) : stride_(stride) {}

    void begin(const RowLayout& layout) override
    {
        RowLayout smaller = layout;
        smaller.rows = (layout.rows + stride_ - 1) / stride_;
        kept.begin(smaller);
        rowBytes_ = layout.rowBytes();
    }

    void write(const void* values, std::size_t rows) override
    {
        while (kept.rows() * stride_ < seen_ + rows)
            kept.write(static_cast<const char*>(values) + (kept.rows() * stride_ - seen_) * rowBytes_, 1);
        seen_ += rows;
    }

    RowTable kept;

private:
    std::size_t stride_;
    std::size_t rowBytes_ = 0;
    std::size_t seen_ = 0;
};

struct TaylorRace {
    std::string name;
    const TaylorWorkload& workload;
    int dimension;
    int order;
    std::size_t size;

    void run(const Options& options, DeviceRegistry& devices,
             const std::function<void(const Result&)>& deliver, const Progress& progress) const
    {
        const SimplexShape shape{dimension + 1, dimension};
        if (size == 0 || size > availableMemory() / (2 * sizeof(double) * shape.coordinates()))
            throw LimitError(fmt::format("a batch of {} is empty or does not fit in memory", size),
                             "Choose other `sizes`.");
        const std::vector<std::string> ids = contestants(devices, options.device, options.cpuOnce);
        const SimplexSet simplices = randomSimplices(shape, size);
        // The baseline would take minutes over a large batch of long rows, so it is timed on every so many.
        constexpr std::size_t mostCoefficients = 4'000'000;
        const std::size_t step = size * series::seriesSize(dimension, order) / mostCoefficients + 1;
        const std::size_t stride = (size / step / 200 + 1) * step;

        std::vector<Series> expected((size + stride - 1) / stride);
        const PlainSeries plain(dimension, order);
        Result baseline{name, size, "baseline"};
        measure(baseline, [&] {
            const Stopwatch watch;
            for (std::size_t k = 0; k < size; k += step) {
                progress.check();
                Series row = workload.plain(
                    plain,
                    Vertices(simplices.coordinates).subspan(k * shape.coordinates(), shape.coordinates()),
                    dimension);
                if (k % stride == 0)
                    expected[k / stride] = std::move(row);
            }
            const std::size_t timed = (size - 1) / step + 1;
            return Timings{.compute =
                               watch.seconds() * static_cast<double>(size) / static_cast<double>(timed)};
        });
        deliver(baseline);

        for (const std::string& id : ids) {
            if (options.device == "auto" && options.precision == Type::F64 &&
                !devices.open(id)->info().supportsF64)
                continue;
            const taylor::Job job{
                {.formula = {workload.formula}, .order = order, .precision = options.precision},
                id,
                options.threads};
            Sampler first(stride);
            const taylor::Report report = taylor::run(job, simplices, devices, first, progress);
            verify(first.kept, expected, id);
            Result result{.name = name,
                          .size = size,
                          .contestant = contestantName(report.device),
                          .compile = report.timings.compile};
            measure(result, [&] {
                Sampler discard(size);
                return taylor::run(job, simplices, devices, discard, progress).timings;
            });
            deliver(result);
        }
    }

    // The baseline takes log(mgf) literally and loses digits by it, so high degrees are measured against the
    // row.
    void verify(const RowTable& rows, const std::vector<Series>& expected, const std::string& id) const
    {
        const double tolerance = rows.type() == Type::F64 ? 1e-9 : 1e-2;
        for (std::size_t k = 0; k < expected.size(); ++k)
            if (const double error = rowError(rows.row(k), expected[k], dimension, 1e-3); error > tolerance)
                throw DeviceError(
                    fmt::format("{} differs from the baseline by {:.1e} in {}", id, error, name),
                    "Run 'tessera check'.");
    }
};

} // namespace

void benchmarkTaylor(const Options& options, DeviceRegistry& devices,
                     const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    for (const std::size_t size :
         options.sizes.empty() ? std::vector<std::size_t>{1000, 10'000, 100'000, 1'000'000} : options.sizes)
        TaylorRace{"taylor", taylorWorkloads[0], 2, 7, size}.run(options, devices, deliver, progress);
}

void benchmarkTaylorSuite(const Options& options, DeviceRegistry& devices,
                          const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    for (const auto& [dimension, order] : {std::pair{2, 7}, {3, 10}, {6, 6}})
        for (const TaylorWorkload& workload : taylorWorkloads)
            for (const std::size_t size :
                 options.sizes.empty() ? std::vector<std::size_t>{20'000} : options.sizes)
                TaylorRace{fmt::format("taylor-{}-d{}-n{}", workload.name, dimension, order), workload,
                           dimension, order, size}
                    .run(options, devices, deliver, progress);
}

} // namespace tessera::bench
