#include "core/taylor/collector.h"

#include "core/base/finite.h"
#include "core/base/text.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace tessera::taylor {

Collector::Collector(const Job& job, const Formula& formula, const SimplexSet& simplices, std::size_t first,
                     std::size_t count, RowSink& sink, Report& report)
    : job_(job), problem_(*formula.problem), simplices_(simplices), first_(first), count_(count), sink_(sink),
      report_(report),
      layout_{simplices.shape.vertices > 0 ? "simplex" : "row",
              series::columnNames(problem_.variables, problem_.order), 0, problem_.precision},
      width_(layout_.columns.size() * problem_.results.size())
{
    if (job.sum)
        groups_ = {"sum"};
    else if (!job.group.empty())
        findGroups();
    chooseColumns();
    wanted_.groups = groups_.size();
    if (!groupOf_.empty())
        wanted_.groupOf = [this](std::size_t row) { return groupOf_[row - first_]; };
    const bool added = job.sum || !job.group.empty();
    layout_.rows = (added ? groups_.size() : count) * problem_.results.size();
    layout_.components = formula.components;
    layout_.label = [this, added](std::size_t row) {
        row /= problem_.results.size();
        return added ? groups_[row] : simplices_.label(first_ + row);
    };
}

void Collector::chooseColumns()
{
    const std::vector<std::string>& all = layout_.columns;
    for (std::size_t start = 0; start < width_; start += all.size())
        for (const std::string& name : job_.columns) {
            const auto found = std::ranges::find(all, name);
            if (found == all.end())
                throw InputError("there is no column " + quote(name),
                                 fmt::format("At this order and dimension they go from {} to {}.",
                                             all.front(), all.back()));
            wanted_.columns.push_back(static_cast<std::int32_t>(start + (found - all.begin())));
        }
    if (!job_.columns.empty())
        layout_.columns = job_.columns;
}

// Every shard has all the groups, in rising order, so that the shards' results can be added.
void Collector::findGroups()
{
    layout_.labelColumn = job_.group;
    const auto number = [&]<class Key>(const std::vector<Key>& keys) {
        std::map<Key, std::uint32_t> numbers;
        for (const Key& key : keys)
            numbers.try_emplace(key);
        for (auto& [key, own] : numbers) {
            own = static_cast<std::uint32_t>(groups_.size());
            groups_.push_back(fmt::to_string(key));
        }
        for (std::size_t k = first_; k < first_ + count_; ++k)
            groupOf_.push_back(numbers.at(keys[k]));
    };
    if (const auto texts = simplices_.texts.find(job_.group); texts != simplices_.texts.end()) {
        number(texts->second);
    } else if (const auto values = simplices_.parameters.find(job_.group);
               values != simplices_.parameters.end()) {
        if (const auto gap = std::ranges::find_if(values->second, [](double x) { return std::isnan(x); });
            gap != values->second.end())
            throw InputError(fmt::format("column {} has no value in row {}", quote(job_.group),
                                         gap - values->second.begin()),
                             "Give each row a group.");
        number(values->second);
    } else {
        std::vector<std::string> columns;
        columns.reserve(simplices_.parameters.size() + simplices_.texts.size());
        for (const auto& entry : simplices_.parameters)
            columns.push_back(entry.first);
        for (const auto& entry : simplices_.texts)
            columns.push_back(entry.first);
        throw InputError("the input has no column " + quote(job_.group) + " to group by",
                         columns.empty() ? "It has none beside its coordinates."
                                         : suggest(job_.group, columns,
                                                   fmt::format("It has {}.", fmt::join(columns, ", "))));
    }
    requireHostMemory(DType::C128, {std::ssize(groups_), static_cast<std::int64_t>(width_)});
}

void Collector::take(const series::Chunk& chunk, const series::Repairs& repairs, bool lastPass)
{
    Stopwatch watch;
    if (chunk.first == first_)
        sums_.assign(groups_.size(), series::RowSum(width_));
    if (!sums_.empty())
        addChunk(sums_, chunk, layout_.type, wanted_);
    report_.timings.compute += watch.lap();
    if (lastPass)
        repairs_.add(repairs);
    if (lastPass && groups_.empty())
        write(chunk);
    report_.timings.write += watch.lap();
}

// A shard cannot speak for the whole batch, so it writes its failures as the whole would.
bool Collector::allFailed(std::size_t seen) const
{
    return job_.shard.count == 1 && seen > 0 && repairs_.failed.size() == seen;
}

