#include "core/series/verdict.h"

#include <algorithm>
#include <limits>
#include <set>

namespace tessera::series {
namespace {

using kernel::Op;
using kernel::Value;

class Verdict {
public:
    Verdict(Scalars& scalars, const BoundedRow& result, int variables, int order)
        : s_(scalars), b_(scalars.builder()), row_(result.row), errors_(result.errors), variables_(variables),
          order_(order)
    {
    }

    // Finding the largest coefficients would take as long as a short formula. So a few stand in for them, and
    // only a row that fails against those is looked at in full.
    Value run(bool asTheyCome)
    {
        if (asTheyCome && row_.offset < 0)
            return inFull();
        Scalar passes = 1;
        for (int degree = 0; degree <= order_; ++degree)
            passes = s_.apply(Op::And, passes, isWithin(degree, largestOf(degree, samplesOf(degree))));
        const Value again = b_.select(s_.condition(passes), b_.i32(0), b_.i32(1));
        return b_.loop(again, {b_.i32(0)}, [&](Value, const std::vector<Value>&) {
            return kernel::Builder::Iteration{{inFull()}};
        })[0];
    }

private:
    Scalar isWithin(int degree, const Scalar& scale)
    {
        const Scalar& error = errors_[degree];
        if (error.is(0))
            return 1;
        const bool single = s_.real() == Type::F32;
        const double share = toleranceOf(s_.arithmetic()) / 2;
        // Below the normal numbers, digits are lost in the result itself.
        const double smallest =
            single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
        const Scalar within = s_.apply(Op::Less, error, s_.multiplyAdd(share, scale, share * smallest));
        // A bound is never below its part's norm, so it overflows first; but the host's range is wider.
        const double largest =
            single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
        return error.known() ? s_.apply(Op::And, within, s_.apply(Op::Less, error, largest)) : within;
    }

    Scalar coefficient(int degree, int place)
    {
        const int column = seriesSize(variables_, degree - 1) + place;
        return row_.offset < 0 ? row_.values[column]
                               : Scalars::varying(b_.loadScratch(b_.i32(0), row_.offset + column));
    }

    // The pure powers, and the monomial that is furthest from them all.
    std::set<int> samplesOf(int degree)
    {
        std::set<int> places;
        std::vector<int> even(variables_);
        for (int j = 0; j < variables_; ++j) {
            std::vector<int> pure(variables_);
            pure[j] = degree;
            places.insert(placeInDegree(pure));
            even[j] = (degree + j) / variables_;
        }
        const auto isAbsent = [&](int place) { return row_.offset < 0 && coefficient(degree, place).is(0); };
        const std::size_t absent = std::erase_if(places, isAbsent);
        if (variables_ > 2 || absent > 0 || degree > 8)
            places.insert(placeInDegree(even));
        return places;
    }

    Scalar largestOf(int degree, const std::set<int>& places)
    {
        Scalar largest = 0;
        for (const int place : places)
            if (const Scalar size = s_.abs(coefficient(degree, place)); !size.is(0))
                largest = largest.is(0) ? size : s_.larger(largest, size);
        return largest;
    }

    Scalar largestOf(int degree)
    {
        const int size = partSize(variables_, degree);
        if (row_.offset < 0 || size == 1) {
            std::set<int> all;
            for (int place = 0; place < size; ++place)
                all.insert(all.end(), place);
            return largestOf(degree, all);
        }
        const std::int64_t first = row_.offset + seriesSize(variables_, degree - 1);
        const auto step = [&](Value place, const std::vector<Value>& soFar) {
            const Scalar entry = s_.abs(Scalars::varying(b_.loadScratch(place, first)));
            return kernel::Builder::Iteration{{s_.value(s_.larger(Scalars::varying(soFar[0]), entry))}};
        };
        return Scalars::varying(b_.loop(b_.i32(size), {s_.value(0)}, step)[0]);
    }

    Value inFull()
    {
        std::vector<Scalar> largest;
        std::vector<Scalar> roots; // of what each degree's largest is sure to reach
        for (int degree = 0; degree < std::ssize(errors_); ++degree) {
            largest.push_back(largestOf(degree));
            const Scalar sure = s_.multiplyAdd(-s_.arithmetic().unit(), errors_[degree], largest.back());
            roots.push_back(s_.apply(Op::Sqrt, s_.larger(0, sure)));
        }
        Value count = b_.i32(0);
        for (int degree = 0; degree <= order_; ++degree) {
            Scalar scale = largest[degree];
            if (degree > 0 && degree + 1 < std::ssize(roots))
                scale = s_.larger(scale, s_.multiply(roots[degree - 1], roots[degree + 1]));
            const Value within = s_.condition(isWithin(degree, scale));
            count = b_.select(within, count, b_.i32(degree + 1));
        }
        return count;
    }

    Scalars& s_;
    kernel::Builder& b_;
    const Row& row_;
    const std::vector<Scalar>& errors_;
    int variables_;
    int order_;
};

} // namespace

Value doubtfulDegrees(Scalars& scalars, const BoundedRow& result, int variables, int order, bool asTheyCome)
{
    return Verdict(scalars, result, variables, order).run(asTheyCome);
}

// Without it, (1 + 2^-30)^2 loses its last term.
Scalar hasFusedMultiplyAdd(Scalars& scalars)
{
    const Scalar x = Scalars::varying(scalars.value(scalars.shared(1 + 0x1p-30)));
    return scalars.apply(Op::Less, 1 + 0x1p-29, scalars.multiply(x, x));
}

} // namespace tessera::series
