#include "core/taylor/parts.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <algorithm>
#include <bit>

namespace tessera::taylor {

using kernel::Value;

PartAlgebra::PartAlgebra(Scalars& scalars, int variables, const CodeBudget& budget, bool unrollAll,
                         const Progress& progress)
    : scalars_(scalars), variables_(variables), budget_(budget), unrollAll_(unrollAll), progress_(progress),
      tape_(scalars, variables), one_(scalar(1))
{
}

Part PartAlgebra::part(int degree, std::vector<Scalar> values)
{
    auto data = std::make_shared<PartData>();
    data->id = ++partCount_;
    data->degree = values.size() == 1 ? 0 : degree;
    data->known = std::all_of(values.begin(), values.end(), [](const Scalar& x) { return x.known(); });
    for (const Scalar& x : values)
        data->support->append(!x.is(0));
    data->values = std::move(values);
    return countOf(data) == 0 ? Part{} : Part{std::move(data)};
}

Part PartAlgebra::newStored(int degree, std::int64_t offset)
{
    auto data = std::make_shared<PartData>();
    data->id = ++partCount_;
    data->degree = variables_ == 1 ? 0 : degree;
    data->block = tape_.newBlock(data->degree, offset);
    return {std::move(data)};
}

Scalar PartAlgebra::valueOf(const Part& part)
{
    if (!part)
        return 0;
    if (part.data->block < 0)
        return scalars_.multiply(part.factor, part.data->values[0]);
    kernel::Builder& b = scalars_.builder();
    const std::int64_t offset = b.allocateScratch(1);
    copy(newStored(0, offset), part);
    tape_.flush();
    return Scalars::varying(b.loadScratch(b.i32(0), offset));
}

std::vector<PartAlgebra::Product> PartAlgebra::normalize(const std::vector<Term>& terms)
{
    std::vector<Product> products;
    for (const Term& term : terms) {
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

void PartAlgebra::charge(std::size_t cost, bool perSimplex)
{
    work_ += perSimplex ? cost : 0;
    effort_ += cost;
    if (effort_ > limits::multiplyAdds)
        throw LimitError("at this order the formula is past the limit of " +
                             counted(limits::multiplyAdds, "multiply-add") + " for each simplex",
                         "Lower the order, or shorten the formula.");
}

Part PartAlgebra::sum(const std::vector<Term>& terms, bool urgent)
{
    std::vector<Product> products = normalize(terms);
    if (products.empty())
        return {};
    if (products.size() == 1 && !products[0].left)
        return {products[0].right, products[0].weight};
    progress_.check();

    // Recording a product takes about as long as this many multiply-adds.
    constexpr std::size_t bookkeeping = 100;
    const int degree = (products[0].left ? products[0].left->degree : 0) + products[0].right->degree;
    charge(partSize(variables_, degree) + bookkeeping * products.size(), false);
    for (const Product& p : products)
        charge((p.left ? countOf(p.left) : 1) * countOf(p.right), !p.right->known);

    const auto known = std::stable_partition(products.begin(), products.end(),
                                             [](const Product& p) { return !p.right->known; });
    std::vector<Scalar> sums = addKnown(degree, {known, products.end()});
    products.erase(known, products.end());
    if (!shouldUnroll(products, urgent)) {
        Part result = newStored(degree);
        record(result.data->block, products, sums);
        return result;
    }
    // Plain additions come first, so that the products can fuse with them.
    std::stable_partition(products.begin(), products.end(), [](const Product& p) { return !p.left; });
    for (const Product& product : products)
        addUnrolled(sums, product);
    return part(degree, std::move(sums));
}

bool PartAlgebra::shouldUnroll(const std::vector<Product>& products, bool urgent)
{
    std::size_t cost = 0;
    for (const Product& p : products) {
        if (p.right->block >= 0 || (p.left && p.left->block >= 0))
            return false;
        cost += (p.left ? countOf(p.left) : 1) * countOf(p.right);
    }
    if (cost == 0 || urgent)
        return true;
    const std::size_t length = scalars_.builder().size() + cost;
    if (unrollAll_ && std::cmp_greater(length, budget_.unrolled))
        throw TooLongToUnroll();
    constexpr std::size_t shortSum = 40;
    return unrollAll_ || (cost <= shortSum && std::cmp_less_equal(length, budget_.unrolled / 3));
}

std::vector<Scalar> PartAlgebra::addKnown(int degree, const std::vector<Product>& products)
{
    std::vector<Scalar> sums(partSize(variables_, degree));
    const auto isShared = [](const Scalar& x) { return x.kind == Scalar::Kind::Shared; };
    for (const Product& p : products) {
        const PartData& left = p.left ? *p.left : *one_.data;
        const PartData& right = *p.right;
        const PartProduct shape = PartProduct{variables_, left.degree, right.degree}.simplified();
        forEachTerm(shape, *left.support, *right.support, [&](int o, int i, int j) {
            sums[o].number += p.weight.number * left.values[i].number * right.values[j].number;
            if (isShared(p.weight) || isShared(left.values[i]) || isShared(right.values[j]))
                sums[o].kind = Scalar::Kind::Shared;
        });
    }
    for (Scalar& x : sums)
        if (isShared(x))
            x = scalars_.shared(x.number);
    return sums;
}

void PartAlgebra::addUnrolled(std::vector<Scalar>& sums, const Product& product)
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

PartAlgebra::Data PartAlgebra::scaled(const Scalar& weight, const Data& data)
{
    if (weight.is(1))
        return data;
    Data& result = scaled_[{data->id, weight.id, weight.id ? 0 : std::bit_cast<std::int64_t>(weight.number)}];
    if (result)
        return result;
    const Product product{weight, nullptr, data};
    if (data->block < 0 && std::cmp_less(scalars_.builder().size() + countOf(data), budget_.unrolled / 2)) {
        std::vector<Scalar> values(sizeOf(data));
        addUnrolled(values, product);
        result = part(data->degree, std::move(values)).data;
    } else {
        result = newStored(data->degree).data;
        record(result->block, {product}, {});
    }
    return result;
}

Tape::Operand PartAlgebra::inScratch(const Data& data)
{
    int block = data->block;
    if (block < 0) {
        const auto [entry, isNew] = spilled_.try_emplace(data->id);
        if (isNew)
            entry->second = tape_.spill(data->degree, data->values);
        block = entry->second;
    }
    return {block, -1, data->degree, data->support};
}

Tape::Operand PartAlgebra::inTable(const Scalar& weight, const Data& data)
{
    if (!data && weight.kind == Scalar::Kind::Constant) {
        const auto [entry, isNew] = constants_.try_emplace(std::bit_cast<std::int64_t>(weight.number));
        if (isNew)
            entry->second = scalars_.tabulate({&weight.number, 1});
        return {-1, entry->second, 0, one_.data->support};
    }
    const PartData& source = data ? *data : *one_.data;
    return {-1, tabulate(weight, source.values), source.degree, source.support};
}

int PartAlgebra::tabulate(const Scalar& weight, const std::vector<Scalar>& known)
{
    std::vector<double> numbers;
    numbers.reserve(known.size());
    for (const Scalar& x : known)
        numbers.push_back(weight.number * x.number);
    return scalars_.tabulate(numbers);
}

void PartAlgebra::record(int block, const std::vector<Product>& products, const std::vector<Scalar>& initial)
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

void PartAlgebra::copy(const Part& to, const Part& from)
{
    const std::vector<Product> products = normalize({{1, one_, from}});
    if (from && from.data->known)
        record(to.data->block, {}, addKnown(from.data->degree, products));
    else
        record(to.data->block, products, {});
}

std::vector<Part> PartAlgebra::iterate(Value count, const std::vector<Part>& initial, const Scalar& carried,
                                       const LoopBody& body)
{
    std::vector<Part> state(initial.size());
    for (std::size_t k = 0; k < state.size(); ++k)
        if (initial[k]) {
            state[k] = newStored(initial[k].data->degree);
            copy(state[k], initial[k]);
        }
    tape_.beginLoop();
    // What the loop makes does not exist if it never runs.
    const auto scaledBefore = scaled_;
    const auto spilledBefore = spilled_;
    scalars_.builder().loop(count, {scalars_.value(carried)}, [&](Value, const std::vector<Value>& values) {
        Scalar next = Scalars::varying(values[0]);
        const std::vector<Part> results = body(state, next);
        for (std::size_t k = 0; k < state.size(); ++k)
            if (state[k])
                copy(state[k], results[k]);
        tape_.endLoop();
        return kernel::Builder::Iteration{{scalars_.value(next)}};
    });
    scaled_ = scaledBefore;
    spilled_ = spilledBefore;
    return state;
}

void PartAlgebra::finish(kernel::BufferId output, const std::vector<Part>& given, int order,
                         const std::vector<double>& factors)
{
    kernel::Builder& b = scalars_.builder();
    std::vector<Part> parts = given;
    parts.resize(order + 1);
    const int width = seriesSize(variables_, order);
    const bool unrolled =
        width <= budget_.unrolled / 4 &&
        std::none_of(parts.begin(), parts.end(), [](const Part& p) { return p && p.data->block >= 0; });
    std::vector<Value> row;
    const std::int64_t offset = unrolled ? 0 : b.allocateScratch(width);
    for (int degree = 0; degree <= order; ++degree) {
        const Part& source = parts[degree];
        const int start = seriesSize(variables_, degree - 1);
        const int size = partSize(variables_, degree);
        if (unrolled) {
            for (int k = 0; k < size; ++k) {
                const Scalar factor =
                    scalars_.multiply(source.factor, factors.empty() ? 1 : factors[start + k]);
                row.push_back(scalars_.value(source ? scalars_.multiply(factor, source.data->values[k]) : 0));
            }
        } else if (factors.empty() || !source) {
            copy(newStored(degree, offset + start), source);
        } else {
            const Part plain = newStored(degree);
            copy(plain, source);
            const Tape::Operand each{-1, scalars_.tabulate(std::span(factors).subspan(start, size))};
            tape_.record(
                {newStored(degree, offset + start).data->block, -1, {{each, inScratch(plain.data)}}, true});
        }
    }
    tape_.finish(budget_);
    if (unrolled)
        b.storeRow(output, std::move(row));
    else
        b.storeScratchRow(output, offset);
}

} // namespace tessera::taylor
