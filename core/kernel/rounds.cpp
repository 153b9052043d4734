#include "core/kernel/rounds.h"

#include <algorithm>
#include <tuple>

namespace tessera::kernel {
namespace {

enum SumField : std::uint8_t { Out, Extra, Split, Count, Start, Stride, SumFields };

constexpr int packedBits = 16;

} // namespace

void Rounds::add(int round, int out, int extra, std::span<const Term> terms, int split)
{
    entries_.push_back({round, out, extra, split, static_cast<int>(terms.size()), terms_.size()});
    terms_.insert(terms_.end(), terms.begin(), terms.end());
    for (const Term& term : terms)
        packed_ &= (term.left | term.right) >> packedBits == 0;
}

// Neighbouring threads get sums of about one length, whose terms are interleaved, so that they read the table
// together and finish together. A sum far shorter than its neighbours begins a new slice, lest it be padded.
void Rounds::tabulate(Builder& builder)
{
    constexpr std::ptrdiff_t abreast = 32;
    std::ranges::stable_sort(entries_, {}, [](const Entry& e) { return std::tuple(e.round, -e.count); });
    const int width = packed_ ? 1 : 2;
    std::vector<std::int32_t> starts;
    std::vector<std::int32_t> sums;
    std::vector<std::int32_t> factors;
    for (auto first = entries_.begin(); first != entries_.end();) {
        if (occupied_.empty() || occupied_.back() != first->round) {
            occupied_.push_back(first->round);
            starts.push_back(static_cast<std::int32_t>(first - entries_.begin()));
        }
        const auto end =
            std::find_if(first, first + std::min(abreast, entries_.end() - first), [&](const Entry& e) {
                return e.round != first->round || 4 * (e.count + 1) < first->count;
            });
        const auto stride = static_cast<int>(end - first) * width;
        auto start = static_cast<int>(factors.size());
        factors.resize(factors.size() + std::size_t{1} * first->count * stride);
        for (; first != end; ++first, start += width) {
            sums.insert(sums.end(), {first->out, first->extra, first->split, first->count, start, stride});
            for (int k = 0; k < first->count; ++k) {
                const auto [left, right] = terms_[first->first + k];
                std::int32_t* place = &factors[start + k * stride];
                place[0] = packed_ ? left | right << packedBits : left;
                if (!packed_)
                    place[1] = right;
            }
        }
    }
    starts.push_back(static_cast<std::int32_t>(entries_.size()));
    entries_ = {};
    terms_ = {};

    builder_ = &builder;
    const auto table = [&](const char* name, std::vector<std::int32_t>& contents) {
        contents.resize(std::max<std::size_t>(contents.size(), 1));
        const BufferId id = builder.table(name, Type::I32);
        builder.fillTable<std::int32_t>(id, contents);
        return id;
    };
    starts_ = table("rounds", starts);
    sums_ = table("sums", sums);
    factors_ = table("factors", factors);
}

void Rounds::run(int first, int end, const std::function<void(const Sum&)>& body) const
{
    const auto before = [&](int round) {
        return std::ranges::lower_bound(occupied_, round) - occupied_.begin();
    };
    Builder& b = *builder_;
    const Numbers n(b, Type::F64);
    if (before(end) == before(first))
        return;
    n.repeat(n.index(before(end) - before(first)), [&](Number round) {
        const Number start = n.of(b.load(starts_, round, before(first)));
        n.share(n.of(b.load(starts_, round, before(first) + 1)) - start, [&](Number k) {
            const auto field = [&](SumField which) {
                return n.of(b.load(sums_, (start + k) * static_cast<int>(SumFields), which));
            };
            Sum sum;
            sum.out = field(Out);
            sum.extra = field(Extra);
            sum.split = field(Split);
            sum.count = field(Count);
            sum.rounds_ = this;
            sum.start_ = field(Start);
            sum.stride_ = field(Stride);
            body(sum);
        });
    });
}

Numbers::List
Rounds::Sum::fold(Number first, Number end, const Numbers::List& initial,
                  const std::function<Numbers::List(Number, Number, const Numbers::List&)>& body) const
{
    Builder& b = *rounds_->builder_;
    const Numbers n(b, Type::F64);
    const Number start = start_ + first * stride_;
    return n.fold(end - first, initial, [&](Number k, const Numbers::List& state) {
        const Number at = start + k * stride_;
        const Number word = n.of(b.load(rounds_->factors_, at));
        if (!rounds_->packed_)
            return body(word, n.of(b.load(rounds_->factors_, at, 1)), state);
        return body(word & n.index((1 << packedBits) - 1), word.apply(Op::ShiftRight, n.index(packedBits)),
                    state);
    });
}

} // namespace tessera::kernel
