#include "core/series/routines.h"

#include "core/series/schedule.h"

#include <algorithm>
#include <cmath>

namespace tessera::series {
namespace {

using kernel::Value;

constexpr int longestElementwise = 32;

class Cutter {
public:
    Cutter(const Call& whole, const Support& left, const Support& right, std::size_t limit,
           const std::function<void(const Call&)>& visit)
        : whole_(whole), left_(left), right_(right), limit_(limit), visit_(visit)
    {
    }

    void run()
    {
        if (whole_.routine.kind == Routine::Kind::Accumulate)
            return cut(whole_.routine.product().simplified());
        const int size = whole_.routine.product().rightSize();
        const bool leftAdvances = whole_.routine.kind != Routine::Kind::Assign;
        const int step = std::min(longestElementwise, static_cast<int>(limit_));
        for (int k = 0; k < size; k += step)
            take({2, 0, std::min(step, size - k) - 1, whole_.routine.measures() ? 0 : k, leftAdvances ? k : 0,
                  k});
    }

private:
    void cut(PartProduct piece)
    {
        const std::size_t needed = static_cast<std::size_t>(left_.count(piece.left, piece.leftSize())) *
                                   right_.count(piece.right, piece.rightSize());
        if (needed == 0)
            return;
        if (piece.variables == 2)
            return cutConvolution(piece);
        constexpr std::size_t worthACall = 16;
        if (piece.terms() <= limit_ && piece.terms() <= 2 * needed + worthACall)
            return take(piece);
        piece.split([&](const PartProduct& smaller) { cut(smaller); });
    }

    void cutConvolution(PartProduct piece)
    {
        trim(left_, piece.left, piece.p, piece.out);
        trim(right_, piece.right, piece.q, piece.out);
        const bool elementwise = piece.p == 0 || piece.q == 0;
        const int longest = std::min(longestElementwise, static_cast<int>(limit_));
        if (piece.terms() <= (elementwise ? longest : limit_))
            return take(piece);
        const int side = elementwise ? longest : static_cast<int>(std::sqrt(limit_));
        for (int i = 0; i <= piece.p; i += side)
            for (int j = 0; j <= piece.q; j += side)
                cut({2, std::min(side - 1, piece.p - i), std::min(side - 1, piece.q - j), piece.out + i + j,
                     piece.left + i, piece.right + j});
    }

    // Drops zeros from both ends of one side of a convolution.
    static void trim(const Support& support, int& first, int& degree, int& out)
    {
        for (; support.count(first, 1) == 0; --degree) {
            ++first;
            ++out;
        }
        while (support.count(first + degree, 1) == 0)
            --degree;
    }

    void take(const PartProduct& piece)
    {
        Call call{{whole_.routine.kind, whole_.routine.leftInTable, piece.variables, piece.p, piece.q},
                  whole_.out + piece.out,
                  whole_.left + piece.left,
                  whole_.right + piece.right};
        if (!call.routine.leftInTable && piece.p > piece.q) {
            std::swap(call.routine.p, call.routine.q);
            std::swap(call.left, call.right);
        }
        visit_(call);
    }

    const Call& whole_;
    const Support& left_;
    const Support& right_;
    std::size_t limit_;
    const std::function<void(const Call&)>& visit_;
};

void emitProduct(const Routine& routine, kernel::Builder& b, Value out, const std::function<Value(int)>& left,
                 Value right)
{
    const PartProduct product = routine.product();
    const std::vector<ScheduledTerm> terms = schedule(product);
    std::vector<int> remaining(product.outSize());
    for (const ScheduledTerm& term : terms)
        ++remaining[term.out];
    std::vector<Value> sums(product.outSize());
    std::vector<Value> lefts(product.leftSize());
    std::vector<Value> rights(product.rightSize());
    for (const ScheduledTerm& term : terms) {
        Value& sum = sums[term.out];
        if (!sum && routine.kind == Routine::Kind::Accumulate)
            sum = b.loadScratch(out, term.out);
        if (term.loadsLeft)
            lefts[term.left] = left(term.left);
        if (term.loadsRight)
            rights[term.right] = b.loadScratch(right, term.right);
        sum = sum ? b.fma(lefts[term.left], rights[term.right], sum)
                  : b.mul(lefts[term.left], rights[term.right]);
        if (--remaining[term.out] == 0)
            b.storeScratch(out, term.out, sum);
    }
}

void emitMeasure(const Routine& routine, Scalars& s, Value out, const std::function<Value(int)>& left,
                 Value right)
{
    kernel::Builder& b = s.builder();
    const bool adds = routine.kind == Routine::Kind::AddSizes;
    const auto join = [&](const Scalar& x, const Scalar& y) {
        return adds || x.is(0) || y.is(0) ? s.add(x, y) : s.larger(x, y);
    };
    std::array<Scalar, 4> strands{}; // which do not wait for each other
    for (int i = 0; i <= routine.q; ++i) {
        Scalar size = s.abs(Scalars::varying(b.loadScratch(right, i)));
        if (!adds)
            size = s.multiply(Scalars::varying(left(i)), size);
        strands[i % strands.size()] = join(strands[i % strands.size()], size);
    }
    Scalar total = Scalars::varying(b.loadScratch(out));
    for (const Scalar& strand : strands)
        total = join(total, strand);
    b.storeScratch(out, 0, s.value(total));
}

} // namespace

void cut(const Call& call, const Support& left, const Support& right, std::size_t limit,
         const std::function<void(const Call&)>& visit)
{
    Cutter(call, left, right, limit, visit).run();
}

void emit(const Routine& routine, Scalars& scalars, Value out, Value left, Value right)
{
    kernel::Builder& b = scalars.builder();
    const auto leftAt = [&](int i) {
        return routine.leftInTable ? b.load(scalars.table(), left, i) : b.loadScratch(left, i);
    };
    if (routine.kind == Routine::Kind::Assign || routine.kind == Routine::Kind::Accumulate)
        return emitProduct(routine, b, out, leftAt, right);
    if (routine.measures())
        return emitMeasure(routine, scalars, out, leftAt, right);
    for (int i = 0; i <= routine.q; ++i) {
        const Value x = leftAt(i);
        b.storeScratch(out, i, routine.kind == Routine::Kind::Fill ? x : b.mul(x, b.loadScratch(right, i)));
    }
}

} // namespace tessera::series
