#include "core/taylor/collector.h"

#include "core/base/finite.h"
#include "core/base/text.h"
#include "core/taylor/monomials.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace tessera::taylor {
namespace {

template <class Real>
constexpr Real notANumber = std::numeric_limits<Real>::quiet_NaN();

} // namespace

Collector::Collector(const Job& job, const Plan& plan, const SimplexSet& simplices, std::size_t first,
                     std::size_t count, RowSink& sink, Report& report)
    : job_(job), plan_(plan), simplices_(simplices), first_(first), count_(count), sink_(sink),
      report_(report), layout_{"simplex", columnNames(simplices.shape.dimension, job.expansion.order),
                               job.sum ? 1 : count, job.expansion.precision},
      sums_(plan.width), roundings_(plan.width)
{
    layout_.label = [this](std::size_t row) { return job_.sum ? "sum" : simplices_.label(first_ + row); };
}

// Row by row, whatever the chunks, and with each rounding error kept (Knuth's two-sum).
template <class Real>
void Collector::accumulate(const Chunk& chunk)
{
    if (chunk.first == first_) {
        std::fill(sums_.begin(), sums_.end(), 0);
        std::fill(roundings_.begin(), roundings_.end(), 0);
    }
    const std::size_t width = sums_.size();
    for (std::size_t row = 0; row < chunk.count; ++row) {
        const Real* values = static_cast<const Real*>(chunk.rows) + row * width;
        for (std::size_t k = 0; k < width; ++k) {
            const double before = sums_[k];
            const double after = before + values[k];
            const double added = after - before;
            sums_[k] = after;
            roundings_[k] += (before - (after - added)) + (values[k] - added);
        }
    }
}

void Collector::count(const Repairs& repairs)
{
    if (failed_.count == 0 && repairs.firstHazard)
        firstHazard_ = *repairs.firstHazard;
    for (const std::size_t simplex : repairs.failed)
        failed_.add(simplex);
    for (const std::size_t simplex : repairs.notFinite)
        overflowed_.add(simplex);
    report_.redone += repairs.redone;
}

void Collector::take(const Chunk& chunk, const Repairs& repairs, bool lastPass)
{
    withRealType(layout_.type, [&]<class Real>(Real) {
        Stopwatch watch;
        if (job_.sum)
            accumulate<Real>(chunk);
        report_.timings.compute += watch.lap();
        if (lastPass)
            count(repairs);
        if (lastPass && !job_.sum)
            write(chunk);
        report_.timings.write += watch.lap();
    });
}

// A shard cannot speak for the whole batch, so it writes its failures as the whole would.
bool Collector::allFailed(std::size_t seen) const
{
    return job_.shard.count == 1 && seen > 0 && failed_.count == seen;
}

void Collector::write(const Chunk& chunk)
{
    // Output waits for the first simplex that works, since a job in which none does is an error.
    if (allFailed(chunk.first + chunk.count - first_))
        return;
    if (!std::exchange(begun_, true)) {
        sink_.begin(layout_);
        withRealType(layout_.type, [&]<class Real>(Real) {
            constexpr std::size_t batch = 16;
            const std::vector<Real> rows(batch * plan_.width, notANumber<Real>);
            for (std::size_t row = first_; row < chunk.first; row += batch)
                sink_.write(rows.data(), std::min(batch, chunk.first - row));
        });
    }
    sink_.write(chunk.rows, chunk.count);
}

template <class Real>
void Collector::writeSum()
{
    std::vector<Real> row(sums_.size(), notANumber<Real>);
    for (std::size_t k = 0; k < row.size() && failed_.count == 0; ++k)
        row[k] = static_cast<Real>(sums_[k] + roundings_[k]);
    if (failed_.count + overflowed_.count == 0 && !allFinite(row))
        report_.warnings.push_back(fmt::format("the sum overflows {}.", nameOf(layout_.type)));
    sink_.write(row.data(), 1);
}

void Collector::warn()
{
    const auto among = [&](const Tally& tally) {
        return fmt::format("{} of {}", tally.count, counted(count_, "simplex", "simplices"));
    };
    const auto name = [&](const Tally& tally) {
        return simplices_.labels.empty() ? std::to_string(tally.first)
                                         : quote(simplices_.labels[tally.first]);
    };
    report_.failed = failed_.count;
    if (failed_.count > 0)
        report_.warnings.push_back(
            fmt::format("{} failed, so {} nan. The first is simplex {}, where {}.", among(failed_),
                        job_.sum             ? "the sum is"
                        : failed_.count == 1 ? "its row is"
                                             : "their rows are",
                        name(failed_), firstHazard_.describe(job_.expansion, simplices_.shape.dimension)));
    if (report_.redone > 0)
        report_.notes.push_back(fmt::format("{} needed more precision than {}, and got it.",
                                            among({report_.redone}), nameOf(layout_.type)));
    if (overflowed_.count > 0)
        report_.warnings.push_back(
            fmt::format("{} gave inf or nan, because a coefficient overflows {} or a parameter is missing. "
                        "The first is simplex {}.",
                        among(overflowed_), nameOf(layout_.type), name(overflowed_)));
}

void Collector::finish()
{
    const Stopwatch watch;
    if (allFailed(count_))
        firstHazard_.raise(job_.expansion, simplices_.shape.dimension);
    if (!begun_)
        sink_.begin(layout_);
    if (job_.sum)
        withRealType(layout_.type, [&]<class Real>(Real) { writeSum<Real>(); });
    warn();
    report_.timings.write += watch.seconds();
}

} // namespace tessera::taylor
