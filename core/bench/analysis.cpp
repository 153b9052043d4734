#include "core/bench/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::bench {

std::string Curve::label() const
{
    return withTransfers ? contestant + " with transfers" : contestant;
}

const Result* Curve::at(std::size_t size) const
{
    const auto found = std::ranges::lower_bound(results, size, {}, &Result::size);
    return found != results.end() && found->size == size ? &*found : nullptr;
}

Result withTransfers(Result result)
{
    for (double* time : {&result.median, &result.min, &result.max})
        *time += result.upload + result.download;
    return result;
}

std::vector<Curve> curvesOf(std::span<const Result> results, const std::string& name)
{
    std::vector<Curve> curves;
    for (const Result& result : results) {
        if (result.name != name)
            continue;
        auto curve = std::ranges::find(curves, result.contestant, &Curve::contestant);
        if (curve == curves.end())
            curve = curves.insert(curve, {result.contestant});
        // Of two results for one size, the later counts.
        const auto place = std::ranges::lower_bound(curve->results, result.size, {}, &Result::size);
        if (curve->at(result.size))
            *place = result;
        else
            curve->results.insert(place, result);
    }
    for (auto curve = curves.begin(); curve != curves.end(); ++curve) {
        if (std::ranges::none_of(curve->results, [](const Result& r) { return r.upload + r.download > 0; }))
            continue;
        Curve whole{curve->contestant, true, curve->results};
        std::ranges::transform(whole.results, whole.results.begin(), withTransfers);
        curve = curves.insert(curve + 1, std::move(whole));
    }
    return curves;
}

const Curve* findCurve(std::span<const Curve> curves, std::string_view contestant)
{
    const auto found = std::ranges::find(curves, contestant, &Curve::contestant);
    return found != curves.end() ? &*found : nullptr;
}

std::optional<double> speedUp(const Result& result, std::span<const Curve> curves)
{
    const Curve* baseline = findCurve(curves, "baseline");
    const Result* rival = baseline ? baseline->at(result.size) : nullptr;
    if (!rival || rival->median <= 0 || result.median <= 0)
        return std::nullopt;
    return rival->median / result.median;
}

Overtaking overtaking(const Curve& contestant, const Curve& rival)
{
    Overtaking found;
    double lag = 0; // the logarithm of the ratio of the times, at behindAt
    for (const Result& result : contestant.results) {
        const Result* other = rival.at(result.size);
        if (!other || other->median <= 0 || result.median <= 0)
            continue;
        const double ratio = std::log(result.median) - std::log(other->median);
        if (ratio >= 0) {
            found = {result.size};
            lag = ratio;
        } else if (found.aheadAt == 0) {
            found.aheadAt = result.size;
            if (const auto from = static_cast<double>(found.behindAt); from > 0)
                found.crossing = from * std::pow(found.aheadAt / from, lag / (lag - ratio));
        }
    }
    return found;
}

std::string Overtaking::text() const
{
    if (aheadAt == 0)
        return behindAt == 0 ? "not measured" : "not by " + sizeText(behindAt);
    if (behindAt == 0)
        return "already at " + sizeText(aheadAt);
    const double unit = std::max(1.0, std::pow(10, std::floor(std::log10(crossing)) - 1)); // two digits
    const auto rounded = static_cast<std::size_t>(std::round(crossing / unit) * unit);
    return fmt::format("near {} (between {} and {})", sizeText(std::clamp(rounded, behindAt, aheadAt)),
                       sizeText(behindAt), sizeText(aheadAt));
}

std::string sizeText(std::size_t size)
{
    std::string text = std::to_string(size);
    for (auto place = std::ssize(text) - 3; place > 0; place -= 3)
        text.insert(place, ",");
    return text;
}

} // namespace tessera::bench
