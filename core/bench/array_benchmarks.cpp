#include "core/bench/array_benchmarks.h"

#include "core/bench/host_library.h"
#include "core/device/routines.h"
#include "core/script/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <random>

namespace tessera::bench {
namespace {

struct Workload {
    enum class Kind { Sort, Transform, Sum, Rmse };

    const char* name;
    const char* script; // of x and y, which have the size that is asked for
    std::vector<std::size_t> sizes;
    Kind kind;
    Formula formula{};

    // x and y are then the coordinates of a square picture's pixels, and not random.
    bool isPlane() const { return formula == Formula::EscapeCount || formula == Formula::Masks; }
};

const std::vector<Workload>& workloads()
{
    using enum Workload::Kind;
    const std::vector<std::size_t> decades{10'000, 100'000, 1'000'000, 10'000'000};
    const std::vector<std::size_t> pictures{128 * 128, 512 * 512, 1024 * 1024};
    static const std::vector<Workload> all{
        {"sort", "sort(x)", decades, Sort},
        {"exp", "exp(x)", decades, Transform, Formula::Exp},
        {"covariance",
         "sigma2 = 1.5\nr = 2\nsigma2 * exp(-x * x * r * r)",
         {100 * 100, 1000 * 1000, 3000 * 3000},
         Transform,
         Formula::Covariance},
        {"sum", "sum(x)", decades, Sum},
        {"rmse", "sqrt(mean((x - y)^2))", decades, Rmse},
        {"mandelbrot",
         "re = zeros(shape(x))\nim = re\ncount = re\n"
         "for i in range(256):\n"
         "    inside = re^2 + im^2 <= 4\n"
         "    count = count + inside\n"
         "    re, im = where(inside, re^2 - im^2 + x, re), where(inside, 2 * re * im + y, im)\n"
         "count",
         pictures, Transform, Formula::EscapeCount},
        {"mandelbrot-masks",
         "c = x + 1j * y\nz = c\nleft = zeros(shape(c))\n"
         "for i in range(1, 257):\n"
         "    z = z * z + c\n"
         "    gone = abs(z) > 1000\n"
         "    left = maximum(left, gone * i)\n"
         "    c = c * (1 - gone)\n"
         "    z = z * (1 - gone)\n"
         "left",
         pictures, Transform, Formula::Masks}};
    return all;
}

class StandardLibrary : public HostLibrary {
public:
    void transform(Formula formula, const Operands& in, void* out) override
    {
        withReal(in.type, [&]<class T>(T) {
            const T* x = static_cast<const T*>(in.x);
            withFormula<T>(formula, [&](auto function) {
                std::transform(x, x + in.count, static_cast<const T*>(in.y), static_cast<T*>(out), function);
            });
        });
    }

    double sum(const Operands& in) override
    {
        return withReal(in.type, [&]<class T>(T) {
            const T* x = static_cast<const T*>(in.x);
            return std::reduce(x, x + in.count, 0.0, std::plus<double>());
        });
    }

