#include "core/series/parts.h"

#include <algorithm>
#include <cmath>

namespace tessera::series {

using kernel::Value;

struct BoundedData {
    PlainPart plain; // never without data
    int degree = 0;  // 0 for any single number

    // Where its bound comes from: its entries' own, or else the sum that made it.
    std::vector<Estimate> entries{};
    std::vector<PartAlgebra::Product> products{};
    std::optional<Awaited> measured{};
    bool tight = false; // nothing has cancelled in it since it was measured

    std::optional<Bound> bound{};
    bool settled = false; // its bound is final

    bool known() const { return plain.data->known; }
    int count(int variables) const { return plain.data->support->count(0, partSize(variables, degree)); }
};

namespace {

DoubleDouble factorialOf(int n)
{
    DoubleDouble product = 1;
    for (int k = 2; k <= n; ++k)
        product = product * k;
    return product;
}

// For each monomial of one degree, the product of its powers' factorials, times `factor`.
void appendFactorials(int variables, int degree, const DoubleDouble& factor, std::vector<DoubleDouble>& out)
{
    if (variables == 1)
        return out.push_back(factor * factorialOf(degree));
    for (int power = degree; power >= 0; --power)
        appendFactorials(variables - 1, degree - power, factor * factorialOf(power), out);
}

} // namespace

PartAlgebra::PartAlgebra(Estimates& numbers, int variables, bool derivatives, const CodeBudget& budget,
                         bool unrollAll, const Progress& progress)
    : numbers_(numbers), s_(numbers.scalars()), derivatives_(derivatives),
      plain_(s_, variables, budget, unrollAll, progress), bounds_(numbers, budget, progress),
      one_(fromEntries({1}))
{
}

Part PartAlgebra::fromEntries(std::vector<Estimate> entries)
{
    const int degree = entries.size() == 1 ? 0 : 1;
    std::vector<Scalar> values(entries.size());
    std::ranges::transform(entries, values.begin(), &Estimate::value);
    Part result = awaitingBound(plain_.part(degree, std::move(values)), degree, {});
    result.data->entries = std::move(entries);
    result.data->tight = true;
    return result;
}

Part PartAlgebra::awaitingBound(const PlainPart& plain, int degree, std::vector<Product> products)
{
    auto data = std::make_shared<BoundedData>();
    data->plain = plain ? plain : plain_.zeros(degree);
    data->degree = degree;
    data->products = std::move(products);
    unsettled_.push_back(data);
    return {data};
}

Part PartAlgebra::scalar(const Estimate& x)
{
    if (x.is(0))
        return {};
    return x.known() ? Part{one_.data, x} : fromEntries({x});
}

Part PartAlgebra::variable(int index)
{
    if (variables() == 1)
        return one_;
    std::vector<Estimate> unit(variables());
    unit[index] = 1;
    return fromEntries(std::move(unit));
}

Part PartAlgebra::stored(int degree, std::int64_t offset, double roundings)
{
    if (degree == 0 || variables() == 1) {
        kernel::Builder& b = s_.builder();
        return scalar(numbers_.make(Scalars::varying(b.loadScratch(b.i32(0), offset)), roundings));
    }
    Part result = awaitingBound(plain_.stored(degree, offset), degree, {});
    result.data->bound.emplace();
    measure(*result.data);
    result.factor = numbers_.make(1, roundings);
    return result;
}

Estimate PartAlgebra::valueOf(const Part& part)
{
    if (!part)
        return 0;
    if (!part.data->entries.empty())
        return numbers_.multiply(part.factor, part.data->entries[0]);
    const Scalar value = plain_.valuesOf({plainOf(part)})[0];
    return numbers_.make(value, 0, sizesAndErrors({part})[1]);
}

std::optional<Scalar> PartAlgebra::lengthOf(const Part& part)
{
    const PartData& data = *part.data->plain.data;
    if (data.block >= 0)
        return std::nullopt;
    Scalar length = 0;
    for (const Scalar& x : data.values)
        length = s_.add(length, s_.abs(x));
    return length;
}

PlainPart PartAlgebra::plainOf(const Part& part)
{
    if (!part)
        return {};
    return {part.data->plain.data, s_.multiply(part.factor.value, part.data->plain.factor)};
}

std::vector<PlainPart> PartAlgebra::plainOf(const std::vector<Part>& parts)
{
    std::vector<PlainPart> plain(parts.size());
    std::ranges::transform(parts, plain.begin(), [&](const Part& part) { return plainOf(part); });
    return plain;
}

Part PartAlgebra::sum(const std::vector<Term>& terms, bool byEntry)
{
    std::vector<Product> products;
    for (const auto& [weight, a, b] : terms) {
        if (!a || !b || weight.is(0))
            continue;
        Product product{numbers_.multiply(weight, numbers_.multiply(a.factor, b.factor)), a.data, b.data};
        if (product.right == one_.data || product.right->degree < product.left->degree)
            std::swap(product.left, product.right);
        products.push_back(std::move(product));
    }
    if (products.empty())
        return {};
    if (products.size() == 1 && products[0].left == one_.data)
        return {products[0].right, products[0].weight};

    const int degree = products[0].left->degree + products[0].right->degree;
    const auto isNumber = [&](const Product& p) { return p.right == one_.data; };
    const auto hasEntries = [](const Product& p) {
        return !p.left->entries.empty() && !p.right->entries.empty();
    };
    if (std::ranges::all_of(products, isNumber) || (byEntry && std::ranges::all_of(products, hasEntries)))
        return sumByEntry(products, degree);

    std::vector<PlainTerm> plainTerms;
    for (const auto& [weight, left, right] : products) {
        if (isWorthMeasuring(*left, *right))
            measure(*left);
        if (isWorthMeasuring(*right, *left))
            measure(*right);
        plainTerms.push_back({weight.value, left->plain, right->plain});
    }
    const bool tight = products.size() == 1 && products[0].left->tight && products[0].right->tight;
    Part result = awaitingBound(plain_.sum(plainTerms), degree, std::move(products));
    result.data->tight = tight;
    if (result.data->known())
        measure(*result.data);
    return result;
}

Part PartAlgebra::sumByEntry(const std::vector<Product>& products, int degree)
{
    std::vector<Estimate> sums(partSize(variables(), degree));
    plain_.charge(products.size() * sums.size());
    for (const auto& [weight, left, right] : products) {
        const bool scales = left == one_.data;
        const Estimate factor = scales ? weight : numbers_.multiply(weight, left->entries[0]);
        for (std::size_t k = 0; k < sums.size(); ++k)
            sums[k] = numbers_.multiplyAdd(factor, right->entries[k], sums[k]);
    }
    if (degree == 0)
        return scalar(sums[0]);
    const bool zero = std::ranges::all_of(sums, [](const Estimate& x) { return x.is(0); });
    return zero ? Part{} : fromEntries(std::move(sums));
}

// A bound that follows from the operands' bounds knows nothing of what cancels, and a recurrence would
// multiply that excess at each degree. Measuring takes a pass over the part, which a long product can afford.
bool PartAlgebra::isWorthMeasuring(const BoundedData& operand, const BoundedData& other) const
{
    constexpr int longPart = 6;
    if (operand.tight || operand.settled)
        return false;
    if (operand.degree == 0)
        return other.entries.empty();
    return other.degree >= 2 && other.count(variables()) >= longPart;
}

void PartAlgebra::measure(BoundedData& data)
{
    if (!s_.arithmetic().bounded)
        return;
    std::vector<DoubleDouble>& weights = weights_[data.degree];
    if (derivatives_ && data.degree > 1 && weights.empty())
        appendFactorials(variables(), data.degree, 1 / factorialOf(data.degree), weights);
    else if (derivatives_ && data.degree == 1)
        weights.assign(variables(), 1);
    data.measured = plain_.norm(data.plain, weights);
    data.tight = true;
}

void PartAlgebra::settle()
{
    const std::size_t before = s_.builder().size();
    bounds_.resume();
    for (const Data& data : unsettled_) {
        if (!data->entries.empty()) {
            data->bound = bounds_.ofEntries(data->entries, derivatives_);
        } else if (!data->products.empty()) {
            std::vector<Bounds::Product> products;
            double terms = 0;
            for (const auto& [weight, left, right] : data->products) {
                products.push_back({weight, left == one_.data ? nullptr : &*left->bound, &*right->bound});
                terms += left->count(variables()) * static_cast<double>(right->count(variables()));
            }
            data->bound =
                bounds_.ofSum(products, terms / std::max(1, data->count(variables())), data->known());
        }
        if (data->measured) {
            const Scalar norm = s_.multiply(s_.abs(data->plain.factor), plain_.await(*data->measured));
            data->bound = bounds_.measured(*data->bound, norm);
        }
        data->products.clear();
        data->settled = true;
    }
    unsettled_.clear();
    bounds_.pause();
    plain_.discount(s_.builder().size() - before);
}

// Two numbers for each part.
std::vector<Scalar> PartAlgebra::sizesAndErrors(const std::vector<Part>& parts)
{
    if (!s_.arithmetic().bounded)
        return std::vector<Scalar>(2 * parts.size());
    settle();
    std::vector<Bound> bounds(parts.size());
    for (std::size_t k = 0; k < parts.size(); ++k)
        if (parts[k])
            bounds[k] = bounds_.ofSum({{parts[k].factor, nullptr, &*parts[k].data->bound}}, 1, false);
    return bounds_.sizesAndErrors(bounds);
}

Part PartAlgebra::zeros(int degree)
{
    Part result = awaitingBound({}, variables() == 1 ? 0 : degree, {});
    result.data->bound.emplace();
    return result;
}

Part PartAlgebra::tightened(const Part& part)
{
    if (!part || part.data->tight)
        return part;
    Part result = awaitingBound(part.data->plain, part.data->degree, {{1, one_.data, part.data}});
    measure(*result.data);
    result.factor = part.factor;
    return result;
}

std::vector<Part> PartAlgebra::iterate(Value count, const std::vector<Part>& initial, Scalar& carried,
                                       const LoopBody& body, bool conditional)
{
    kernel::Builder& b = s_.builder();
    const std::int64_t offset = b.allocateScratch(2 * std::ssize(initial));
    const auto storeBounds = [&](const std::vector<Part>& parts) {
        for (std::int64_t place = offset; const Scalar& x : sizesAndErrors(parts))
            b.storeScratch(b.i32(0), place++, s_.value(x));
    };
    const std::vector<PlainPart> plain = plain_.enterLoop(plainOf(initial));
    const auto loadState = [&] {
        std::vector<Part> state(plain.size());
        for (std::size_t k = 0; k < state.size(); ++k)
            if (plain[k]) {
                const std::int64_t place = offset + 2 * static_cast<std::int64_t>(k);
                const Scalar size = Scalars::varying(b.loadScratch(b.i32(0), place));
                const Scalar error = Scalars::varying(b.loadScratch(b.i32(0), place + 1));
                state[k] = awaitingBound(plain[k], initial[k].data->degree, {});
                state[k].data->bound = bounds_.given(size, error);
            }
        return state;
    };

    storeBounds(initial);
    bounds_.enterLoop();
    const Value last = b.loop(count, {s_.value(carried)}, [&](Value index, const std::vector<Value>& values) {
        carried = Scalars::varying(values[0]);
        const std::vector<Part> results = body(index, loadState());
        plain_.leaveLoop(plain, plainOf(results));
        storeBounds(results);
        bounds_.leaveLoop();
        return kernel::Builder::Iteration{{s_.value(carried)},
                                          conditional ? s_.condition(s_.apply(kernel::Op::Less, 0, carried))
                                                      : Value{}};
    })[0];
    carried = Scalars::varying(last);
    return loadState();
}

BoundedRow PartAlgebra::layOut(const std::vector<Part>& parts, int order)
{
    std::vector<DoubleDouble> factorials;
    for (int degree = 0; degree <= order && derivatives_; ++degree)
        appendFactorials(variables(), degree, 1, factorials);
    BoundedRow result{plain_.layOut(plainOf(parts), order, factorials, -1), std::vector<Scalar>(order + 1)};
    const std::vector<Scalar> bounds = sizesAndErrors(parts);
    for (int degree = 0; degree < std::ssize(parts); ++degree)
        result.errors[degree] = s_.multiply(derivatives_ ? factorialOf(degree) : 1, bounds[2 * degree + 1]);
    return result;
}

void PartAlgebra::store(const std::vector<Part>& parts, int order, std::int64_t offset)
{
    kernel::Builder& b = s_.builder();
    for (std::int64_t place = offset;
         const Scalar& x : plain_.layOut(plainOf(parts), order, {}, offset).values)
        b.storeScratch(b.i32(0), place++, s_.value(x));
}

void PartAlgebra::finish()
{
    plain_.finish();
    bounds_.finish();
}

} // namespace tessera::series
