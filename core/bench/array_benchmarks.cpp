#include "core/bench/array_benchmarks.h"

#include "core/array/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace tessera::bench {
namespace {

using Numbers = std::vector<double>;

constexpr int mandelbrotSteps = 256;

// x and y have the size that is asked for, and the plain version writes its answer into `out`.
struct Workload {
    const char* name;
    const char* script;
    std::vector<std::size_t> sizes;
    void (*plain)(const Numbers& x, const Numbers& y, Numbers& out);
    bool isPlane = false; // x and y are the coordinates of a square picture's pixels, not random
};

void plainEscapeCounts(const Numbers& x, const Numbers& y, Numbers& out)
{
    out.resize(x.size());
    for (std::size_t k = 0; k < x.size(); ++k) {
        double re = 0;
        double im = 0;
        int count = 0;
        for (; count < mandelbrotSteps && re * re + im * im <= 4; ++count)
            im = 2 * std::exchange(re, re * re - im * im + x[k]) * im + y[k];
        out[k] = count;
    }
}

void plainMasks(const Numbers& x, const Numbers& y, Numbers& out)
{
    out.assign(x.size(), 0);
    for (std::size_t k = 0; k < x.size(); ++k) {
        const std::complex c(x[k], y[k]);
        std::complex z = c;
        for (int step = 1; step <= mandelbrotSteps && out[k] == 0; ++step)
            out[k] = std::norm(z = z * z + c) > 1e6 ? step : 0;
    }
}

const std::vector<Workload>& workloads()
{
    const std::vector<std::size_t> decades{10'000, 100'000, 1'000'000, 10'000'000};
    const std::vector<std::size_t> pictures{128 * 128, 512 * 512, 1024 * 1024};
    static const std::vector<Workload> all{
        {"sort", "sort(x)", decades,
         [](const Numbers& x, const Numbers&, Numbers& out) { std::ranges::sort(out = x); }},
        {"exp", "exp(x)", decades,
         [](const Numbers& x, const Numbers&, Numbers& out) {
             out.resize(x.size());
             std::ranges::transform(x, out.begin(), [](double t) { return std::exp(t); });
         }},
        {"covariance",
         "sigma2 = 1.5\nr = 2\nsigma2 * exp(-x * x * r * r)",
         {100 * 100, 1000 * 1000, 3000 * 3000},
         [](const Numbers& x, const Numbers&, Numbers& out) {
             out.resize(x.size());
             std::ranges::transform(x, out.begin(), [](double d) { return 1.5 * std::exp(-d * d * 4); });
         }},
        {"sum", "sum(x)", decades,
         [](const Numbers& x, const Numbers&, Numbers& out) { out = {std::reduce(x.begin(), x.end())}; }},
        {"rmse", "sqrt(mean((x - y)^2))", decades,
         [](const Numbers& x, const Numbers& y, Numbers& out) {
             const double total = std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0, std::plus(),
                                                        [](double a, double b) { return (a - b) * (a - b); });
             out = {std::sqrt(total / static_cast<double>(x.size()))};
         }},
        {"mandelbrot",
         "re = zeros(shape(x))\nim = re\ncount = re\n"
         "for i in range(256):\n"
         "    inside = re^2 + im^2 <= 4\n"
         "    count = count + inside\n"
         "    re, im = where(inside, re^2 - im^2 + x, re), where(inside, 2 * re * im + y, im)\n"
         "count",
         pictures, plainEscapeCounts, true},
        {"mandelbrot-masks",
         "c = x + 1j * y\nz = c\nleft = zeros(shape(c))\n"
         "for i in range(1, 257):\n"
         "    z = z * z + c\n"
         "    gone = abs(z) > 1000\n"
         "    left = maximum(left, gone * i)\n"
         "    c = c * (1 - gone)\n"
         "    z = z * (1 - gone)\n"
         "left",
         pictures, plainMasks, true}};
    return all;
}

