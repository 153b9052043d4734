#include "core/taylor/routines.h"

#include <algorithm>
#include <cmath>

namespace tessera::taylor {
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
            take({2, 0, std::min(step, size - k) - 1, k, leftAdvances ? k : 0, k});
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

// Sums stay in registers, a tile of outputs at a time. Within a tile the terms go by their left
// factor, which is then loaded once, and neighbouring multiply-adds are independent.
void emitProduct(const Routine& routine, kernel::Builder& b, Value out, const std::function<Value(int)>& left,
                 Value right)
{
    constexpr int registers = 14; // of AVX2's 16; two are for operands
    constexpr int mostHeld = 6;
    const PartProduct product = routine.product();
    std::vector<Value> held;
    for (int i = 0; i < product.leftSize() && product.leftSize() <= mostHeld; ++i)
        held.push_back(left(i));
    const int tiles = (product.outSize() - 1) / (registers - static_cast<int>(held.size())) + 1;
    const int tile = (product.outSize() - 1) / tiles + 1;

    struct Term {
        int out, left, right;
    };
    std::vector<Term> terms;
    forEachTerm(product, {}, {}, [&](int o, int i, int j) { terms.push_back({o, i, j}); });
    std::sort(terms.begin(), terms.end(), [&](const Term& x, const Term& y) {
        return std::tuple(x.out / tile, x.left, x.out) < std::tuple(y.out / tile, y.left, y.out);
    });

    std::vector<int> remaining(product.outSize());
    for (const Term& term : terms)
        ++remaining[term.out];
    std::vector<Value> sums(product.outSize());
    Value factor;
    for (std::size_t t = 0; t < terms.size(); ++t) {
        const Term& term = terms[t];
        if (t == 0 || terms[t - 1].left != term.left)
            factor = held.empty() ? left(term.left) : held[term.left];
        Value& sum = sums[term.out];
        if (!sum && routine.kind == Routine::Kind::Accumulate)
            sum = b.loadScratch(out, term.out);
        const Value other = b.loadScratch(right, term.right);
        sum = sum ? b.fma(factor, other, sum) : b.mul(factor, other);
        if (--remaining[term.out] == 0)
            b.storeScratch(out, term.out, sum);
    }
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
    for (int i = 0; i <= routine.q; ++i) {
        const Value x = leftAt(i);
        b.storeScratch(out, i, routine.kind == Routine::Kind::Fill ? x : b.mul(x, b.loadScratch(right, i)));
    }
}

} // namespace tessera::taylor
