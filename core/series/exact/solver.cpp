#include "core/series/exact/solver.h"

#include "core/base/limits.h"
#include "core/series/exact/evaluation.h"
#include "core/series/monomials.h"

#include <algorithm>

namespace tessera::series::exact {
namespace {

// The third settles a coefficient that cancels to nothing, by taking its radius below the smallest double.
constexpr int precisions[] = {128, 384, 1280, 4096, 16384};
constexpr const char* pastTheLimit = "it is not settled within the limit of 16384 bits";

// A limit is taken from this near, and then from so near that what vanishes with the distance underflows.
constexpr int shifts[] = {96, 1200};

constexpr int settledBits = 56;
constexpr int smallestExponent = -1022;

struct Extent {
    Ball largest; // at most the largest coefficient's size
    Ball radius;
};

Extent extentOf(const BallSeries& series, int degree)
{
    Extent extent;
    if (degree < 0 || degree >= std::ssize(series))
        return extent;
    constexpr int bits = 30;
    for (const Ball& x : series[degree]) {
        Ball size;
        Ball radius = INFINITY;
        if (arb_is_finite(x)) {
            arb_get_abs_lbound_arf(arb_midref(arb_ptr(size)), x, bits);
            arb_get_rad_arb(radius, x);
        }
        if (arb_gt(size, extent.largest))
            extent.largest = size;
        if (arb_gt(radius, extent.radius))
            extent.radius = radius;
    }
    return extent;
}

// Whether radius < 2^-bits * scale, where the scale counts as at least `floor`.
bool isNegligible(Ball radius, const Ball& scale, const Ball& floor, int bits)
{
    arb_mul_2exp_si(radius, radius, bits);
    return arb_lt(radius, scale) || arb_lt(radius, floor);
}

} // namespace

class Solver::Search {
public:
    Search(const Problem& problem, const Rows& rows)
        : problem_(problem), rows_(rows), variables_(problem.variables), evaluation_(problem, rows)
    {
    }

    Answer solve(std::size_t row, int order, const Progress& progress)
    {
        row_ = row;
        progress_ = &progress;
        if (!hasFiniteInputs())
            return {};
        // The value alone shows most failures, for a small part of the work.
        Outcome outcome = settle({}, order == 0 ? 0 : -1);
        if (outcome.kind == Outcome::Kind::Series && order > 0)
            outcome = settle({.order = order}, order);
        // A Given series would not move with the point.
        if (outcome.kind == Outcome::Kind::Singular && problem_.stages.empty() && limitOf(0, 2))
            if (std::optional<Results> limit = limitOf(order, orderThatShowsCorners(order)))
                return {rounded(*limit, order)};
        if (outcome.kind != Outcome::Kind::Series)
            return {.hazard = outcome.hazard};
        return {rounded(outcome.series, order)};
    }

private:
    using Results = std::vector<BallSeries>;

    bool hasFiniteInputs() const
    {
        const std::size_t count = problem_.shape.coordinates();
        return std::ranges::all_of(std::span(rows_.coordinates + row_ * count, count),
                                   [](double x) { return std::isfinite(x); }) &&
               std::ranges::all_of(rows_.columns,
                                   [&](const Rows::Column& column) { return std::isfinite(column[row_]); });
    }

    // What the smallest normal double is as a coefficient of that degree.
    Ball floorOf(int degree) const
    {
        constexpr int bits = 30;
        Ball factorial = 1;
        if (problem_.derivatives)
            arb_fac_ui(factorial, degree, bits);
        return apply(kernel::Op::Div, std::ldexp(1.0, smallestExponent), factorial, bits);
    }

    // Up to `order`, each degree against its own scale.
    bool isSettled(const BallSeries& series, int order) const
    {
        constexpr int bits = 30;
        for (int degree = 0; degree <= order; ++degree) {
            const Extent own = extentOf(series, degree);
            if (isNegligible(own.radius, own.largest, floorOf(degree), settledBits))
                continue;
            const Ball product = apply(kernel::Op::Mul, extentOf(series, degree - 1).largest,
                                       extentOf(series, degree + 1).largest, bits);
            if (!isNegligible(own.radius, apply(kernel::Op::Sqrt, product, 0, bits), 0, settledBits))
                return false;
        }
        return true;
    }

    bool isSettled(const Results& results, int order) const
    {
        return std::ranges::all_of(results,
                                   [&](const BallSeries& series) { return isSettled(series, order); });
    }

    // Runs the trial with more and more bits beyond its own, until it fails or is settled up to `order`.
    Outcome settle(Trial trial, int order)
    {
        const int own = trial.bits;
        Outcome outcome;
        for (const int bits : precisions) {
            trial.bits = own + bits;
            trial.last = bits == std::end(precisions)[-1];
            outcome = evaluation_.run(row_, trial, *progress_);
            if (outcome.kind == Outcome::Kind::Series ? isSettled(outcome.series, order)
                                                      : outcome.kind != Outcome::Kind::NeedsBits)
                return outcome;
        }
        const bool placed = outcome.kind == Outcome::Kind::NeedsBits;
        const lang::Origin origin =
            placed ? outcome.hazard.origin : problem_.graph[problem_.results[0]].origin;
        return {.kind = Outcome::Kind::NeedsBits,
                .hazard = {origin, pastTheLimit, false, "Write it in a form that cancels less."}};
    }

