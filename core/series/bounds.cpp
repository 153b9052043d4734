#include "core/series/bounds.h"

#include <algorithm>
#include <cmath>

namespace tessera::series {
namespace {

// Bounds are single numbers in short sums, so more of them are worth unrolling.
CodeBudget budgetForBounds(CodeBudget budget)
{
    budget.unrolled *= 2;
    return budget;
}

} // namespace

Bounds::Bounds(Estimates& numbers, const CodeBudget& budget, const Progress& progress)
    : numbers_(numbers), s_(numbers.scalars()), parts_(s_, 1, budgetForBounds(budget), false, progress)
{
}

Bound Bounds::given(const Scalar& size, const Scalar& error)
{
    return {parts_.scalar(size), 0, parts_.scalar(error)};
}

Bound Bounds::ofEntries(const std::vector<Estimate>& entries, bool largest)
{
    const bool known = std::ranges::all_of(entries, [](const Estimate& x) { return x.value.known(); });
    Scalar size = 0;
    Scalar absolute = 0;
    double relative = 0;
    for (const Estimate& entry : entries) {
        const Estimate x = known ? entry : numbers_.inKernel(entry);
        const Scalar own = numbers_.size(x);
        size = largest && !size.is(0) && !own.is(0) ? s_.larger(size, own) : s_.add(size, own);
        absolute = s_.add(absolute, x.absolute);
        relative = std::max(relative, x.relative);
    }
    if (known)
        size = s_.add(size, numbers_.underflowOf(size));
    return {parts_.scalar(size), relative, parts_.scalar(absolute), known};
}

Bound Bounds::ofSum(const std::vector<Product>& products, double terms, bool onHost)
{
    const Arithmetic arithmetic = s_.arithmetic();
    const PlainPart& one = parts_.one();
    const Bound unit{one};
    std::vector<PlainTerm> sizes;
    std::vector<PlainTerm> errors;
    double relative = 0;
    bool multiplies = false;
    for (const Product& product : products) {
        const Estimate weight = onHost ? product.weight : numbers_.inKernel(product.weight);
        const Scalar w = numbers_.size(weight);
        const Bound& left = product.left ? *product.left : unit;
        const Bound& right = *product.right;
        sizes.push_back({w, left.size, right.size});
        errors.push_back({w, left.size, right.absolute});
        errors.push_back({w, left.absolute, right.size});
        errors.push_back({weight.absolute, left.size, right.size});
        const bool rounded = !onHost && (left.known || right.known);
        relative = std::max(relative, weight.relative + left.relative + right.relative + rounded);
        multiplies |= product.left || !w.is(1);

        // The weight goes into one factor first, and what underflows then is multiplied by the other.
        constexpr double smallWeight = 0x1p-8;
        const bool mayUnderflow = !w.constant() || w.number < smallWeight ||
                                  (left.known && !onHost &&
                                   numbers_.underflowOf(s_.multiply(w, parts_.valuesOf({left.size})[0])) > 0);
        if (product.left && mayUnderflow)
            for (const Bound* factor : {&left, &right})
                sizes.push_back({arithmetic.underflow(), one, factor->size});
    }
    // An underflow is within one rounding of this much.
    if (multiplies)
        sizes.push_back({arithmetic.underflow(), one, one});

    // Roundings fall either way, so n of them come to about the root of n.
    const double roundings = (multiplies ? 1 : 0) + std::sqrt(terms);
    relative += roundings * (onHost ? Estimates::hostRounding / arithmetic.unit() : 1);
    return {parts_.sum(sizes), relative, parts_.sum(errors), onHost};
}

PlainPart Bounds::errorOf(const Bound& bound)
{
    return parts_.sum({{bound.relative, parts_.one(), bound.size}, {1, parts_.one(), bound.absolute}});
}

Bound Bounds::measured(const Bound& bound, const Scalar& norm)
{
    const PlainPart& one = parts_.one();
    const PlainPart error = errorOf(bound);
    const Scalar floor = bound.known ? numbers_.underflowOf(norm) : 0;
    const PlainPart size =
        parts_.sum({{1, one, parts_.scalar(s_.add(norm, floor))}, {s_.arithmetic().unit(), one, error}});
    if (!norm.constant() || !error || !error.data->known)
        return {size, 0, error, bound.known};
    const Estimate folded = numbers_.make(norm, 0, parts_.valuesOf({error})[0]);
    return {size, folded.relative, parts_.scalar(folded.absolute), bound.known};
}

std::vector<Scalar> Bounds::sizesAndErrors(const std::vector<Bound>& bounds)
{
    std::vector<PlainPart> wanted;
    for (const Bound& bound : bounds)
        wanted.insert(wanted.end(), {bound.size, errorOf(bound)});
    return parts_.valuesOf(wanted);
}

} // namespace tessera::series
