// The radius() of maps.h. Near a singularity at a distance R, the sizes of the coefficients go as k^b / R^k.
// That curve is laid over the later ones, so that it touches them in three places.

#include "core/array/graph/node.h"
#include "core/array/ops/elementwise.h"
#include "core/array/transforms/maps.h"
#include "core/array/transforms/polynomials.h"
#include "core/series/monomials.h"

#include <array>
#include <numeric>

namespace tessera::array {
namespace {

// The logarithm of a degree's size.
struct Sample {
    double degree;
    double height;
};

using Samples = std::vector<Sample>;

// height = a + slope * degree + power * log(degree)
struct Envelope {
    double slope = 0;
    double power = 0;

    double below(const Sample& x) const { return slope * x.degree + power * std::log(x.degree) - x.height; }
};

Envelope envelopeThrough(const std::array<Sample, 3>& x)
{
    const auto rate = [&](int k, auto of) {
        return (of(x[k + 1]) - of(x[k])) / (x[k + 1].degree - x[k].degree);
    };
    const auto height = [](const Sample& own) { return own.height; };
    const auto logarithm = [](const Sample& own) { return std::log(own.degree); };
    const double power = (rate(1, height) - rate(0, height)) / (rate(1, logarithm) - rate(0, logarithm));
    return {rate(1, height) - power * rate(1, logarithm), power};
}

// Through the highest sample of each third, as seen from the curve before.
double radiusUnder(const Samples& samples)
{
    const std::ptrdiff_t count = std::ssize(samples);
    Envelope curve{(samples.back().height - samples[0].height) / (samples.back().degree - samples[0].degree)};
    for (int round = 0; round < 4 && count >= 3; ++round) {
        std::array<Sample, 3> peaks{};
        for (int k = 0; k < 3; ++k)
            peaks[k] = *std::ranges::min_element(samples.begin() + k * count / 3,
                                                 samples.begin() + (k + 1) * count / 3, {},
                                                 [&](const Sample& x) { return curve.below(x); });
        curve = envelopeThrough(peaks);
    }
    return std::exp(-curve.slope);
}

// A pair of singularities makes the signs wander and the sizes dip, but not c[k]^2 - c[k-1] c[k+1].
std::vector<double> sizesInOneVariable(std::span<const std::complex<double>> c)
{
    std::vector<double> sizes(c.size());
    std::ranges::transform(c, sizes.begin(), [](std::complex<double> z) { return std::abs(z); });
    bool wanders = false;
    std::vector<double> smoothed(c.size() - 1);
    for (std::size_t k = 1; k < smoothed.size(); ++k) {
        const double scale = std::max({sizes[k - 1], sizes[k], sizes[k + 1]});
        const std::complex<double> square = c[k] / scale * (c[k] / scale);
        const std::complex<double> across = c[k - 1] / scale * (c[k + 1] / scale);
        smoothed[k] = scale > 0 ? scale * std::sqrt(std::abs(square - across)) : 0;
        wanders |= 2 * k >= c.size() && (square * std::conj(across)).real() < 0;
    }
    return wanders ? smoothed : sizes;
}

double radiusOf(const std::vector<double>& sizes, double noise)
{
    const auto order = static_cast<int>(sizes.size()) - 1;
    if (!std::isfinite(std::accumulate(sizes.begin(), sizes.end(), 0.0)))
        return NAN;
    // A degree that should be zero may hold what rounding left of its neighbours' size.
    const auto counts = [&](int k) {
        const double next =
            k < order ? sizes[k + 1]
                      : sizes[k - 1] * (k > 2 && sizes[k - 3] > 0 ? sizes[k - 1] / sizes[k - 3] : 0);
        return sizes[k] > noise * std::sqrt(sizes[k - 1]) * std::sqrt(next);
    };
    Samples samples;
    for (int k = order; k > 0 && (2 * k >= order || samples.size() < 3); --k)
        if (counts(k))
            samples.insert(samples.begin(), {static_cast<double>(k), std::log(sizes[k])});
    if (samples.empty())
        return INFINITY;
    // It has ended if more zeros follow than ever came in a row.
    const double last = samples.back().degree;
    double widest = samples.size() == 1 ? last : 1;
    for (std::size_t k = 1; k < samples.size(); ++k)
        widest = std::max(widest, samples[k].degree - samples[k - 1].degree);
    if (order - last >= widest && sizes[order] == 0)
        return INFINITY;
    if (samples.size() == 1)
        return sizes[0] > 0 ? std::pow(sizes[0] / std::exp(samples[0].height), 1 / last) : NAN;
    return radiusUnder(samples);
}

struct Radius {
    static constexpr std::string_view name = "radius";
    static constexpr bool takesBatches = true;
    int variables;
    int order;

    auto attributes() const { return std::tie(variables, order); }

    Array run(const Arrays& operands) const
    {
        const HostArray c = operands[0].toHost();
        const HostArray radii(DType::F64, {c.shape().begin(), c.shape().end() - 1});
        std::vector<std::complex<double>> row(c.shape().back());
        for (std::int64_t next = 0; double& own : radii.elements<double>()) {
            Engine::current()->progress().check();
            std::ranges::generate(row, [&] { return c.at(next++); });
            own = radiusOf(variables == 1 ? sizesInOneVariable(row) : normsOf(row),
                           partOf(c.dtype()) == Type::F32 ? 1e-5 : 1e-10);
        }
        return astype(radii, dtypeOf(partOf(c.dtype())));
    }

    std::vector<double> normsOf(const std::vector<std::complex<double>>& row) const
    {
        std::vector<double> norms(order + 1);
        for (int degree = 0, column = 0; degree <= order; ++degree)
            for (; column < series::seriesSize(variables, degree); ++column)
                norms[degree] += std::abs(row[column]);
        return norms;
    }
};

} // namespace

Array radius(const Array& c, int variables)
{
    const Use use(engineOf(c));
    constexpr int lowestOrder = 4;
    const int order = orderOfSeries(c, variables, "radius", "Give the number of its variables as d.");
    if (order < lowestOrder)
        throw InputError("radius needs a series of order " + std::to_string(lowestOrder) + " or more",
                         "Order 20 gives about two digits.");
    const Array values = inexact(c);
    const ArrayType type{dtypeOf(partOf(values.dtype())), {c.shape().begin(), c.shape().end() - 1}};
    return routine(Radius{variables, order}, {type}, {values})[0];
}

} // namespace tessera::array