class Race {
public:
    Race(const Workload& workload, std::size_t size) : workload_(workload)
    {
        constexpr int copies = 8;
        if (size == 0)
            throw InputError("a size of 0 has nothing to time", "Choose other --sizes.");
        requireHostMemory(DType::F64, {copies, static_cast<std::int64_t>(size)});
        std::mt19937_64 generator(1);
        const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(size)));
        const auto across = [&](std::size_t k) {
            return 3 * static_cast<double>(k) / std::max(1.0, side - 1.0);
        };
        const auto random = [&] { return 0x1p-53 * static_cast<double>(generator() >> 11); };
        for (std::size_t k = 0; k < size; ++k) {
            x_.push_back(workload.isPlane ? across(k % side) - 2 : random());
            y_.push_back(workload.isPlane ? across(k / side) - 1.5 : random());
        }
    }

    Result baseline(const Progress& progress)
    {
        Result result{workload_.name, x_.size(), "baseline"};
        measure(result, [&] {
            progress.check();
            const Stopwatch watch;
            workload_.plain(x_, y_, expected_);
            return Timings{.compute = watch.seconds()};
        });
        return result;
    }

    Result on(const std::shared_ptr<Device>& device, const Options& options, const Progress& progress) const
    {
        const auto engine = array::Engine::create(device, {options.threads, options.precision, progress});
        array::Script script{{workload_.script}};
        script.inputs = {{"x", inputOf(x_, options.precision)}, {"y", inputOf(y_, options.precision)}};
        const array::Outcome first = array::run(script, engine);
        verify(first.value, device->info().id);
        Result result{.name = workload_.name,
                      .size = x_.size(),
                      .contestant = contestantName(device->info()),
                      .compile = first.timings.compile};
        measure(result, [&] { return array::run(script, engine).timings; });
        return result;
    }

private:
    static HostArray inputOf(const Numbers& numbers, Type precision)
    {
        return precision == Type::F64 ? HostArray::of(numbers)
                                      : HostArray::of(std::vector<float>(numbers.begin(), numbers.end()));
    }

    // Rounding moves a few pixels across the edge of the Mandelbrot set.
    void verify(const HostArray& actual, const std::string& id) const
    {
        const bool single = actual.dtype() == DType::F32;
        std::int64_t wrong = std::abs(actual.size() - std::ssize(expected_));
        for (std::int64_t k = 0; k < std::min(actual.size(), std::ssize(expected_)); ++k)
            wrong += !(std::fabs(actual.at(k).real() - expected_[k]) <=
                       (single ? 1e-5 : 1e-11) * std::fabs(expected_[k]));
        if (wrong > (workload_.isPlane ? actual.size() / (single ? 50 : 10'000) : 0))
            throw DeviceError(fmt::format("{} differs from the baseline in {} of the results of {}", id,
                                          wrong, workload_.name),
                              "Run 'tessera check'.");
    }

    const Workload& workload_;
    Numbers x_;
    Numbers y_;
    Numbers expected_;
};

} // namespace

std::vector<std::string> arrayBenchmarkNames()
{
    std::vector<std::string> names;
    for (const Workload& workload : workloads())
        names.emplace_back(workload.name);
    return names;
}

void benchmarkArrays(const std::string& name, const Options& options, DeviceRegistry& devices,
                     const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    const Workload& workload =
        *std::ranges::find(workloads(), name, [](const Workload& w) { return std::string(w.name); });
    const std::vector<std::string> ids = contestants(devices, options.device);
    for (const std::size_t size : options.sizes.empty() ? workload.sizes : options.sizes) {
        Race race(workload, size);
        deliver(race.baseline(progress));
        for (const std::string& id : ids)
            if (const auto device = devices.open(id);
                options.device != "auto" || options.precision != Type::F64 || device->info().supportsF64)
                deliver(race.on(device, options, progress));
    }
}

} // namespace tessera::bench