void Collector::write(const series::Chunk& chunk)
{
    // Output waits for the first simplex that works, since a job in which none does is an error.
    if (allFailed(chunk.first + chunk.count - first_))
        return;
    if (!std::exchange(begun_, true)) {
        sink_.begin(layout_);
        withRealType(layout_.type, [&]<class Real>(Real) {
            const std::vector<Real> failed(width_, std::numeric_limits<Real>::quiet_NaN());
            for (std::size_t row = first_; row < chunk.first; ++row)
                writeRows(failed.data(), 1);
        });
    }
    chunk.condensed ? writeCondensed(chunk) : writeRows(chunk.rows, chunk.count);
}

// Takes whole rows.
void Collector::writeRows(const void* rows, std::size_t count)
{
    if (wanted_.columns.empty())
        return sink_.write(rows, count * problem_.results.size());
    withRealType(layout_.type, [&]<class Real>(Real) {
        std::vector<Real> kept;
        kept.reserve(count * wanted_.columns.size());
        for (std::size_t row = 0; row < count; ++row)
            for (const std::size_t column : wanted_.columns)
                kept.push_back(static_cast<const Real*>(rows)[row * width_ + column]);
        sink_.write(kept.data(), count * problem_.results.size());
    });
}

// The device has picked the columns, also of the rows that have been mended since.
void Collector::writeCondensed(const series::Chunk& chunk)
{
    const series::Condensed& condensed = *chunk.condensed;
    withRealType(layout_.type, [&]<class Real>(Real) {
        const auto* mended = static_cast<const Real*>(chunk.rows);
        for (const std::size_t row : condensed.doubtful) {
            std::ranges::transform(wanted_.columns,
                                   static_cast<Real*>(condensed.columns) + row * wanted_.columns.size(),
                                   [&](std::size_t column) { return mended[column]; });
            mended += width_;
        }
    });
    sink_.write(condensed.columns, chunk.count * problem_.results.size());
}

void Collector::writeSums()
{
    sums_.resize(groups_.size(), series::RowSum(width_));
    withRealType(layout_.type, [&]<class Real>(Real) {
        std::vector<Real> row(width_);
        bool finite = true;
        for (const series::RowSum& sum : sums_) {
            for (std::size_t k = 0; k < width_; ++k)
                row[k] = static_cast<Real>(sum[k]);
            finite &= allFinite(row);
            writeRows(row.data(), 1);
        }
        if (!finite && repairs_.failed.empty() && repairs_.notFinite.empty())
            report_.warnings.push_back(fmt::format("the sum overflows {}.", nameOf(layout_.type)));
    });
}

void Collector::warn()
{
    const bool ofSimplices = simplices_.shape.vertices > 0;
    const auto among = [&](std::size_t count) {
        return fmt::format("{} of {}", count,
                           ofSimplices ? counted(count_, "simplex", "simplices") : counted(count_, "row"));
    };
    const auto name = [&](std::size_t row) {
        return (ofSimplices ? "simplex " : "row ") +
               (simplices_.labels.empty() ? simplices_.label(row) : quote(simplices_.labels[row]));
    };
    const std::vector<std::size_t>& failed = repairs_.failed;
    report_.failed = failed.size();
    report_.redone = repairs_.redone.size();
    report_.redoneOnHost = repairs_.onHost;
    if (!failed.empty())
        report_.warnings.push_back(fmt::format("{} failed, so {} nan. The first is {}, where {}.",
                                               among(failed.size()),
                                               job_.sum             ? "the sum is"
                                               : !groups_.empty()   ? "their groups are"
                                               : failed.size() == 1 ? "its row is"
                                                                    : "their rows are",
                                               name(failed[0]), repairs_.firstHazard->describe(problem_)));
    if (report_.redone > 0)
        report_.notes.push_back(fmt::format("{} needed more precision than {}, and got it.",
                                            among(report_.redone), nameOf(layout_.type)));
    if (!repairs_.notFinite.empty())
        report_.warnings.push_back(fmt::format("{} gave inf or nan, because a coefficient overflows {} or a "
                                               "parameter is missing. The first is {}.",
                                               among(repairs_.notFinite.size()), nameOf(layout_.type),
                                               name(repairs_.notFinite[0])));
}

void Collector::finish()
{
    const Stopwatch watch;
    if (allFailed(count_))
        repairs_.firstHazard->raise(problem_);
    if (!begun_)
        sink_.begin(layout_);
    writeSums();
    warn();
    report_.redoneSimplices = std::move(repairs_.redone);
    report_.components = layout_.components;
    report_.groups = groups_;
    report_.groupOf = std::move(groupOf_);
    report_.timings.write += watch.seconds();
}

} // namespace tessera::taylor