    // abs(x)^5 is smooth up to degree 4, so a limit must hold past each exponent in the formula.
    int orderThatShowsCorners(int order) const
    {
        constexpr int highestProbed = 40;
        constexpr int mostCoefficients = 2000;
        double exponent = 0;
        for (NodeId id = 0; id < problem_.graph.size(); ++id)
            if (const Node& node = problem_.graph[id]; node.op == kernel::Op::Pow)
                exponent = std::max(exponent, std::fabs(problem_.graph[node.operands[1]].value.value_or(0)));
        int probed = static_cast<int>(std::min<double>(highestProbed, exponent + 3));
        while (seriesSize(variables_, probed) > mostCoefficients)
            --probed;
        return std::max(probed, std::min(order + 1, limits::order));
    }

    // The series at points that close in on the singular one. They must agree up to the order `probed`.
    std::optional<Results> limitOf(int order, int probed)
    {
        for (const int shift : shifts) {
            const std::vector<Results> near =
                seriesNearBy({.order = probed, .bits = shift * (probed + 2), .shift = shift});
            if (near.size() < 2)
                return std::nullopt;
            Results hulls(problem_.results.size());
            bool agree = true;
            for (std::size_t k = 0; k < hulls.size(); ++k) {
                std::vector<BallSeries> ofResult;
                ofResult.reserve(near.size());
                for (const Results& results : near)
                    ofResult.push_back(results[k]);
                hulls[k] = hullOf(ofResult);
                agree &= agreesThroughout(hulls[k]);
            }
            if (agree && isSettled(hulls, order))
                return hulls;
        }
        return std::nullopt;
    }

    // From each direction in which the formula is defined. Directions may all miss a corner's other side, so
    // each corner is also tried with its other sign; but in one variable two sides are all that there are.
    std::vector<Results> seriesNearBy(Trial trial)
    {
        std::vector<Results> near;
        std::optional<Trial> first;
        std::set<NodeId> corners;
        for (trial.direction = 0; trial.direction < Trial::directions; ++trial.direction) {
            Outcome outcome = settle(trial, trial.order);
            if (outcome.kind != Outcome::Kind::Series)
                continue;
            near.push_back(std::move(outcome.series));
            corners.merge(outcome.corners);
            first = first.value_or(trial);
        }
        if (!first || (variables_ == 1 && near.size() == Trial::directions))
            return near;
        for (const NodeId corner : corners) {
            first->flipped = corner;
            Outcome outcome = settle(*first, trial.order);
            if (outcome.kind != Outcome::Kind::Series)
                return {};
            near.push_back(std::move(outcome.series));
        }
        return near;
    }

    // Balls that hold each of the series, with room for the limit that they are on their way to.
    BallSeries hullOf(const std::vector<BallSeries>& near) const
    {
        constexpr int bits = 256;
        constexpr int roomBits = 4;
        BallSeries hull(std::ranges::max(near, {}, &BallSeries::size).size());
        for (int degree = 0; degree < std::ssize(hull); ++degree)
            for (int k = 0; k < partSize(variables_, degree); ++k) {
                Ball& all = hull[degree].emplace_back(entryOf(near[0], degree, k));
                for (const BallSeries& series : near)
                    arb_union(all, all, entryOf(series, degree, k), bits);
                mag_mul_2exp_si(arb_radref(arb_ptr(all)), all.radius(), roomBits);
            }
        return hull;
    }

    // Each degree against the largest of all.
    bool agreesThroughout(const BallSeries& hull) const
    {
        Ball largest;
        for (int degree = 0; degree < std::ssize(hull); ++degree)
            if (const Extent extent = extentOf(hull, degree); arb_gt(extent.largest, largest))
                largest = extent.largest;
        for (int degree = 0; degree < std::ssize(hull); ++degree)
            if (!isNegligible(extentOf(hull, degree).radius, largest, floorOf(0), settledBits))
                return false;
        return true;
    }

    static Ball entryOf(const BallSeries& series, int degree, int k)
    {
        return degree < std::ssize(series) && !series[degree].empty() ? series[degree][k] : Ball();
    }

    std::vector<double> rounded(const Results& results, int order)
    {
        constexpr int bits = 128;
        if (problem_.derivatives && factorials_.empty())
            for (const std::vector<int>& powers : exponents(variables_, problem_.order)) {
                Ball& product = factorials_.emplace_back(1);
                for (const int power : powers) {
                    Ball factorial;
                    arb_fac_ui(factorial, power, bits);
                    arb_mul(product, product, factorial, bits);
                }
            }
        std::vector<double> row;
        for (const BallSeries& series : results)
            for (int degree = 0; degree <= order; ++degree)
                for (int k = 0; k < partSize(variables_, degree); ++k) {
                    Ball x = entryOf(series, degree, k);
                    if (problem_.derivatives)
                        arb_mul(x, x, factorials_[seriesSize(variables_, degree - 1) + k], bits);
                    row.push_back(arb_contains_zero(x) ? 0 : x.nearestDouble());
                }
        return row;
    }

    const Problem& problem_;
    const Rows& rows_;
    int variables_;
    Evaluation evaluation_;
    std::vector<Ball> factorials_;
    std::size_t row_ = 0;
    const Progress* progress_ = nullptr;
};

Solver::Solver(const Problem& problem, const Rows& rows) : search_(std::make_unique<Search>(problem, rows)) {}

Solver::Solver(Solver&&) noexcept = default;
Solver::~Solver() = default;

Answer Solver::solve(std::size_t row, int order, const Progress& progress)
{
    return search_->solve(row, order, progress);
}

} // namespace tessera::series::exact
