#include "core/series/plain_parts.h"

#include "core/base/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tessera::series {

PlainParts::PlainParts(Scalars& scalars, int variables, const CodeBudget& budget, bool unrollAll,
                       const Progress& progress)
    : scalars_(scalars), variables_(variables), budget_(budget), unrollAll_(unrollAll), progress_(progress),
      tape_(scalars, variables), one_(scalar(1))
{
}

std::shared_ptr<PartData> PlainParts::makeData(int degree, std::vector<Scalar> values)
{
    auto data = std::make_shared<PartData>();
    data->id = ++partCount_;
    data->degree = values.size() == 1 ? 0 : degree;
    data->known = std::all_of(values.begin(), values.end(), [](const Scalar& x) { return x.known(); });
    for (const Scalar& x : values)
        data->support->append(!x.is(0));
    data->values = std::move(values);
    return data;
}

PlainPart PlainParts::part(int degree, std::vector<Scalar> values)
{
    Data data = makeData(degree, std::move(values));
    return countOf(data) == 0 ? PlainPart{} : PlainPart{std::move(data)};
}

PlainPart PlainParts::zeros(int degree)
{
    return {makeData(degree, std::vector<Scalar>(partSize(variables_, degree)))};
}

PlainPart PlainParts::newStored(int degree, std::int64_t offset)
{
    auto data = std::make_shared<PartData>();
    data->id = ++partCount_;
    data->degree = variables_ == 1 ? 0 : degree;
    data->block = tape_.newBlock(data->degree, offset);
    return {std::move(data)};
}

PlainPart PlainParts::stored(int degree, std::int64_t offset)
{
    if (!unrollAll_)
        return newStored(degree, offset);
    kernel::Builder& b = scalars_.builder();
    const int size = partSize(variables_, degree);
    if (std::cmp_greater(length() + size, budget_.unrolled))
        throw TooLongToUnroll();
    std::vector<Scalar> values(size);
    for (int k = 0; k < size; ++k)
        values[k] = Scalars::varying(b.loadScratch(b.i32(0), offset + k));
    return part(degree, std::move(values));
}

std::vector<Scalar> PlainParts::valuesOf(const std::vector<PlainPart>& parts)
{
    std::vector<Awaited> awaited(parts.size());
    for (std::size_t k = 0; k < parts.size(); ++k) {
        const PlainPart& part = parts[k];
        if (part && part.data->block < 0) {
            awaited[k].value = scalars_.multiply(part.factor, part.data->values[0]);
        } else if (part) {
            awaited[k].offset = scalars_.builder().allocateScratch(1);
            copy(newStored(0, awaited[k].offset), part);
        }
    }
    std::vector<Scalar> values(parts.size());
    std::ranges::transform(awaited, values.begin(), [&](const Awaited& x) { return await(x); });
    return values;
}

Scalar PlainParts::await(const Awaited& x)
{
    if (x.offset < 0)
        return x.value;
    tape_.flush();
    kernel::Builder& b = scalars_.builder();
    return Scalars::varying(b.loadScratch(b.i32(0), x.offset));
}

Awaited PlainParts::norm(const PlainPart& part, std::span<const DoubleDouble> weights)
{
    const PartData& data = *part.data;
    work_ += data.known ? 0 : countOf(part.data);
    if (data.block >= 0 || (!data.known && std::cmp_greater(countOf(part.data), budget_.block))) {
        const std::int64_t offset = scalars_.builder().allocateScratch(1);
        const Tape::Operand left{-1, weights.empty() ? 0 : scalars_.tabulate(weights)};
        tape_.record({.block = newStored(0, offset).data->block,
                      .products = {{left, inScratch(part.data)}},
                      .entrywise = weights.empty() ? Routine::Kind::AddSizes : Routine::Kind::Largest});
        return {.offset = offset};
    }
    Scalar total = 0;
    for (std::size_t k = 0; k < data.values.size(); ++k) {
        const Scalar size = scalars_.multiply(weights.empty() ? 1 : weights[k], scalars_.abs(data.values[k]));
        const bool adds = weights.empty() || total.is(0) || size.is(0);
        total = adds ? scalars_.add(total, size) : scalars_.larger(total, size);
    }
    return {total};
}

std::vector<PlainParts::Product> PlainParts::normalize(const std::vector<PlainTerm>& terms)
{
    std::vector<Product> products;
    for (const PlainTerm& term : terms) {
        if (!term.a || !term.b)
            continue;
        Product product{scalars_.multiply(term.weight, scalars_.multiply(term.a.factor, term.b.factor)),
                        term.a.data, term.b.data};
        const auto rank = [](const Data& x) { return std::tuple(!x->known, x->degree, x->block >= 0); };
        if (rank(product.right) < rank(product.left))
            std::swap(product.left, product.right);
        if (product.left->known && product.left->degree == 0)
            product.weight =
                scalars_.multiply(product.weight, std::exchange(product.left, nullptr)->values[0]);
        if (!product.weight.is(0))
            products.push_back(std::move(product));
    }
    return products;
}

