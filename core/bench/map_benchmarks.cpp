#include "core/bench/map_benchmarks.h"

#include "core/bench/compare.h"
#include "core/bench/plain_series.h"
#include "core/script/script.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <random>
#include <utility>

namespace tessera::bench {
namespace {

using Series = PlainSeries::Series;
using Map = std::vector<Series>;

// The usual way, one map at a time.
class PlainMaps {
public:
    PlainMaps(int variables, int order, const Progress& progress)
        : variables_(variables), order_(order), s_(variables, order),
          tree_(series::hornerTree(variables, order)), progress_(progress)
    {
    }

    Map identity() const
    {
        Map map(variables_, s_.constant(0));
        for (int j = 0; j < variables_; ++j)
            map[j][1 + j] = 1;
        return map;
    }

    // Fixed steps of the midpoint rule, extrapolated to order 12.
    Map orbit(std::span<const double> start) const
    {
        constexpr int steps = 28;
        constexpr int columns = 6;
        Map y = identity();
        for (int j = 0; j < variables_; ++j)
            y[j][0] = start[j];
        for (int step = 0; step < steps; ++step) {
            progress_.check();
            Map sum = y;
            for (int j = 1; j <= columns; ++j) {
                double weight = 1;
                for (int other = 1; other <= columns; ++other)
                    weight *= other == j ? 1 : 1.0 * j * j / (j * j - other * other);
                sum = added(sum, added(midpoints(y, 2 * std::numbers::pi / steps, 2 * j), y, -1), weight);
            }
            y = sum;
        }
        return y;
    }

    Map composed(const Map& outer, const Map& inner) const
    {
        Map sum(outer.size(), s_.constant(0));
        Map powers(order_ + 1, s_.constant(1)); // from the tree's root down
        for (const series::HornerNode& node : tree_) {
            if (node.degree > 0)
                powers[node.degree] = s_.multiply(powers[node.degree - 1], inner[node.variable]);
            for (std::size_t i = 0; i < sum.size(); ++i)
                sum[i] = s_.add(std::move(sum[i]), powers[node.degree], outer[i][node.column]);
        }
        return sum;
    }

    // Of a map whose linear part is the identity. Each round gains a degree.
    Map inverted(const Map& map) const
    {
        const Map rest = added(map, identity(), -1);
        Map inverse = identity();
        for (int degree = 2; degree <= order_; ++degree)
            inverse = added(identity(), composed(rest, inverse), -1);
        return inverse;
    }

    Series valuesAt(const Map& map, std::span<const double> point) const
    {
        Series sum(map.size());
        Series powers(order_ + 1, 1);
        for (const series::HornerNode& node : tree_) {
            if (node.degree > 0)
                powers[node.degree] = powers[node.degree - 1] * point[node.variable];
            for (std::size_t i = 0; i < sum.size(); ++i)
                sum[i] += powers[node.degree] * map[i][node.column];
        }
        return sum;
    }

    // The identity, and higher terms that fall with their degree.
    Map random(std::mt19937_64& generator) const
    {
        Map map = identity();
        for (Series& component : map)
            for (const series::HornerNode& node : tree_)
                if (node.degree > 1)
                    component[node.column] =
                        std::ldexp(static_cast<double>(generator() >> 44) - 0x1p19, -19 - node.degree);
        return map;
    }

private:
    Map added(Map a, const Map& b, double factor) const
    {
        for (std::size_t i = 0; i < a.size(); ++i)
            a[i] = s_.add(std::move(a[i]), b[i], factor);
        return a;
    }

    Map pull(const Map& y) const
    {
        const Series square =
            s_.add(s_.add(s_.multiply(y[0], y[0]), s_.multiply(y[1], y[1])), s_.multiply(y[2], y[2]));
        const Series factor = s_.divide(s_.constant(-1), s_.multiply(square, s_.sqrt(square)));
        return {y[3],
                y[4],
                y[5],
                s_.multiply(factor, y[0]),
                s_.multiply(factor, y[1]),
                s_.multiply(factor, y[2])};
    }

    Map midpoints(const Map& y, double time, int count) const
    {
        Map older = y;
        Map newer = added(y, pull(y), time / count);
        for (int k = 1; k < count; ++k)
            older = std::exchange(newer, added(older, pull(newer), 2 * time / count));
        return newer;
    }

    int variables_;
    int order_;
    PlainSeries s_;
    std::vector<series::HornerNode> tree_;
    const Progress& progress_;
};

struct MapWorkload {
    enum class Kind { Orbits, Compose, Invert, Evaluate };

