#include "core/kernel/number.h"

namespace tessera::kernel {

void Numbers::repeat(Number count, const std::function<void(Number)>& body) const
{
    b_.repeat(count, [&](Value k) { body(of(k)); });
}

Numbers::List Numbers::listOf(const std::vector<Value>& values) const
{
    List list;
    for (const Value value : values)
        list.push_back(of(value));
    return list;
}

Builder::LoopBody Numbers::roundOf(const std::function<List(Number, const List&)>& body) const
{
    return [this, &body](Value k, const std::vector<Value>& state) {
        const List next = body(of(k), listOf(state));
        return Builder::Iteration{{next.begin(), next.end()}};
    };
}

Numbers::List Numbers::fold(Number count, const List& initial,
                            const std::function<List(Number, const List&)>& body) const
{
    return listOf(b_.loop(count, {initial.begin(), initial.end()}, roundOf(body)));
}

void Numbers::share(Number count, const std::function<void(Number)>& body) const
{
    b_.share(count, [&](Value k) { body(of(k)); });
}

Numbers::List Numbers::share(Number count, const List& initial, const std::vector<Folding>& foldings,
                             const std::function<List(Number, const List&)>& body) const
{
    return listOf(b_.share(count, {initial.begin(), initial.end()}, foldings, roundOf(body)));
}

void Numbers::ifAny(Number condition, const std::function<void()>& body) const
{
    repeat(condition.apply(Op::Any).as(Type::I32), [&](Number) { body(); });
}

void Numbers::each(std::int64_t size, const std::function<void(Number, std::int64_t)>& body) const
{
    if (b_.team() > 1)
        return share(index(size), [&](Number at) { body(at, 0); });
    constexpr std::int64_t together = 4;
    const std::int64_t rounds = size > 2 * together ? size / together : 0;
    if (rounds > 0)
        repeat(index(rounds), [&](Number round) {
            for (std::int64_t more = 0; more < together; ++more)
                body(round * together, more);
        });
    for (std::int64_t more = rounds * together; more < size; ++more)
        body(index(0), more);
}

} // namespace tessera::kernel