void PlainParts::charge(std::size_t cost, bool perSimplex)
{
    work_ += perSimplex ? cost : 0;
    effort_ += cost;
    if (effort_ > allowed_)
        throw LimitError("at this order the formula is past the limit of " +
                             counted(allowed_, "multiply-add") + " for each simplex",
                         "Lower the order, or shorten the formula.");
}

PlainPart PlainParts::sum(const std::vector<PlainTerm>& terms)
{
    std::vector<Product> products = normalize(terms);
    if (products.empty())
        return {};
    if (products.size() == 1 && !products[0].left)
        return {products[0].right, products[0].weight};
    progress_.check();

    const int degree = (products[0].left ? products[0].left->degree : 0) + products[0].right->degree;
    charge(partSize(variables_, degree) + bookkeeping * products.size(), false);
    for (const Product& p : products)
        charge((p.left ? countOf(p.left) : 1) * countOf(p.right), !p.right->known);

    const auto known = std::stable_partition(products.begin(), products.end(),
                                             [](const Product& p) { return !p.right->known; });
    std::vector<Scalar> sums = addKnown(degree, {known, products.end()});
    products.erase(known, products.end());
    if (!shouldUnroll(products)) {
        PlainPart result = newStored(degree);
        record(result.data->block, products, sums);
        return result;
    }
    // Plain additions come first, so that the products can fuse with them.
    std::stable_partition(products.begin(), products.end(), [](const Product& p) { return !p.left; });
    for (const Product& product : products)
        addUnrolled(sums, product);
    return part(degree, std::move(sums));
}

bool PlainParts::shouldUnroll(const std::vector<Product>& products)
{
    std::size_t cost = 0;
    for (const Product& p : products) {
        if (p.right->block >= 0 || (p.left && p.left->block >= 0))
            return false;
        cost += (p.left ? countOf(p.left) : 1) * countOf(p.right);
    }
    if (cost == 0)
        return true;
    const std::size_t after = length() + cost;
    if (unrollAll_ && std::cmp_greater(after, budget_.unrolled))
        throw TooLongToUnroll();
    constexpr std::size_t shortSum = 40;
    return unrollAll_ || (cost <= shortSum && std::cmp_less_equal(after, budget_.unrolled / 3));
}

std::vector<Scalar> PlainParts::addKnown(int degree, const std::vector<Product>& products)
{
    std::vector<Scalar> sums(partSize(variables_, degree));
    const auto isShared = [](const Scalar& x) { return x.kind == Scalar::Kind::Shared; };
    for (const Product& p : products) {
        const PartData& left = p.left ? *p.left : *one_.data;
        const PartData& right = *p.right;
        const PartProduct shape = PartProduct{variables_, left.degree, right.degree}.simplified();
        forEachTerm(shape, *left.support, *right.support, [&](int o, int i, int j) {
            sums[o].number =
                sums[o].number + p.weight.number * left.values[i].number * right.values[j].number;
            if (isShared(p.weight) || isShared(left.values[i]) || isShared(right.values[j]))
                sums[o].kind = Scalar::Kind::Shared;
        });
    }
    for (Scalar& x : sums)
        if (isShared(x))
            x = scalars_.shared(x.number);
    return sums;
}

void PlainParts::addUnrolled(std::vector<Scalar>& sums, const Product& product)
{
    const PartData& left = product.left ? *product.left : *one_.data;
    const PartData& right = *product.right;
    std::vector<Scalar> factors = left.values;
    for (Scalar& x : factors)
        x = scalars_.multiply(product.weight, x);
    forEachTerm(
        PartProduct{variables_, left.degree, right.degree}.simplified(), *left.support, *right.support,
        [&](int o, int i, int j) { sums[o] = scalars_.multiplyAdd(factors[i], right.values[j], sums[o]); });
}

PlainParts::Data PlainParts::scaled(const Scalar& weight, const Data& data)
{
    if (weight.is(1))
        return data;
    Data& result = copies_.scaled[{data->id, identityOf(weight)}];
    if (result)
        return result;
    const Product product{weight, nullptr, data};
    if (data->block < 0 && std::cmp_less(length() + countOf(data), budget_.unrolled / 2)) {
        std::vector<Scalar> values(sizeOf(data));
        addUnrolled(values, product);
        result = part(data->degree, std::move(values)).data;
    } else {
        result = newStored(data->degree).data;
        record(result->block, {product}, {});
    }
    return result;
}