    const char* name;
    Kind kind;
    int variables;
    int order;
    const char* script; // of a batch x, and one map c
    std::vector<std::size_t> sizes;
};

const std::vector<MapWorkload>& mapWorkloads()
{
    using enum MapWorkload::Kind;
    static const std::vector<MapWorkload> all{
        {"maps",
         Orbits,
         6,
         5,
         "def pull(s, t): return concatenate([s[3:], -s[:3] * sum(s[:3]**2)**-1.5])\n"
         "vmap(lambda start: taylor(lambda s: odeint(pull, s, [0, 2 * pi])[-1], start, 5))(x)",
         {1, 32}},
        {"compose", Compose, 4, 8, "taylor_compose(x, x)", {1, 64, 512}},
        {"invert", Invert, 4, 8, "taylor_invert(x)", {1, 64, 512}},
        {"evaluate", Evaluate, 6, 5, "taylor_eval(c, x)", {10'000, 1'000'000}}};
    return all;
}

std::vector<double> endToEnd(const Map& map)
{
    std::vector<double> all;
    for (const Series& component : map)
        all.insert(all.end(), component.begin(), component.end());
    return all;
}

class MapRace {
public:
    MapRace(const MapWorkload& workload, std::size_t size, const Options& options, const Progress& progress)
        : workload_(workload), size_(size), options_(options), progress_(progress),
          plain_(workload.variables, workload.order, progress), map_(plain_.random(generator_)),
          sampled_(std::min<std::size_t>(size, workload.kind == MapWorkload::Kind::Evaluate ? 1000 : 1))
    {
        if (size == 0)
            throw InputError("a size of 0 has nothing to time", "Choose other `sizes`.");
        Shape shape{static_cast<std::int64_t>(size), workload.variables};
        if (takesMaps())
            shape.push_back(std::ssize(map_[0]));
        batch_ = HostArray(DType::F64, shape);
        for (std::size_t member = 0; member < size; ++member)
            std::ranges::copy(inputFor(member), rowOf(member).begin());
    }

    Result baseline()
    {
        Result result{workload_.name, size_, "baseline"};
        measure(result, [&] {
            const Stopwatch watch;
            expected_.clear();
            for (std::size_t member = size_ - sampled_; member < size_; ++member)
                std::ranges::copy(endToEnd(solved(rowOf(member))), std::back_inserter(expected_));
            return Timings{.compute =
                               watch.seconds() * static_cast<double>(size_) / static_cast<double>(sampled_)};
        });
        return result;
    }

    Result on(const std::shared_ptr<Device>& device) const
    {
        const auto engine = array::Engine::create(device, {options_.threads, options_.precision, progress_});
        array::Script script{{workload_.script}};
        script.inputs = {{"x", batch_},
                         {"c", HostArray::of(endToEnd(map_), {workload_.variables, std::ssize(map_[0])})}};
        const array::Outcome first = array::run(script, engine);
        std::vector<double> last(expected_.size());
        for (std::int64_t k = first.value.size() - std::ssize(last); double& x : last)
            x = first.value.at(k++).real();
        if (!(arrayError(HostArray::of(last), HostArray::of(expected_)) <
              (options_.precision == Type::F32 ? 1e-3 : 1e-8)))
            throw DeviceError(fmt::format("{} differs from the baseline in the results of {}",
                                          device->info().id, workload_.name),
                              "Run 'tessera check'.");
        Result result{workload_.name, size_, contestantName(device->info())};
        result.compile = first.timings.compile;
        measure(result, [&] { return array::run(script, engine).timings; });
        return result;
    }

private:
    bool takesMaps() const
    {
        return workload_.kind == MapWorkload::Kind::Compose || workload_.kind == MapWorkload::Kind::Invert;
    }

    std::span<double> rowOf(std::size_t member) const
    {
        const std::size_t width = batch_.size() / size_;
        return batch_.elements<double>().subspan(member * width, width);
    }

    std::vector<double> inputFor(std::size_t member)
    {
        progress_.check();
        if (takesMaps())
            return endToEnd(plain_.random(generator_));
        if (workload_.kind == MapWorkload::Kind::Orbits)
            return {1 + static_cast<double>(member % 1000) / 1e4, 0, 0, 0, 1.1, 0.1};
        std::vector<double> point(workload_.variables);
        std::ranges::generate(point,
                              [&] { return std::ldexp(static_cast<double>(generator_() >> 44), -22); });
        return point;
    }

    Map solved(std::span<const double> input) const
    {
        if (!takesMaps())
            return workload_.kind == MapWorkload::Kind::Orbits ? plain_.orbit(input)
                                                               : Map{plain_.valuesAt(map_, input)};
        Map map = map_;
        for (auto next = input.begin(); Series & component : map)
            std::ranges::generate(component, [&] { return *next++; });
        return workload_.kind == MapWorkload::Kind::Compose ? plain_.composed(map, map)
                                                            : plain_.inverted(map);
    }

    const MapWorkload& workload_;
    std::size_t size_;
    const Options& options_;
    const Progress& progress_;
    std::mt19937_64 generator_{1};
    PlainMaps plain_;
    Map map_;
    std::size_t sampled_;
    HostArray batch_;
    std::vector<double> expected_;
};

} // namespace

std::vector<std::string> mapBenchmarkNames()
{
    std::vector<std::string> names;
    for (const MapWorkload& workload : mapWorkloads())
        names.emplace_back(workload.name);
    return names;
}

void benchmarkMaps(const std::string& name, const Options& options, DeviceRegistry& devices,
                   const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    const MapWorkload& workload = *std::ranges::find(mapWorkloads(), name, &MapWorkload::name);
    const std::vector<std::string> ids = contestants(devices, options.device, options.cpuOnce);
    for (const std::size_t size : options.sizes.empty() ? workload.sizes : options.sizes) {
        MapRace race(workload, size, options, progress);
        deliver(race.baseline());
        for (const std::string& id : ids)
            if (const auto device = devices.open(id); options.device != "auto" || device->info().supportsF64)
                deliver(race.on(device));
    }
}

} // namespace tessera::bench