    double squaredDistance(const Operands& in) override
    {
        return withReal(in.type, [&]<class T>(T) {
            const T* x = static_cast<const T*>(in.x);
            return std::transform_reduce(x, x + in.count, static_cast<const T*>(in.y), 0.0,
                                         std::plus<double>(), [](T a, T b) { return (a - b) * (a - b); });
        });
    }
};

constexpr std::size_t quickToSort = 1 << 19;

// std::sort takes a second over ten million numbers, and a comparison that could cancel it would slow it by
// a sixth. So its first few partitions, about a median of three, are made here.
template <class T>
void sortUnlessCancelled(std::span<T> values, const Progress& progress)
{
    progress.check();
    if (values.size() > quickToSort) {
        std::array three{values.front(), values[values.size() / 2], values.back()};
        std::ranges::sort(three);
        const auto upper = std::ranges::partition(values, [pivot = three[1]](T x) { return x < pivot; });
        if (upper.size() < values.size()) {
            sortUnlessCancelled(values.last(upper.size()), progress);
            return sortUnlessCancelled(values.first(values.size() - upper.size()), progress);
        }
    }
    std::sort(values.begin(), values.end());
}

class ArrayRace {
public:
    ArrayRace(const Workload& workload, std::size_t size, const Options& options, const Progress& progress)
        : workload_(workload), size_(size), options_(options), progress_(progress)
    {
        constexpr int copies = 8;
        if (size == 0)
            throw InputError("a size of 0 has nothing to time", "Choose other `sizes`.");
        requireHostMemory(DType::F64, {copies, static_cast<std::int64_t>(size)});
        makeInputs(Type::F64);
        expected_ = blankResult();
        StandardLibrary standard;
        solve(standard, nullptr, expected_);
        if (options.precision != Type::F64)
            makeInputs(options.precision);
    }

    /// Without `sorter`, std::sort.
    Result onHost(const std::string& contestant, HostLibrary& library, LineRoutines* sorter) const
    {
        Result result{workload_.name, size_, contestant};
        const HostArray out = blankResult();
        measure(result, [&] {
            const Stopwatch watch;
            solve(library, sorter, out);
            return Timings{.compute = watch.seconds()};
        });
        verify(out, contestant);
        return result;
    }

    Result on(const std::shared_ptr<Device>& device) const
    {
        const auto engine = array::Engine::create(device, {options_.threads, options_.precision, progress_});
        array::Script script{{workload_.script}};
        script.inputs = {{"x", x_}, {"y", y_}};
        Result result{workload_.name, size_, contestantName(device->info())};
        {
            const array::Outcome first = array::run(script, engine); // whose buffers the next runs reuse
            verify(first.value, device->info().id);
            result.compile = first.timings.compile;
        }
        measure(result, [&] { return array::run(script, engine).timings; });
        return result;
    }

private:
    // Each takes a few hundredths of a second at most, so that the race can be cancelled.
    void inPieces(std::size_t count,
                  const std::function<void(std::size_t first, std::size_t end)>& body) const
    {
        const std::size_t piece = workload_.isPlane() ? 1 << 15 : 1 << 21;
        for (std::size_t first = 0; first < count; first += piece) {
            progress_.check();
            body(first, std::min(count, first + piece));
        }
    }

    void makeInputs(Type type)
    {
        std::mt19937_64 generator(1);
        const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(size_)));
        const auto across = [&](std::size_t k) {
            return 3 * static_cast<double>(k) / std::max(1.0, side - 1.0);
        };
        const auto random = [&] { return 0x1p-53 * static_cast<double>(generator() >> 11); };
        x_ = HostArray(dtypeOf(type), {static_cast<std::int64_t>(size_)});
        y_ = HostArray(x_.dtype(), x_.shape());
        withReal(type, [&]<class T>(T) {
            const std::span x = x_.elements<T>();
            const std::span y = y_.elements<T>();
            inPieces(size_, [&](std::size_t first, std::size_t end) {
                for (std::size_t k = first; k < end; ++k) {
                    x[k] = static_cast<T>(workload_.isPlane() ? across(k % side) - 2 : random());
                    y[k] = static_cast<T>(workload_.isPlane() ? across(k / side) - 1.5 : random());
                }
            });
        });
    }

    static char* addressIn(const HostArray& array, std::size_t position)
    {
        return static_cast<char*>(array.memory().get()) + position * sizeOf(array.dtype());
    }

    // All NaN, so that nothing passes without being computed, and no timed run meets a fresh page.
    HostArray blankResult() const
    {
        const bool reduces = workload_.kind == Workload::Kind::Sum || workload_.kind == Workload::Kind::Rmse;
        HostArray out(x_.dtype(), reduces ? Shape() : x_.shape());
        inPieces(out.size(), [&](std::size_t first, std::size_t end) {
            std::fill(addressIn(out, first), addressIn(out, end), '\xFF');
        });
        return out;
    }