Tape::Operand PlainParts::inScratch(const Data& data)
{
    int block = data->block;
    if (block < 0) {
        const auto [entry, isNew] = copies_.spilled.try_emplace(data->id);
        if (isNew)
            entry->second = tape_.spill(data->degree, data->values);
        block = entry->second;
    }
    return {block, -1, data->degree, data->support};
}

Tape::Operand PlainParts::inTable(const Scalar& weight, const Data& data)
{
    if (!data)
        return {-1, scalars_.placeOf(weight), 0, one_.data->support};
    return {-1, tabulate(weight, data->values), data->degree, data->support};
}

int PlainParts::tabulate(const Scalar& weight, const std::vector<Scalar>& known)
{
    std::vector<DoubleDouble> numbers;
    numbers.reserve(known.size());
    for (const Scalar& x : known)
        numbers.push_back(weight.number * x.number);
    return scalars_.tabulate(numbers);
}

void PlainParts::record(int block, const std::vector<Product>& products, const std::vector<Scalar>& initial)
{
    Tape::Step step{block};
    if (std::any_of(initial.begin(), initial.end(), [](const Scalar& x) { return !x.is(0); }))
        step.initial = tabulate(1, initial);
    for (const Product& p : products) {
        const bool known = !p.left || p.left->known;
        Tape::Operand left = known ? inTable(p.weight, p.left) : inScratch(scaled(p.weight, p.left));
        step.products.push_back({std::move(left), inScratch(p.right), !p.left && p.weight.is(1)});
    }
    tape_.record(std::move(step));
}

void PlainParts::copy(const PlainPart& to, const PlainPart& from)
{
    const std::vector<Product> products = normalize({{1, one_, from}});
    if (from && from.data->known)
        record(to.data->block, {}, addKnown(from.data->degree, products));
    else
        record(to.data->block, products, {});
}

std::vector<PlainPart> PlainParts::enterLoop(const std::vector<PlainPart>& initial)
{
    std::vector<PlainPart> state(initial.size());
    for (std::size_t k = 0; k < state.size(); ++k)
        if (initial[k]) {
            state[k] = newStored(initial[k].data->degree);
            copy(state[k], initial[k]);
        }
    tape_.beginLoop();
    beforeLoops_.push_back(copies_);
    return state;
}

void PlainParts::leaveLoop(const std::vector<PlainPart>& state, const std::vector<PlainPart>& next)
{
    // A part that only changes places, as in a, b = b, a, is saved before the state is overwritten.
    std::set<Data> overwritten;
    for (const PlainPart& part : state)
        overwritten.insert(part.data);
    std::vector<PlainPart> sources = next;
    for (std::size_t k = 0; k < state.size(); ++k)
        if (state[k] && next[k] && overwritten.contains(next[k].data)) {
            sources[k] = newStored(next[k].data->degree);
            copy(sources[k], next[k]);
        }
    for (std::size_t k = 0; k < state.size(); ++k)
        if (state[k])
            copy(state[k], sources[k]);
    tape_.endLoop();
    copies_ = std::move(beforeLoops_.back()); // what the loop makes does not exist if it never runs
    beforeLoops_.pop_back();
}

Row PlainParts::layOut(const std::vector<PlainPart>& given, int order, std::span<const DoubleDouble> factors,
                       std::int64_t offset)
{
    kernel::Builder& b = scalars_.builder();
    std::vector<PlainPart> parts = given;
    parts.resize(order + 1);
    const int width = seriesSize(variables_, order);
    const bool unrolled =
        width <= budget_.unrolled / 4 &&
        std::none_of(parts.begin(), parts.end(), [](const PlainPart& p) { return p && p.data->block >= 0; });
    std::vector<Scalar> row;
    if (unrolled || offset < 0)
        offset = unrolled ? -1 : b.allocateScratch(width);
    for (int degree = 0; degree <= order; ++degree) {
        const PlainPart& source = parts[degree];
        const int start = seriesSize(variables_, degree - 1);
        const int size = partSize(variables_, degree);
        if (unrolled) {
            for (int k = 0; k < size; ++k) {
                const Scalar factor =
                    scalars_.multiply(source.factor, factors.empty() ? 1 : factors[start + k]);
                row.push_back(source ? scalars_.multiply(factor, source.data->values[k]) : 0);
            }
        } else if (factors.empty() || !source) {
            store(source, degree, offset + start);
        } else {
            const PlainPart plain = newStored(degree);
            copy(plain, source);
            const Tape::Operand each{-1, scalars_.tabulate(factors.subspan(start, size))};
            tape_.record({newStored(degree, offset + start).data->block,
                          -1,
                          {{each, inScratch(plain.data)}},
                          Routine::Kind::ScaleEach});
        }
    }
    tape_.flush();
    return {std::move(row), offset};
}

} // namespace tessera::series
