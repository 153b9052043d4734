#include "core/kernel/pairs.h"

namespace tessera::kernel {

BufferId Pairs::table(const std::vector<double>& contents)
{
    const auto [entry, isNew] = tables_.try_emplace(contents);
    if (isNew) {
        entry->second = b_.table("series", Type::F64);
        b_.fillTable<double>(entry->second, contents);
    }
    return entry->second;
}

Pair Pairs::exactSum(Value a, Value b)
{
    const Value sum = b_.add(a, b);
    const Value added = b_.sub(sum, a);
    const Value lostOfA = b_.sub(a, b_.sub(sum, added));
    return {sum, b_.add(lostOfA, b_.sub(b, added))};
}

Pair Pairs::normalized(Value large, Value small)
{
    const Value sum = b_.add(large, small);
    return {sum, b_.sub(small, b_.sub(sum, large))};
}

// Not yet normalized.
Pair Pairs::product(const Pair& a, const Pair& b)
{
    const Value high = b_.mul(a.high, b.high);
    Value low = b_.fma(a.high, b.high, b_.apply(Op::Neg, high));
    if (b.low)
        low = b_.fma(a.high, b.low, low);
    if (a.low)
        low = b_.fma(a.low, b.high, low);
    return {high, low};
}

Pair Pairs::negate(const Pair& a)
{
    const Value high = b_.apply(Op::Neg, a.high);
    return {high, a.low ? b_.apply(Op::Neg, a.low) : Value{}};
}

Pair Pairs::abs(const Pair& a)
{
    const Value high = b_.apply(Op::Abs, a.high);
    if (!a.low)
        return {high};
    const Value negative = b_.less(a.high, number(0));
    return {high, b_.select(negative, b_.apply(Op::Neg, a.low), a.low)};
}

Pair Pairs::add(const Pair& a, const Pair& b)
{
    const Pair highs = exactSum(a.high, b.high);
    if (!a.low && !b.low)
        return highs;
    if (!a.low || !b.low)
        return normalized(highs.high, b_.add(highs.low, a.low ? a.low : b.low));
    const Pair lows = exactSum(a.low, b.low);
    const Pair most = normalized(highs.high, b_.add(highs.low, lows.high));
    return normalized(most.high, b_.add(most.low, lows.low));
}

Pair Pairs::multiply(const Pair& a, const Pair& b)
{
    const Pair rough = product(a, b);
    return a.low || b.low ? normalized(rough.high, rough.low) : rough;
}

Pair Pairs::multiplyAdd(const Pair& a, const Pair& b, const Pair& c)
{
    const Pair term = product(a, b);
    const Pair highs = exactSum(term.high, c.high);
    return normalized(highs.high, b_.add(highs.low, c.low ? b_.add(term.low, c.low) : term.low));
}

Pair Pairs::divide(const Pair& a, const Pair& b)
{
    const Value quotient = b_.div(a.high, b.high);
    const Pair remainder = multiplyAdd({b_.apply(Op::Neg, quotient)}, b, a);
    return normalized(quotient, b_.div(remainder.high, b.high));
}

Pair Pairs::sqrt(const Pair& a)
{
    const Value root = b_.apply(Op::Sqrt, a.high);
    const Value remainder = multiplyAdd({b_.apply(Op::Neg, root)}, {root}, a).high;
    const Value step = b_.div(remainder, b_.add(root, root));
    const Value zero = number(0);
    return normalized(root, b_.select(b_.apply(Op::Equal, root, zero), zero, step));
}

Pair Pairs::floor(const Pair& a)
{
    const Value whole = b_.apply(Op::Floor, a.high);
    if (!a.low)
        return {whole};
    const Value isWhole = b_.apply(Op::Equal, whole, a.high);
    const Value rest = b_.apply(Op::Floor, a.low);
    return normalized(whole, b_.select(isWhole, rest, number(0)));
}

Pair Pairs::scale(const Pair& a, Value power)
{
    const Value high = b_.mul(a.high, power);
    return {high, a.low ? b_.mul(a.low, power) : Value{}};
}

Value Pairs::compare(Op op, const Pair& a, const Pair& b)
{
    if (!a.low && !b.low)
        return b_.apply(op, a.high, b.high);
    const Value level = b_.apply(Op::Equal, a.high, b.high);
    const Value lowOfA = lowOf(a);
    const Value byLows = b_.apply(Op::And, level, b_.apply(op, lowOfA, lowOf(b)));
    return op == Op::Equal ? byLows : b_.apply(Op::Or, b_.less(a.high, b.high), byLows);
}

Pair Pairs::select(Value condition, const Pair& a, const Pair& b)
{
    const Value high = b_.select(condition, a.high, b.high);
    if (!a.low && !b.low)
        return {high};
    const Value lowOfA = lowOf(a);
    return {high, b_.select(condition, lowOfA, lowOf(b))};
}

} // namespace tessera::kernel