    // A long sort gets a thread of its own, so that this one can interrupt it.
    void sortWith(LineRoutines& sorter, HostLibrary& library, const HostArray& values) const
    {
        const auto sort = [&] {
            sorter.sort({values.dtype(), 1, values.size()}, {values.memory(), values.bytes()});
        };
        if (size_ <= quickToSort || !progress_.cancelled)
            return sort();
        std::future<void> sorting = std::async(std::launch::async, sort);
        while (sorting.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout)
            if (progress_.cancelled()) {
                library.interrupt();
                throw Cancelled();
            }
        sorting.get();
    }

    void solve(HostLibrary& library, LineRoutines* sorter, const HostArray& out) const
    {
        using enum Workload::Kind;
        const Type type = partOf(x_.dtype());
        double total = 0;
        inPieces(size_, [&](std::size_t first, std::size_t end) {
            const Operands in{type, end - first, addressIn(x_, first), addressIn(y_, first)};
            switch (workload_.kind) {
            case Sort: std::copy(addressIn(x_, first), addressIn(x_, end), addressIn(out, first)); break;
            case Transform: library.transform(workload_.formula, in, addressIn(out, first)); break;
            case Sum: total += library.sum(in); break;
            case Rmse: total += library.squaredDistance(in); break;
            }
        });
        withReal(type, [&]<class T>(T) {
            if (workload_.kind == Sort && sorter)
                sortWith(*sorter, library, out);
            else if (workload_.kind == Sort)
                sortUnlessCancelled(out.elements<T>(), progress_);
            else if (workload_.kind != Transform)
                out.elements<T>()[0] =
                    static_cast<T>(workload_.kind == Sum ? total : std::sqrt(total / size_));
        });
    }

    // Rounding moves a few pixels across the edge of the Mandelbrot set.
    void verify(const HostArray& actual, const std::string& id) const
    {
        const bool single = options_.precision == Type::F32;
        const std::span expected = expected_.elements<double>();
        std::int64_t wrong = std::abs(actual.size() - expected_.size());
        inPieces(std::min(actual.size(), expected_.size()), [&](std::size_t first, std::size_t end) {
            for (std::size_t k = first; k < end; ++k)
                wrong += !(std::fabs(actual.at(static_cast<std::int64_t>(k)).real() - expected[k]) <=
                           (single ? 1e-5 : 1e-11) * std::fabs(expected[k]));
        });
        if (wrong > (workload_.isPlane() ? actual.size() / (single ? 50 : 10'000) : 0))
            throw DeviceError(fmt::format("{} differs from the baseline in {} of the results of {}", id,
                                          wrong, workload_.name),
                              "Run 'tessera check'.");
    }

    const Workload& workload_;
    std::size_t size_;
    const Options& options_;
    const Progress& progress_;
    HostArray x_;
    HostArray y_;
    HostArray expected_; // by the standard library in f64
};

} // namespace

HostLibrary::~HostLibrary() = default;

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
    const std::vector<std::string> ids = contestants(devices, options.device, options.cpuOnce);
    StandardLibrary standard;
    const auto thrust = options.device == "auto" ? devices.hostThrust(options.threads) : nullptr;
    for (const std::size_t size : options.sizes.empty() ? workload.sizes : options.sizes) {
        const ArrayRace race(workload, size, options, progress);
        deliver(race.onHost("baseline", standard, nullptr));
        if (thrust)
            deliver(race.onHost(hostThrustName, dynamic_cast<HostLibrary&>(*thrust), thrust.get()));
        for (const std::string& id : ids)
            if (const auto device = devices.open(id);
                options.device != "auto" || options.precision != Type::F64 || device->info().supportsF64)
                deliver(race.on(device));
    }
}

} // namespace tessera::bench
